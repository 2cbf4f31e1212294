# Programs whose files have different flags, with the label builds.

function(add_build_test name)
    add_test(NAME builds.${name} COMMAND ${ARGN})
    set_tests_properties(builds.${name} PROPERTIES LABELS builds ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

# Without optimisation nothing is inlined, and with it some is. The linker takes the first copy of the rest.
add_library(mixed_main OBJECT mixed.cpp)
target_link_libraries(mixed_main PRIVATE stencil::stencil)
target_compile_options(mixed_main PRIVATE -O0)
# The third pair has one file with the run time inline, and one that calls the library.
foreach(level O0 O2 O1)
    add_library(plain_${level} OBJECT part.cpp)
    add_library(fast_${level} OBJECT part.cpp)
    target_link_libraries(plain_${level} PRIVATE stencil::stencil)
    target_link_libraries(fast_${level} PRIVATE stencil::openmp)
    target_compile_options(plain_${level} PRIVATE -${level} -DPART=in_plain_file
                           $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64>)
    target_compile_options(fast_${level} PRIVATE -${level} -DPART=in_fast_file)
    set(runtime $<$<STREQUAL:${level},O1>:stencil_detail_runtime>)
    target_link_libraries(fast_${level} PRIVATE ${runtime})
    foreach(order "plain;fast" "fast;plain")
        list(GET order 0 first)
        list(GET order 1 second)
        set(name ${first}_first_${level})
        add_executable(${name} $<TARGET_OBJECTS:${first}_${level}> $<TARGET_OBJECTS:${second}_${level}> $<TARGET_OBJECTS:mixed_main>)
        target_link_libraries(${name} PRIVATE stencil::openmp stencil::distributed ${runtime})
        add_build_test(${name} ${name})
    endforeach()
endforeach()

function(add_library_test name compiler)
    add_build_test(${name} ${CMAKE_COMMAND} -DCOMPILER=${compiler} -DINCLUDES=${includes} "-DFLAGS=${ARGN}"
        -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name} -P ${scripts}/build_with_library.cmake)
    set_tests_properties(builds.${name} PROPERTIES COST 40)
endfunction()

add_library_test(hidden_symbols ${CMAKE_CXX_COMPILER} "-O2 -fopenmp -ffast-math -fno-finite-math-only")
find_program(STENCIL_CLANG NAMES clang++-19 clang++)
execute_process(COMMAND ${STENCIL_CLANG} -stdlib=libc++ -E -x c++ -include version /dev/null
                RESULT_VARIABLE lacks_libcxx OUTPUT_QUIET ERROR_QUIET)
if(lacks_libcxx)
    skip_test(builds.libcxx "needs clang and libc++")
else()
    add_library_test(libcxx ${STENCIL_CLANG} "-O0 -stdlib=libc++")
endif()

# Flags that the library cannot work under give one error.
foreach(pair "-ffast-math;add -fno-finite-math-only" "-fno-exceptions;compile without -fno-exceptions")
    list(GET pair 0 flag)
    list(GET pair 1 words)
    add_build_test(refuses${flag} ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${flag} ${includes}
                   ${CMAKE_CURRENT_SOURCE_DIR}/mixed.cpp COMMAND_EXPAND_LISTS)
    set_tests_properties(builds.refuses${flag} PROPERTIES PASS_REGULAR_EXPRESSION "${words}"
                         FAIL_REGULAR_EXPRESSION " error: .*\n[^\n]*: error: ")
endforeach()
