# The tests that nvcc compiles. Those with the label gpu are skipped where they find no device.

set(STENCIL_GPU_PROGRAMS "" CACHE PATH "A folder of further test files to run on a GPU, such as random programs")

if(NOT CMAKE_CUDA_COMPILER)
    skip_test(gpu "needs nvcc")
    set_tests_properties(gpu PROPERTIES LABELS gpu)
    skip_test(nvcc "needs nvcc")
    return()
endif()

set(kept ${CMAKE_CURRENT_BINARY_DIR}/kept)
file(MAKE_DIRECTORY ${kept})
# Only the host's code is left unoptimised.
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)

add_library(gpu_support STATIC main.cpp ../support/mirror.cpp)
target_include_directories(gpu_support PUBLIC ..)
target_link_libraries(gpu_support PUBLIC support stencil::cuda)
# The comparisons on the host use long double.
target_compile_options(gpu_support INTERFACE -diag-suppress=20208 --keep --keep-dir=${kept})
add_custom_target(gpu_tests)

function(add_gpu_test name)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
    add_executable(gpu_${name} ${ARGN})
    target_link_libraries(gpu_${name} PRIVATE gpu_support)
    add_dependencies(gpu_tests gpu_${name})
    add_test(NAME gpu.${name} COMMAND gpu_${name})
    set_tests_properties(gpu.${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

list(TRANSFORM tests_for_devices REPLACE ".+" "../\\0_test.cpp" OUTPUT_VARIABLE sources)
list(TRANSFORM device_tests APPEND _test.cpp OUTPUT_VARIABLE own)
list(APPEND own ../hierarchy_test.cpp)
if(STENCIL_GPU_PROGRAMS)
    file(GLOB further CONFIGURE_DEPENDS ${STENCIL_GPU_PROGRAMS}/*.cpp)
endif()
foreach(source IN LISTS further sources own)
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE _test "" name ${name})
    add_gpu_test(${name} ${source})
endforeach()
if(NOT STENCIL_LIGHT)
    add_gpu_test(device ../distributed/device_test.cpp)
    target_link_libraries(gpu_device PRIVATE on_grids)
endif()

list(TRANSFORM mesh_tests_for_devices REPLACE ".+" "../mesh/\\0_test.cpp" OUTPUT_VARIABLE sources)
add_gpu_test(mesh ${sources})
set_property(TEST gpu.mesh APPEND PROPERTY LABELS mesh)
if(TEST gpu.large)
    set_property(TEST gpu.large APPEND PROPERTY LABELS large)
endif()

add_test(NAME nvcc.no_traps COMMAND ${CMAKE_COMMAND} -DFOLDER=${kept} -P ${scripts}/check_traps.cmake)
foreach(real IN LISTS reported_types)
    foreach(arch IN LISTS reported_architectures)
        add_test(NAME nvcc.${real}.sm_${arch} COMMAND ${CMAKE_COMMAND} -DNVCC=${CMAKE_CUDA_COMPILER} -DINCLUDES=${includes}
            -DREAL=${real} -DARCH=${arch} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/report.cu
            -DWORK=${CMAKE_CURRENT_BINARY_DIR}/report -P ${scripts}/check_kernels.cmake)
    endforeach()
endforeach()
