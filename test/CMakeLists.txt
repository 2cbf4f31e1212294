find_package(doctest REQUIRED)
find_package(Threads REQUIRED)
include(CheckCXXSourceRuns)
include(selection.cmake)

set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/scripts)
set(includes -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/examples)
if(NOT Boost_INCLUDE_DIRS IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    list(APPEND includes -isystem ${Boost_INCLUDE_DIRS})
endif()
string(REPLACE ";" "$<SEMICOLON>" includes "${includes}")

function(skip_test name reason)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
endfunction()

function(compile_quickly target)
    target_compile_options(${target} PRIVATE -O0 -DSTENCIL_DETAIL_NO_FORCED_INLINING)
endfunction()

# A page's blocks of one language, in order, are one program.
function(extract_code page language file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${page})
    file(READ ${PROJECT_SOURCE_DIR}/${page} rest)
    set(code "")
    while(rest MATCHES "```${language}\n([^`]*)```(.*)")
        string(APPEND code "${CMAKE_MATCH_1}")
        set(rest "${CMAKE_MATCH_2}")
    endwhile()
    file(CONFIGURE OUTPUT ${file} CONTENT "@code@" @ONLY)
endfunction()

# The unit tests.

add_library(support STATIC support/doctest.cpp support/main.cpp support/oracle.cpp support/trial.cpp)
target_include_directories(support PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(support PUBLIC stencil::openmp doctest::doctest Threads::Threads)

if(STENCIL_RACES)
    list(TRANSFORM race_tests APPEND _test.cpp)
    add_executable(races_test ${race_tests} distributed/on_grids.cpp)
    target_include_directories(races_test PRIVATE .)
    target_link_libraries(races_test PRIVATE support)
    # That case needs the simulator, whose fibres the sanitizer cannot follow.
    add_test(NAME races COMMAND races_test "--test-case-exclude=a grid is indexed*")
    add_test(NAME races.are_found COMMAND races_test --no-skip "--test-case=*on purpose")
    set_tests_properties(races.are_found PROPERTIES PASS_REGULAR_EXPRESSION "data race")
    # LLVM's OpenMP tells the sanitizer of its barriers through Archer, and is not instrumented itself.
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
    set_tests_properties(races races.are_found PROPERTIES ENVIRONMENT
        "OMP_WAIT_POLICY=passive;OMP_TOOL_LIBRARIES=${resources}/../../libarcher.so;TSAN_OPTIONS=ignore_noninstrumented_modules=1")
    return()
endif()

# The model of CUDA's runtime, which the simulator and the executor share.
set(cuda_model devices launches memory streams)
list(TRANSFORM cuda_model REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/cuda/simulator/\\0.cpp")
add_library(simulator STATIC ${cuda_model} cuda/simulator/fibres.cpp support/mirror.cpp)
target_include_directories(simulator PUBLIC cuda/simulator)
target_compile_definitions(simulator PUBLIC STENCIL_TEST_SIMULATOR)
target_link_libraries(simulator PUBLIC support)
set_target_properties(simulator PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(STENCIL_SANITIZE)
    target_compile_definitions(support PUBLIC STENCIL_TEST_SANITIZED)
    target_compile_options(support PRIVATE -O1)
    target_compile_options(simulator PRIVATE -O1)
endif()

# Adds the CUDA back end, on the simulator, to those that a test tries.
function(add_simulator target test)
    target_link_libraries(${target} PRIVATE simulator)
    set_property(TEST ${test} APPEND PROPERTY LABELS cuda-host)
endfunction()

function(add_unit_test name)
    list(TRANSFORM ARGN APPEND _test.cpp OUTPUT_VARIABLE sources)
    add_executable(${name}_test ${sources})
    target_link_libraries(${name}_test PRIVATE support)
    add_test(NAME ${name} COMMAND ${name}_test)
    # Tests use more threads than there may be cores.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

foreach(name IN LISTS host_tests)
    add_unit_test(${name} ${name})
endforeach()
foreach(name IN LISTS simulated_tests)
    add_simulator(${name}_test ${name})
endforeach()
set_property(TEST large APPEND PROPERTY LABELS large)

foreach(name IN LISTS simulator_tests)
    add_unit_test(cuda.${name} cuda/${name})
    add_simulator(cuda.${name}_test cuda.${name})
    target_include_directories(cuda.${name}_test PRIVATE .)
endforeach()
if(TEST cuda.simulator)
    set_tests_properties(cuda.simulator PROPERTIES COST 100)  # The longest starts first.
endif()
add_subdirectory(openacc)
add_subdirectory(distributed)
foreach(name IN LISTS tests_in_parts)
    add_trials_in_parts(${name}_test ${name})
endforeach()
# Only the host's code is left unoptimised.
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)
add_subdirectory(cuda)
if(STENCIL_ONLY_GPU_TESTS)
    return()
endif()
add_subdirectory(random)
add_subdirectory(mesh)

if(STENCIL_SANITIZE)
    # Clang spends a quarter of its time on the headers. g++ gains little from having them compiled once.
    file(GENERATE OUTPUT empty.cpp CONTENT "")
    add_library(headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
    target_link_libraries(headers PRIVATE support)
    target_precompile_headers(headers PRIVATE <doctest/doctest.h> <stencil/distributed.hpp> <stencil/mesh.hpp>)
    foreach(folder . distributed mesh random)
        get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
        list(REMOVE_ITEM targets headers simulator support)
        foreach(target IN LISTS targets)
            get_target_property(kind ${target} TYPE)
            if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND NOT kind STREQUAL UTILITY)
                target_precompile_headers(${target} REUSE_FROM headers)
            endif()
        endforeach()
    endforeach()
    # The rest of this file does not use the sanitizers' flags.
    return()
endif()
target_sources(exhaustion_test PRIVATE support/heap.cpp)
target_sources(memory_test PRIVATE support/heap.cpp)
compile_quickly(exhaustion_test)
if(STENCIL_LIGHT)
    # Other tests have their kernels optimised.
    foreach(target parted_tests parted_device_tests places_test mpi_test)
        if(TARGET ${target})
            compile_quickly(${target})
        endif()
    endforeach()
else()
    target_compile_options(iterate_test PRIVATE -O1)
endif()

# The tests that depend on the width of a vector, for the other instruction sets.

check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx2\"); }" STENCIL_HOST_HAS_AVX2)
if(STENCIL_HOST_HAS_AVX2)
    add_unit_test(sse2 ${vector_tests})
    add_unit_test(avx2 ${vector_tests})
    target_compile_options(sse2_test PRIVATE -march=x86-64 -O2)
    target_compile_options(avx2_test PRIVATE -march=x86-64-v3 -O2)
    set_target_properties(sse2_test avx2_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
else()
    skip_test(sse2 "needs a processor with AVX2")
    skip_test(avx2 "needs a processor with AVX2")
endif()

find_program(STENCIL_ARM_COMPILER aarch64-linux-gnu-g++)
find_program(STENCIL_ARM_EMULATOR qemu-aarch64)
if(STENCIL_ARM_COMPILER AND STENCIL_ARM_EMULATOR)
    list(TRANSFORM vector_tests APPEND _test.cpp OUTPUT_VARIABLE sources)
    add_test(NAME neon WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND ${CMAKE_COMMAND}
        -DCOMPILER=${STENCIL_ARM_COMPILER} -DEMULATOR=${STENCIL_ARM_EMULATOR} -DINCLUDES=${includes}
        "-DSOURCES=${sources};support/doctest.cpp;support/main.cpp;support/oracle.cpp;support/trial.cpp"
        -DPROGRAM=${CMAKE_CURRENT_BINARY_DIR}/neon_test -P ${scripts}/run_on_arm.cmake)
    set_tests_properties(neon PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
else()
    skip_test(neon "needs aarch64-linux-gnu-g++ and qemu-aarch64")
endif()

add_subdirectory(bindings)
add_subdirectory(builds)
add_subdirectory(compatibility)

# What must not compile.

# Most of their time would go to the library's headers, so those are compiled once.
function(add_refusals file header)
    set(precompiled ${CMAKE_CURRENT_BINARY_DIR}/refused_${file}.hpp)
    file(GENERATE OUTPUT ${precompiled} CONTENT "#include \"${header}\"\n")
    add_test(NAME refused.${file}_headers COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${includes} -x c++-header ${precompiled}
             -o ${precompiled}.gch COMMAND_EXPAND_LISTS)
    set_tests_properties(refused.${file}_headers PROPERTIES FIXTURES_SETUP ${file}_headers)
    set(refused ${CMAKE_CURRENT_SOURCE_DIR}/refused/${file}.cpp)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${refused})
    file(STRINGS ${refused} cases REGEX "^#(el)?if defined")
    foreach(line IN LISTS cases)
        string(REGEX MATCH "defined\\(([A-Z_]+)\\) +// says (.*)" matched "${line}")
        string(TOLOWER ${CMAKE_MATCH_1} name)
        add_test(NAME refused.${name} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DINCLUDES=${includes}
            -DHEADER=${precompiled} -DSOURCE=${refused} -DCASE=${CMAKE_MATCH_1} -DWORDS=${CMAKE_MATCH_2}
            -P ${scripts}/expect_refusal.cmake)
        set_tests_properties(refused.${name} PROPERTIES FIXTURES_REQUIRED ${file}_headers)
    endforeach()
endfunction()

add_refusals(programs ${CMAKE_CURRENT_SOURCE_DIR}/support/vocabulary.hpp)
add_refusals(mesh stencil/mesh.hpp)
add_refusals(exports stencil/export.hpp)
add_test(NAME refused.old_standard COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -Wfatal-errors ${includes} -x c++
         ${PROJECT_SOURCE_DIR}/include/stencil/stencil.hpp COMMAND_EXPAND_LISTS)
set_tests_properties(refused.old_standard PROPERTIES PASS_REGULAR_EXPRESSION "this library needs C\\+\\+20")
add_test(NAME refused.old_nvcc COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Wfatal-errors ${includes} -D__NVCC__
         -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=3 -x c++ ${PROJECT_SOURCE_DIR}/include/stencil/stencil.hpp COMMAND_EXPAND_LISTS)
set_tests_properties(refused.old_nvcc PROPERTIES PASS_REGULAR_EXPRESSION "needs nvcc 12.4 or later")

# The headers, the package and the manual.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
if(STENCIL_LIGHT)
    list(FILTER headers INCLUDE REGEX "/include/stencil/(backend/)?[a-z_]+.hpp$")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(with_openacc -fopenacc)
else()
    list(FILTER headers EXCLUDE REGEX "backend/openacc")
endif()
if(TARGET stencil::mpi)
    list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE with_mpi)
else()
    list(FILTER headers EXCLUDE REGEX "/mpi[a-z_]*.hpp$")
endif()
# These need other projects' headers. Their own tests include them before the rest of the library.
list(FILTER headers EXCLUDE REGEX "/(petsc|fortran_entry|python|python/.*).hpp$")
add_test(NAME headers_stand_alone COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${includes} ${with_openacc} ${with_mpi}
         -I${CMAKE_CURRENT_SOURCE_DIR}/cuda/simulator -x c++-header ${headers} COMMAND_EXPAND_LISTS)
add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/include/stencil -P ${scripts}/check_layers.cmake)

set(ways find_package fetch_content no_cmake)
if(NOT STENCIL_LIGHT)
    list(APPEND ways add_subdirectory)
endif()
if(CMAKE_CUDA_COMPILER)
    list(APPEND ways cuda)
else()
    skip_test(package.cuda "needs nvcc")
endif()
if(TARGET stencil::openacc)
    list(APPEND ways openacc)
else()
    skip_test(package.openacc "needs g++")
endif()
if(TARGET stencil::mpi)
    list(APPEND ways mpi)
else()
    skip_test(package.mpi "needs MPI")
endif()
foreach(how IN LISTS ways)
    add_test(NAME package.${how} COMMAND ${CMAKE_COMMAND} -DHOW=${how} -DROOT=${PROJECT_SOURCE_DIR} -DINCLUDES=${includes}
        -DCOMPILER=${CMAKE_CXX_COMPILER} -DNVCC=${CMAKE_CUDA_COMPILER} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/package
        -P ${scripts}/use_package.cmake)
endforeach()

set_tests_properties(package.mpi PROPERTIES LABELS mpi ENVIRONMENT "${STENCIL_MPI_SETTINGS}" FIXTURES_SETUP mpi_user)
if(TARGET stencil::mpi)
    add_mpi_test(lone_exception 2 ${CMAKE_CURRENT_BINARY_DIR}/package/mpi/user/user stray)
    set_tests_properties(mpi.lone_exception PROPERTIES FIXTURES_REQUIRED mpi_user PASS_REGULAR_EXPRESSION "does not own" TIMEOUT 60)
endif()

foreach(page README.md docs/cuda.md docs/data.md docs/distributed.md docs/language.md docs/launch.md docs/mesh.md
             docs/openacc.md docs/porting.md docs/stepping.md docs/tuning.md docs/tutorial.md)
    get_filename_component(name ${page} NAME_WE)
    extract_code(${page} cpp manual/${name}.cpp)
    if(name STREQUAL openacc)
        add_openacc_test(manual ${CMAKE_CURRENT_BINARY_DIR}/manual/${name}.cpp)
        continue()
    endif()
    add_executable(manual_${name} ${CMAKE_CURRENT_BINARY_DIR}/manual/${name}.cpp)
    target_link_libraries(manual_${name} PRIVATE stencil::openmp stencil::distributed)
    target_compile_options(manual_${name} PRIVATE $<$<BOOL:${STENCIL_LIGHT}>:-O0>)
    set_target_properties(manual_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    add_test(NAME manual.${name} COMMAND manual_${name})
endforeach()
add_simulator(manual_cuda manual.cuda)
target_compile_options(manual_cuda PRIVATE -include stencil/backend/cuda.hpp)
