# A library of its own, so that a machine without g++'s compiler for nvptx can link it to the benchmark.
add_library(with_openacc SHARED with_openacc.cpp)
target_link_libraries(with_openacc PRIVATE stencil::openacc)
target_include_directories(with_openacc PRIVATE ${PROJECT_SOURCE_DIR}/examples ..)
target_compile_options(with_openacc PRIVATE -O2 -Wno-unknown-pragmas)
