// std::function alone. The rest of <functional> would add a twentieth to the time that a file takes to compile.
#pragma once

#include <utility>

#if defined(__GLIBCXX__)
#include <bits/std_function.h>
#else
#include <functional>
#endif
