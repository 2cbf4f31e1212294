# What must not compile, with the words that each first error must have.

# Most of their time would go to the library's headers, so those are compiled once.
function(add_refusals file header)
    set(precompiled ${CMAKE_CURRENT_BINARY_DIR}/refused_${file}.hpp)
    file(GENERATE OUTPUT ${precompiled} CONTENT "#include \"${header}\"\n")
    add_test(NAME refused.${file}_headers COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${includes} -x c++-header ${precompiled}
             -o ${precompiled}.gch COMMAND_EXPAND_LISTS)
    set_tests_properties(refused.${file}_headers PROPERTIES FIXTURES_SETUP ${file}_headers)
    set(refused ${CMAKE_CURRENT_SOURCE_DIR}/${file}.cpp)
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

add_refusals(programs support/vocabulary.hpp)
add_refusals(mesh stencil/mesh.hpp)
add_refusals(exports stencil/export.hpp)
add_test(NAME refused.old_standard COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -Wfatal-errors ${includes} -x c++
         ${PROJECT_SOURCE_DIR}/include/stencil/stencil.hpp COMMAND_EXPAND_LISTS)
set_tests_properties(refused.old_standard PROPERTIES PASS_REGULAR_EXPRESSION "this library needs C\\+\\+20")
add_test(NAME refused.old_nvcc COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Wfatal-errors ${includes} -D__NVCC__
         -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=3 -x c++ ${PROJECT_SOURCE_DIR}/include/stencil/stencil.hpp COMMAND_EXPAND_LISTS)
set_tests_properties(refused.old_nvcc PROPERTIES PASS_REGULAR_EXPRESSION "needs nvcc 12.4 or later")
