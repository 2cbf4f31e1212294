# Cross-compiles SOURCES for NEON, and runs them under emulation.
execute_process(COMMAND ${COMPILER} -std=c++20 -O1 -fopenmp -static -Wall -Werror -Wno-psabi ${INCLUDES} ${SOURCES}
                -o ${PROGRAM} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${EMULATOR} ${PROGRAM} COMMAND_ERROR_IS_FATAL ANY)
