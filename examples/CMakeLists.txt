find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

add_executable(demo demo.cpp)
target_include_directories(demo SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(demo PRIVATE stencil::openmp)
