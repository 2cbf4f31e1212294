// The program that a build runs to write a library's header, its module, and the functions that both declare.
#pragma once

#include <cstdio>
#include <fstream>
#include <map>

#include "stencil/interop/c/fortran_text.hpp"
#include "stencil/interop/c/registry.hpp"

namespace stencil::detail::c {

inline constexpr const char* header_form = R"(// The build writes this file from the exports of $library$.
#pragma once

#include <stencil/interop/c/types.h>

#ifdef __cplusplus
extern "C" {
#endif

$body$#ifdef __cplusplus
}
#endif
)";

inline constexpr const char* entries_form = R"(// The build writes this file from the exports of $library$.
#include <stencil/interop/c/$entry$.hpp>

#pragma GCC visibility push(default)
#include "$library$.h"

$body$#pragma GCC visibility pop
)";

inline constexpr const char* module_form = R"(! The build writes this file from the exports of $library$.
module $library$
    use, intrinsic :: iso_c_binding
    implicit none
    private

$body$end module
)";

inline void write_file(const std::string& path, const std::string& text) {
    std::ofstream file(path + ".new");
    if (!(file << text << std::flush) || std::rename((path + ".new").c_str(), path.c_str()) != 0)
        fail("%s cannot be written. Check the folder and the disk.", path.c_str());
}

inline void write_files(const std::string& library, const std::string& folder, bool for_fortran) {
    std::map<std::string, const exported_function*> exports;
    for (const registration* each = registration::last; each != nullptr; each = each->earlier)
        if (each->library == library) exports[each->exported()->name] = each->exported();
    if (exports.empty()) fail("the sources of '%s' export nothing. Add a STENCIL_EXPORT to one.", library.c_str());

    std::string header;
    std::string interfaces;
    std::string entries;
    for (const auto& [name, f] : exports) {
        const interface_text in_c = text_in_c(library, *f);
        const interface_text in_fortran = for_fortran ? text_in_fortran(library, *f) : interface_text{};
        header += in_c.declarations;
        interfaces += in_fortran.declarations;
        entries += in_c.definitions + in_fortran.definitions;
    }
    const std::string stem = folder + "/" + library;
    write_file(stem + ".h", filled(header_form, {{"library", library}, {"body", header}}));
    write_file(stem + "_entries.cpp",
               filled(entries_form,
                      {{"library", library}, {"entry", for_fortran ? "fortran_entry" : "entry"}, {"body", entries}}));
    if (for_fortran) write_file(stem + ".f90", filled(module_form, {{"library", library}, {"body", interfaces}}));
}

/// Returns the program's exit code.
inline int write_interfaces(const char* library, const char* folder, const std::string& language) {
    try {
        write_files(library, folder, language == "Fortran");
        return 0;
    } catch (const std::exception& fault) {
        std::fprintf(stderr, "%s\n", fault.what());
        return 1;
    }
}

}  // namespace stencil::detail::c
