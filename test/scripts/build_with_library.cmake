# Builds and runs a program with a shared library whose symbols are hidden.
separate_arguments(FLAGS)
set(compile ${COMPILER} -std=c++20 -Wall -Werror ${FLAGS} ${INCLUDES})
file(MAKE_DIRECTORY ${WORK})
execute_process(COMMAND ${compile} -fPIC -shared -fvisibility=hidden ${FOLDER}/library.cpp -o ${WORK}/library.so
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${compile} -pthread ${FOLDER}/with_library.cpp ${WORK}/library.so -o ${WORK}/program
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${WORK}/program COMMAND_ERROR_IS_FATAL ANY)
