# Compiles SOURCE for fields of REAL and architecture ARCH, and checks the compiler's report and the PTX. No GPU is needed.
file(MAKE_DIRECTORY ${WORK})
set(stem ${WORK}/${REAL}_${ARCH})
execute_process(COMMAND ${NVCC} -std=c++20 --expt-relaxed-constexpr -Werror all-warnings -arch=sm_${ARCH} -DREAL=${REAL}
                        ${INCLUDES} -ptx ${SOURCE} -o ${stem}.ptx COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${NVCC} -arch=sm_${ARCH} -Xptxas=-v,-Werror -cubin ${stem}.ptx -o ${stem}.cubin
                ERROR_VARIABLE report COMMAND_ERROR_IS_FATAL ANY)

# A probe runs once, on one thread, so it and its dry runs may use what they like.
string(REGEX REPLACE "Function properties for [A-Za-z0-9_$]*(probe_kernel|dry_run)[^\n]*\n[^\n]*" "" report "${report}")
string(REGEX MATCHALL "Used [0-9]+ registers" registers "${report}")
message(STATUS "${registers}")
if(NOT registers OR report MATCHES "[1-9][0-9]* bytes (stack frame|spill)")
    message(FATAL_ERROR "A kernel has local memory or spills:\n${report}")
endif()

file(READ ${stem}.ptx ptx)
string(REPLACE ";" "" ptx "${ptx}")
string(REGEX REPLACE "[][]" " " ptx "${ptx}")
string(REGEX REPLACE "\\.(entry|func) " ";" kernels "${ptx}")
list(FILTER kernels EXCLUDE REGEX "^[^\n]*(probe_kernel|dry_run)")

# A bound double is converted where it meets a float.
string(REGEX REPLACE "(\\.reg |ld\\.param|cvt\\.rn\\.f32|cvt\\.rn)\\.f64" "" arithmetic "${kernels}")

# nvcc turns a kernel that reaches host-only code into an empty one or a trap, and may say nothing.
if(ptx MATCHES "trap\n" OR kernels MATCHES "\\.local" OR (REAL STREQUAL "float" AND arithmetic MATCHES "\\.f64"))
    message(FATAL_ERROR "${stem}.ptx has a trap, local memory or double arithmetic")
endif()

# Exactly one kernel has this functor in its name. It has each instruction of WITH, and none of WITHOUT.
function(expect functor)
    cmake_parse_arguments(PARSE_ARGV 1 code "" "" "WITH;WITHOUT")
    set(found ${kernels})
    list(FILTER found INCLUDE REGEX "^[A-Za-z0-9_]*${functor}")
    list(LENGTH found count)
    if(NOT count EQUAL 1)
        message(FATAL_ERROR "${stem}.ptx has ${count} kernels for ${functor}")
    endif()
    foreach(instruction IN LISTS code_WITH)
        if(NOT found MATCHES "${instruction}")
            message(SEND_ERROR "The kernel for ${functor} in ${stem}.ptx has no ${instruction}")
        endif()
    endforeach()
    foreach(instruction IN LISTS code_WITHOUT)
        if(found MATCHES "${instruction}")
            message(SEND_ERROR "The kernel for ${functor} in ${stem}.ptx has ${instruction}")
        endif()
    endforeach()
endfunction()

expect(update WITH ld.global.nc st.global st.shared ld.shared bar.sync)
expect(eliminate WITH ld.global.nc st.global "(div|rcp).rn" WITHOUT bar.sync)
expect(physics WITH st.shared ld.shared bar.sync st.global)
foreach(functor stiffness wall_flux)
    expect(${functor} WITH ld.global.nc "(atom|red).global.add" WITHOUT bar.sync st.global)
endforeach()
