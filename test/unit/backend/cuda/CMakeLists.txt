# The tests that nvcc compiles. Each program runs twice: on a GPU with the label gpu, which is skipped where there is
# none, and on the executor with the label ptx.

set(STENCIL_GPU_PROGRAMS "" CACHE PATH "A folder of further test files to run on a GPU, such as random programs")

if(NOT CMAKE_CUDA_COMPILER)
    foreach(label gpu ptx nvcc)
        skip_test(${label} "needs nvcc")
        set_tests_properties(${label} PROPERTIES LABELS ${label})
    endforeach()
    return()
endif()

add_subdirectory(${emulators}/ptx_executor executor)

set(kept ${CMAKE_CURRENT_BINARY_DIR}/kept)
file(MAKE_DIRECTORY ${kept})

add_library(gpu_support STATIC main.cpp ${PROJECT_SOURCE_DIR}/test/support/mirror.cpp)
target_link_libraries(gpu_support PUBLIC support)
# The comparisons on the host use long double.
target_compile_options(gpu_support INTERFACE -diag-suppress=20208 --keep --keep-dir=${kept})
add_custom_target(gpu_tests)
add_custom_target(gpu_programs)

function(add_gpu_program name)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
    add_executable(gpu_${name} ${ARGN})
    target_link_libraries(gpu_${name} PRIVATE gpu_support executable_ptx)
    add_dependencies(gpu_${name} executor)
    if(name MATCHES "^seeds_")
        add_dependencies(gpu_programs gpu_${name})
    else()
        add_dependencies(gpu_tests gpu_${name})
    endif()
endfunction()

function(add_gpu_runs name)
    add_test(NAME gpu.${name} COMMAND ${ARGN})
    add_test(NAME ptx.${name} COMMAND ${ARGN})
    set_tests_properties(gpu.${name} ptx.${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive TIMEOUT 900
                         FAIL_REGULAR_EXPRESSION "test cases: +0 ")
    set_tests_properties(gpu.${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
    run_on_executor(ptx.${name})
endfunction()

function(add_gpu_test name)
    add_gpu_program(${name} ${ARGN})
    add_gpu_runs(${name} gpu_${name})
endfunction()

find_test_sources(sources ${tests_for_devices} unit/launch/hierarchy)
list(TRANSFORM device_tests APPEND _test.cpp OUTPUT_VARIABLE own)
if(STENCIL_GPU_PROGRAMS)
    file(GLOB further CONFIGURE_DEPENDS ${STENCIL_GPU_PROGRAMS}/*.cpp)
endif()
foreach(source IN LISTS further sources own)
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE _test "" name ${name})
    add_gpu_test(${name} ${source})
endforeach()
add_gpu_test(device ../../distributed/device_test.cpp)
target_link_libraries(gpu_device PRIVATE on_grids)

list(TRANSFORM mesh_tests_for_devices REPLACE ".+" "../../mesh/\\0_test.cpp" OUTPUT_VARIABLE sources)
add_gpu_test(mesh ${sources})
set_property(TEST gpu.mesh ptx.mesh APPEND PROPERTY LABELS mesh)
if(TEST gpu.large)
    set_property(TEST gpu.large ptx.large APPEND PROPERTY LABELS large)
endif()

add_test(NAME ptx.blocking_launches COMMAND gpu_hierarchy --test-case=*barrier*)
set_tests_properties(ptx.blocking_launches PROPERTIES ENVIRONMENT "CUDA_LAUNCH_BLOCKING=1;OMP_WAIT_POLICY=passive")
run_on_executor(ptx.blocking_launches)

# A kernel that traps ends a real device's use for its process, so each case has its own.
add_gpu_program(probe probe_test.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS probe_test.cpp)
file(STRINGS probe_test.cpp cases REGEX "^TEST_CASE")
list(TRANSFORM cases REPLACE "^TEST_CASE..([a-z_]+):.*" "\\1")
foreach(case IN LISTS cases)
    add_gpu_runs(probe.${case} gpu_probe --test-case=${case}:*)
endforeach()

# From sm_100 on nvcc has another optimiser, which loses those paths in other ways.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8 AND NOT CMAKE_CUDA_ARCHITECTURES)
    file(GENERATE OUTPUT probe_test_100.cu CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/probe_test.cpp\"\n")
    add_gpu_program(probe_100 ${CMAKE_CURRENT_BINARY_DIR}/probe_test_100.cu)
    get_target_property(options gpu_probe_100 COMPILE_OPTIONS)
    list(FILTER options EXCLUDE REGEX "-arch=|-code=")
    set_target_properties(gpu_probe_100 PROPERTIES COMPILE_OPTIONS "${options};-arch=sm_100")
    foreach(case IN LISTS cases)
        add_test(NAME ptx.probe_100.${case} COMMAND gpu_probe_100 --test-case=${case}:*)
        run_on_executor(ptx.probe_100.${case})
    endforeach()
endif()

# These are linked with the executor itself, to read its counts and to break kernels.
function(add_executor_test name source)
    set_source_files_properties(${source} PROPERTIES LANGUAGE CUDA)
    add_executable(executor_${name} ${source})
    target_compile_options(executor_${name} PRIVATE -diag-suppress=20208)
    target_link_libraries(executor_${name} PRIVATE support executor executable_ptx)
    add_test(NAME executor.${name} COMMAND executor_${name})
    set_tests_properties(executor.${name} PROPERTIES LABELS ptx ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

add_executor_test(checks executor_checks_test.cu)
add_executor_test(instructions executor_instructions_test.cu)
add_executor_test(kernels kernels_test.cpp)
add_test(NAME executor.unknown_instruction
         COMMAND ${CMAKE_COMMAND} -E env $<TARGET_FILE:executor_checks> --no-skip --test-case=*unknown*)
set_tests_properties(executor.unknown_instruction PROPERTIES LABELS ptx PASS_REGULAR_EXPRESSION "does not know 'pmevent'")

# With the accesses left in the order of their first touch, in which g++ and nvcc disagree.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(sort ${PROJECT_SOURCE_DIR}/include/stencil/passes/canonical_order.hpp)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sort})
    file(READ ${sort} text)
    string(REPLACE "gap > 0" "false" text "${text}")
    file(CONFIGURE OUTPUT unsorted/stencil/passes/canonical_order.hpp CONTENT "@text@" @ONLY)
    add_executor_test(unsorted unsorted_test.cpp)
    target_include_directories(executor_unsorted BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/unsorted)
endif()

add_test(NAME nvcc.no_traps COMMAND ${CMAKE_COMMAND} -DFOLDER=${kept} -P ${scripts}/check_traps.cmake)
foreach(real IN LISTS reported_types)
    foreach(arch IN LISTS reported_architectures)
        add_test(NAME nvcc.${real}.sm_${arch} COMMAND ${CMAKE_COMMAND} -DNVCC=${CMAKE_CUDA_COMPILER} -DINCLUDES=${includes}
            -DREAL=${real} -DARCH=${arch} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/report.cu
            -DWORK=${CMAKE_CURRENT_BINARY_DIR}/report -P ${scripts}/check_kernels.cmake)
    endforeach()
endforeach()
