# Offloads SOURCE with FLAGS, checks the PTX that g++ embeds, and has PTXAS assemble it. No GPU is needed.
# The flags for hardening are those that some distributions turn on.
file(MAKE_DIRECTORY ${WORK})
execute_process(COMMAND ${COMPILER} -std=c++20 -O2 -Wall -Wextra -Werror -fcf-protection -fstack-protector-all ${FLAGS} -no-pie ${INCLUDES} -save-temps ${SOURCE}
                        -o report WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${WORK}/report COMMAND_ERROR_IS_FATAL ANY)

# A zero byte ends each module.
execute_process(COMMAND tr -d "\\000" INPUT_FILE ${WORK}/report.xnvptx-none.mkoffload.o
                OUTPUT_FILE ${WORK}/report.ptx COMMAND_ERROR_IS_FATAL ANY)
file(READ ${WORK}/report.ptx ptx)
foreach(kernel "tile_kernel[A-Za-z0-9_]*update" "column_kernel[A-Za-z0-9_]*eliminate" squared part_merger task_batch
               sparse_point wall_flux node_mover)
    if(NOT ptx MATCHES "\\.entry [A-Za-z0-9_]*${kernel}")
        message(SEND_ERROR "${WORK}/report.ptx has no kernel for ${kernel}")
    endif()
endforeach()
if(NOT ptx MATCHES "atom\\.")
    message(SEND_ERROR "${WORK}/report.ptx increments without an atomic update")
endif()
if(ptx MATCHES "\\.local|[ \t]call[ \t]|trap;")
    message(SEND_ERROR "${WORK}/report.ptx has local memory, a call or a trap")
endif()

foreach(arch 80 90)
    execute_process(COMMAND ${PTXAS} -arch=sm_${arch} -v -Werror ${WORK}/report.ptx -o ${WORK}/report.cubin
                    ERROR_VARIABLE report RESULT_VARIABLE failed)
    string(REGEX MATCHALL "Used [0-9]+ registers" registers "${report}")
    message(STATUS "sm_${arch}: ${registers}")
    if(failed OR report MATCHES "[1-9][0-9]* bytes (stack frame|spill)")
        message(FATAL_ERROR "ptxas refuses a kernel for sm_${arch}, or finds that it spills:\n${report}")
    endif()
endforeach()
