# Functions that build exports for other languages. None looks for its language until it is called.

# stencil_add_python_module(<name> <sources and options of nanobind_add_module>...)
function(stencil_add_python_module name)
    find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
    # That of the interpreter's own environment, where pip puts it.
    execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE folder
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    find_package(nanobind CONFIG QUIET HINTS ${folder})
    if(NOT nanobind_FOUND)
        message(FATAL_ERROR "stencil: a Python module needs nanobind. Run: ${Python_EXECUTABLE} -m pip install nanobind")
    endif()
    # nanobind would optimise for size, and the loops need speed.
    nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS ${ARGN})
    target_link_libraries(${name} PRIVATE stencil::stencil)
endfunction()

# The sources are compiled once. A program that is linked from them writes the interfaces, and the library then has
# both. What the user gives the library later, such as a back end or flags, goes to the sources too.
function(_stencil_add_exports name language)
    if(NOT name MATCHES "^[A-Za-z][A-Za-z0-9_]*$")
        message(FATAL_ERROR "stencil: '${name}' names a module and prefixes its functions, so it must be an identifier.")
    endif()
    if(NOT CMAKE_CXX_COMPILER_LOADED)
        message(FATAL_ERROR "stencil: the sources of '${name}' are C++. Add CXX to the LANGUAGES of project().")
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}_interface)
    set(sources ${ARGN})
    set(kind "")
    if(ARGV2 MATCHES "^(STATIC|SHARED)$")
        list(POP_FRONT sources kind)
    endif()
    set(libraries $<TARGET_GENEX_EVAL:${name},$<TARGET_PROPERTY:${name},LINK_LIBRARIES>>)
    add_library(${name}_objects OBJECT ${sources})
    target_link_libraries(${name}_objects PRIVATE stencil::stencil ${libraries})
    target_compile_definitions(${name}_objects PRIVATE STENCIL_DETAIL_LIBRARY=${name}
                               $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>)
    target_compile_options(${name}_objects PRIVATE $<TARGET_PROPERTY:${name},COMPILE_OPTIONS>)
    target_compile_features(${name}_objects PRIVATE $<TARGET_PROPERTY:${name},COMPILE_FEATURES>)
    target_include_directories(${name}_objects PRIVATE $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)

    file(CONFIGURE OUTPUT ${folder}/writer.cpp CONTENT [[
#include <stencil/interop/c/writer.hpp>

int main(int /*count*/, char** arguments) { return stencil::detail::c::write_interfaces(arguments[1], arguments[2], arguments[3]); }
]])
    add_executable(${name}_writer ${folder}/writer.cpp $<TARGET_OBJECTS:${name}_objects>)
    target_link_libraries(${name}_writer PRIVATE stencil::stencil $<LINK_ONLY:${libraries}>)
    target_link_options(${name}_writer PRIVATE $<TARGET_PROPERTY:${name},LINK_OPTIONS>)
    target_compile_options(${name}_writer PRIVATE -O0)

    set(written ${folder}/${name}.h ${folder}/${name}_entries.cpp)
    if(language STREQUAL Fortran)
        list(APPEND written ${folder}/${name}.f90)
    endif()
    add_custom_command(OUTPUT ${written} COMMAND ${name}_writer ${name} ${folder} ${language} DEPENDS ${name}_writer
                       COMMENT "Writing the interface of ${name}" VERBATIM)
    add_library(${name} ${kind} ${written} $<TARGET_OBJECTS:${name}_objects>)
    target_link_libraries(${name} PUBLIC stencil::stencil)
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${folder}>)
    set_target_properties(${name} PROPERTIES Fortran_MODULE_DIRECTORY ${folder})
    set_target_properties(${name} ${name}_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

# stencil_add_c_library(<name> [STATIC | SHARED] <sources>...): a library with the header <name>.h.
function(stencil_add_c_library name)
    _stencil_add_exports(${name} C ${ARGN})
endfunction()

# stencil_add_fortran_library(<name> [STATIC | SHARED] <sources>...): the same, with the module <name> too.
function(stencil_add_fortran_library name)
    if(NOT CMAKE_Fortran_COMPILER_LOADED)
        message(FATAL_ERROR "stencil: a Fortran library needs that language. Add Fortran to the LANGUAGES of project().")
    endif()
    # The descriptors differ between compilers, so the header must be the Fortran compiler's own. Its folder may hold
    # others that would confuse the C++ compiler.
    find_file(STENCIL_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h NO_DEFAULT_PATH
              PATHS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES}
              PATH_SUFFIXES include ../include)
    if(NOT STENCIL_FORTRAN_BINDING_HEADER)
        message(FATAL_ERROR "stencil: ${CMAKE_Fortran_COMPILER} has no ISO_Fortran_binding.h where it was looked for. "
                            "Set STENCIL_FORTRAN_BINDING_HEADER to that file.")
    endif()
    _stencil_add_exports(${name} Fortran ${ARGN})
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}_interface/fortran/ISO_Fortran_binding.h
         CONTENT "#include \"${STENCIL_FORTRAN_BINDING_HEADER}\"\n")
    target_include_directories(${name} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_interface/fortran)
endfunction()
