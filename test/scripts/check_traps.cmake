# No kernel in the PTX files of FOLDER may trap, which is what nvcc makes of a call that it cannot compile for a device.
file(GLOB files ${FOLDER}/*.ptx)
# These have traps on purpose: to end a barrier across devices, and to see that they are refused.
list(FILTER files EXCLUDE REGEX "/(hierarchy|probe)_test")
if(NOT files)
    message(FATAL_ERROR "There is no PTX in ${FOLDER}")
endif()
foreach(file IN LISTS files)
    file(STRINGS ${file} traps REGEX "^[ \t]*trap;")
    if(traps)
        message(SEND_ERROR "${file} has a trap")
    endif()
endforeach()
