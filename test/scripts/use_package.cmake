# Builds and runs test/package against the library, got in the way that HOW names.
set(work ${WORK}/${HOW})
file(REMOVE_RECURSE ${work})

function(run)
    execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

if(HOW STREQUAL no_cmake)
    file(MAKE_DIRECTORY ${work})
    run(${COMPILER} -std=c++20 ${INCLUDES} -fopenmp ${ROOT}/test/package/main.cpp ${ROOT}/test/package/solver.cpp
        -o ${work}/threaded)
    run(${work}/threaded)
    return()
endif()

if(HOW MATCHES "find_package|cuda|openacc|mpi")
    run(${CMAKE_COMMAND} -S ${ROOT} -B ${work}/library -DCMAKE_CXX_COMPILER=${COMPILER} -DBUILD_TESTING=OFF
        -DCMAKE_DISABLE_FIND_PACKAGE_doctest=ON --no-warn-unused-cli)
    run(${CMAKE_COMMAND} --install ${work}/library --prefix ${work}/prefix)
endif()
if(HOW MATCHES "openacc|mpi")
    run(${CMAKE_COMMAND} -S ${ROOT}/test/package/${HOW} -B ${work}/user -DCMAKE_CXX_COMPILER=${COMPILER}
        -DCMAKE_PREFIX_PATH=${work}/prefix)
    run(${CMAKE_COMMAND} --build ${work}/user)
    run(${work}/user/user)
    return()
endif()
if(HOW STREQUAL cuda)
    run(${CMAKE_COMMAND} -S ${ROOT}/test/package/cuda -B ${work}/user -DCMAKE_CXX_COMPILER=${COMPILER}
        -DCMAKE_CUDA_COMPILER=${NVCC} -DCMAKE_PREFIX_PATH=${work}/prefix)
    run(${CMAKE_COMMAND} --build ${work}/user)
    run(${CMAKE_COMMAND} -E env CUDA_VISIBLE_DEVICES=-1 ${work}/user/user)
    return()
endif()
run(${CMAKE_COMMAND} -S ${ROOT}/test/package -B ${work}/user -DCMAKE_CXX_COMPILER=${COMPILER} -DHOW=${HOW}
    -DLIBRARY=${ROOT} -DCMAKE_PREFIX_PATH=${work}/prefix)
run(${CMAKE_COMMAND} --build ${work}/user)
run(${work}/user/threaded)
run(${work}/user/serial)
