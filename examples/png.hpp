// stb's writer of PNG files, with its code. A program includes this in one file.
#pragma once

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>
