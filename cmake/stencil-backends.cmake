# A target for each back end that the compiler in use supports. The installed package includes this file too, so its
# targets suit the user's compiler and not the one that installed it.

function(_stencil_add_backend name)
    if(stencil_FROM_PACKAGE)
        add_library(stencil::${name} INTERFACE IMPORTED)
    else()
        add_library(stencil::${name} INTERFACE IMPORTED GLOBAL)
    endif()
    target_link_libraries(stencil::${name} INTERFACE stencil::stencil ${ARGN})
endfunction()

find_package(OpenMP QUIET COMPONENTS CXX)
set(stencil_openmp_FOUND ${OpenMP_CXX_FOUND})
if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(STATUS "stencil: the project has not enabled CXX, so there is no stencil::openmp.")
elseif(NOT stencil_openmp_FOUND)
    message(STATUS "stencil: the compiler has no OpenMP, so there is no stencil::openmp. With clang, install libomp.")
elseif(NOT TARGET stencil::openmp)
    _stencil_add_backend(openmp OpenMP::OpenMP_CXX)
    # CMake's own target leaves OpenMP off in .cu files.
    target_compile_options(stencil::openmp INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-fopenmp>)
endif()

# g++ offloads only if its compiler for the device is installed, and then links only with all of these flags.
set(STENCIL_OPENACC_TARGET auto CACHE STRING "What g++ offloads OpenACC to: auto, host, or an architecture such as sm_80")

# Sets `result` to the flags for compiling and linking with g++.
function(_stencil_gnu_openacc_flags result target)
    set(flags -fopenacc -foffload=disable)
    if(NOT target STREQUAL "host")
        string(REPLACE auto sm_75 architecture ${target})
        set(offload -fopenacc -foffload=nvptx-none -foffload-options=nvptx-none=-misa=${architecture} -foffload-options=-lm
                    -foffload-options=-fcf-protection=none)
        include(CheckCXXSourceCompiles)
        list(JOIN offload " " CMAKE_REQUIRED_FLAGS)
        set(CMAKE_REQUIRED_QUIET ON)
        check_cxx_source_compiles("int main() {\n#pragma acc parallel\n;\n}" STENCIL_OFFLOADS_TO_${architecture})
        if(STENCIL_OFFLOADS_TO_${architecture})
            set(flags ${offload})
        elseif(NOT target STREQUAL "auto")
            message(FATAL_ERROR "stencil: g++ cannot offload to STENCIL_OPENACC_TARGET=${target}. Install its compiler for "
                                "nvptx, or choose auto, host, or an architecture that its -misa knows.")
        endif()
    endif()
    set(${result} ${flags} PARENT_SCOPE)
endfunction()

function(_stencil_add_openacc)
    _stencil_add_backend(openacc)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        _stencil_gnu_openacc_flags(flags ${STENCIL_OPENACC_TARGET})
    else()
        set(flags -acc)
    endif()
    target_compile_options(stencil::openacc INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
    target_link_options(stencil::openacc INTERFACE "$<HOST_LINK:${flags}>")
    if("-foffload=nvptx-none" IN_LIST flags)
        # Without any optimisation g++ inlines nothing, and the device then lacks the functions that a kernel calls.
        if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
            target_compile_options(stencil::openacc INTERFACE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<OR:$<CONFIG:Debug>,$<CONFIG:>>>:-Og>)
        endif()
        target_link_options(stencil::openacc INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<HOST_LINK:-no-pie>>)
    endif()
endfunction()

set(stencil_openacc_FOUND FALSE)
if(CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|NVHPC)$")
    set(stencil_openacc_FOUND TRUE)
    if(NOT TARGET stencil::openacc)
        _stencil_add_openacc()
    endif()
endif()

# Composite places drive their parts from threads.
find_package(Threads QUIET)
if(NOT TARGET stencil::distributed)
    _stencil_add_backend(distributed Threads::Threads)
endif()
set(stencil_distributed_FOUND TRUE)
find_package(MPI QUIET COMPONENTS CXX)
set(stencil_mpi_FOUND ${MPI_CXX_FOUND})
if(stencil_mpi_FOUND AND NOT TARGET stencil::mpi)
    _stencil_add_backend(mpi stencil::distributed MPI::MPI_CXX)
endif()

# It holds flags alone, so a project may enable the language CUDA before or after it finds this package. Without the
# last flag, nvcc only warns of a kernel that calls a host function, and drops the call.
set(stencil_cuda_FOUND TRUE)
if(NOT TARGET stencil::cuda)
    _stencil_add_backend(cuda)
    target_compile_options(stencil::cuda INTERFACE
        "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20;--expt-relaxed-constexpr;-diag-error=20011>")
endif()
