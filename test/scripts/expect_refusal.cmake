# Compiles SOURCE after HEADER with the macro CASE, and checks that the first error holds each of WORDS, which " | "
# separates.
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only ${INCLUDES} -include ${HEADER} -D${CASE} ${SOURCE}
                RESULT_VARIABLE failed ERROR_VARIABLE output)
if(NOT failed)
    message(FATAL_ERROR "${CASE} compiled")
endif()

string(REGEX MATCH "error: [^\n]*" first_error "${output}")
string(REPLACE " | " ";" wanted "${WORDS}")
# Some errors are the compiler's own, and have the cure in the name of a type.
if(NOT WORDS MATCHES that_needs)
    list(APPEND wanted "stencil: ")
endif()
foreach(words IN LISTS wanted)
    string(FIND "${first_error}" "${words}" position)
    if(position EQUAL -1)
        message(FATAL_ERROR "The first error does not say '${words}':\n${first_error}")
    endif()
endforeach()
