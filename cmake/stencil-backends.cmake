# A target for each back end that the compiler in use supports. The installed package includes this file too, so its
# targets suit the user's compiler and not the one that installed it.

find_package(OpenMP QUIET COMPONENTS CXX)
set(stencil_openmp_FOUND ${OpenMP_CXX_FOUND})
if(NOT stencil_openmp_FOUND)
    message(STATUS "stencil: the compiler has no OpenMP, so there is no stencil::openmp. With clang, install libomp.")
elseif(NOT TARGET stencil::openmp)
    if(stencil_FROM_PACKAGE)
        add_library(stencil::openmp INTERFACE IMPORTED)
    else()
        add_library(stencil::openmp INTERFACE IMPORTED GLOBAL)
    endif()
    target_link_libraries(stencil::openmp INTERFACE stencil::stencil OpenMP::OpenMP_CXX)
endif()
