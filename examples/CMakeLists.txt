find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

# Each checks its own result.
foreach(name column_physics demo poisson remapping shallow_water tridiagonal)
    add_executable(${name} ${name}.cpp)
    target_include_directories(${name} SYSTEM PRIVATE ${STB_INCLUDE_DIR})
    target_link_libraries(${name} PRIVATE stencil::openmp)
    if(BUILD_TESTING)
        add_test(NAME example.${name} COMMAND ${name})
        set_tests_properties(example.${name} PROPERTIES PROCESSORS 2)
    endif()
endforeach()
