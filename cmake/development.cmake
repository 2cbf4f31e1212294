# The flags of the project's own programs.

option(STENCIL_WERROR "Treat warnings as errors" OFF)
option(STENCIL_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(STENCIL_RACES "Build only the tests of threads, with ThreadSanitizer; needs clang" OFF)
option(STENCIL_NVCC "Build the programs that need nvcc, if it is there" ON)
option(STENCIL_ONLY_GPU_TESTS "Of the tests, configure only those that nvcc compiles" OFF)
option(STENCIL_OPENACC_ON_GPU "Offload the OpenACC tests and benchmark to a GPU, in place of the host" OFF)
set(STENCIL_SUITE all CACHE STRING "Which tests to build: all, quick, light or optimised, as test/selection.cmake says")
set(STENCIL_ARCHITECTURE native CACHE STRING "The value of -march")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# What is offloaded is built on one machine for another.
if(NOT STENCIL_OPENACC_ON_GPU)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-march=${STENCIL_ARCHITECTURE}>)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion>")
# g++ spends a tenth of its time on collecting garbage, unless it may keep more.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=524288>)
if(STENCIL_WERROR)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(STENCIL_SANITIZE)
    add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -O0)
    add_compile_definitions(STENCIL_DETAIL_NO_FORCED_INLINING)
    add_link_options(-fsanitize=address,undefined)
elseif(STENCIL_RACES)
    add_compile_options(-fsanitize=thread -O0 -gline-tables-only)
    add_compile_definitions(STENCIL_DETAIL_NO_FORCED_INLINING)
    add_link_options(-fsanitize=thread)
endif()

# nvcc's objects share inline functions with the others, so it has the same compiler for the host.
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
if(STENCIL_NVCC AND NOT STENCIL_SANITIZE AND NOT STENCIL_RACES)
    include(CheckLanguage)
    check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER)
    if(NOT CMAKE_CUDA_ARCHITECTURES)
        # One PTX serves both, which halves the compiler's work.
        set(CMAKE_CUDA_ARCHITECTURES OFF)
        add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-arch=compute_80> $<$<COMPILE_LANGUAGE:CUDA>:-code=sm_80,sm_90,compute_80>)
    endif()
    enable_language(CUDA)
    add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-march=${STENCIL_ARCHITECTURE},-Wall,-Wextra>)
    if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
        # nvcc rewrites some designated initialisers in that form.
        add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-gnu-designator>)
    endif()

    # For a program that runs on a GPU, and whose PTX the executor of the tests can run too.
    find_package(CUDAToolkit REQUIRED)
    set(CMAKE_CUDA_RUNTIME_LIBRARY None)
    add_library(executable_ptx INTERFACE)
    target_link_libraries(executable_ptx INTERFACE stencil::cuda CUDA::cudart)
    target_compile_options(executable_ptx INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress=false>)
endif()

set(STENCIL_PYTHON_PACKAGES "" CACHE PATH "A folder with nanobind and the other packages for the tests of Python")
if(STENCIL_PYTHON_PACKAGES)
    set(ENV{PYTHONPATH} ${STENCIL_PYTHON_PACKAGES})
endif()
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)

# Sets `result` to whether Python can be extended, and has these packages.
function(has_python_packages result)
    list(JOIN ARGN "," names)
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import ${names}" RESULT_VARIABLE failed ERROR_QUIET)
    if(Python_FOUND AND NOT failed)
        set(${result} ON PARENT_SCOPE)
    else()
        set(${result} OFF PARENT_SCOPE)
    endif()
endfunction()

# For Open MPI in the tests: this machine alone, shared memory alone, and more ranks than cores.
set(STENCIL_MPI_SETTINGS
    OMPI_MCA_plm=isolated OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)

# Starts a command on so many ranks. It runs alone, as ranks that yield to another busy process crawl.
function(add_mpi_test name ranks)
    add_test(NAME mpi.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
    set_tests_properties(mpi.${name} PROPERTIES LABELS mpi ENVIRONMENT "${STENCIL_MPI_SETTINGS};OMP_NUM_THREADS=1"
                                                TIMEOUT 600 RUN_SERIAL ON)
endfunction()
