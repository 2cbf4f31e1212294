# The flags of the project's own programs.

option(STENCIL_WERROR "Treat warnings as errors" OFF)
option(STENCIL_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_compile_options(-march=native -Wall -Wextra -Wpedantic -Wconversion $<$<BOOL:${STENCIL_WERROR}>:-Werror>)
if(STENCIL_SANITIZE)
    add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -O1)
    add_link_options(-fsanitize=address,undefined)
endif()
