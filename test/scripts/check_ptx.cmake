# Builds SOURCE with nvcc, checks its device code, and runs its host code. No GPU is needed.
set(flags -std=c++20 --expt-relaxed-constexpr -arch=sm_80 -Werror all-warnings -Xcompiler=-fopenmp,-march=native)
file(MAKE_DIRECTORY ${WORK})
execute_process(COMMAND ${NVCC} ${flags} ${INCLUDES} --keep --keep-dir ${WORK} ${SOURCE} -o ${WORK}/program
                COMMAND_ERROR_IS_FATAL ANY)

get_filename_component(name ${SOURCE} NAME_WE)
file(READ ${WORK}/${name}.ptx ptx)
string(REGEX MATCHALL "\\.entry" kernels "${ptx}")
string(REGEX MATCHALL "\n[ \t]*st\\.(global\\.)?f32" stores "${ptx}")
list(LENGTH kernels kernel_count)
list(LENGTH stores store_count)
# nvcc turns a kernel that reaches host-only code into an empty one or a trap, and says nothing.
if(NOT kernel_count EQUAL 5 OR store_count LESS 6 OR ptx MATCHES "trap;|\\.local|\\.f64")
    message(FATAL_ERROR "${WORK}/${name}.ptx has ${kernel_count} kernels and ${store_count} stores, "
                        "or a trap, local memory or double arithmetic")
endif()
execute_process(COMMAND ${WORK}/program COMMAND_ERROR_IS_FATAL ANY)
