// The text of an export's generic interface in Fortran, and of the functions behind it.
#pragma once

#include "stencil/interop/c/c_text.hpp"

namespace stencil::detail::c {

/// Fortran has no unsigned integers, so it passes the same bits in signed ones.
inline std::string fortran_type(number_type type) {
    if (type.kind == number_type::floating) return "real(c_" + c_type(type) + ")";
    return type.kind == number_type::boolean ? "logical(c_bool)"
                                             : "integer(c_int" + std::to_string(8 * type.bytes) + "_t)";
}

/// One of open rank is checked when it is called, and so may be a number too.
inline std::string fortran_declaration(const parameter& p, const std::string& name) {
    const char* const intent = p.kind == parameter_kind::reduction ? "out" : p.changed ? "inout" : "in";
    std::string shape;
    for (int n = 0; n < axis_count(p.along) + p.dims.rank; ++n) shape += n == 0 ? ":" : ", :";
    if (p.has_open_rank() || (p.is_array() && shape.empty())) shape = "..";
    return fortran_type(p.type) + ", intent(" + intent + ") :: " + name + (shape.empty() ? "" : "(" + shape + ")");
}

// A specific subroutine is the C++ function itself, so Fortran compiles no code.

inline constexpr const char* fortran_declarations = R"(        subroutine $specific$( &
$dummies$                origin, domain, stat, errmsg$origin dummies$) &
                bind(c, name="stencil_fortran_&
                &$library$_&
                &$specific$")
            import
$declarations$            ! The index of the domain's first point, counted from 1, and its size.
            integer(c_int), intent(in), optional :: origin(:), domain(:)
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
$origin declarations$        end subroutine
)";

inline constexpr const char* fortran_definitions = R"(extern "C" void stencil_fortran_$library$_$specific$(
    $inputs$const CFI_cdesc_t* origin, const CFI_cdesc_t* domain, int* stat, const CFI_cdesc_t* errmsg$origin inputs$) {
    stencil::detail::c::call_from_fortran($getter$, $number$, {$values$}, origin, domain, stat, errmsg);
}

)";

inline interface_text text_for_precision(const std::string& library, const exported_function& f, std::size_t number) {
    const variant& code = f.variants[number];
    const std::string specific = f.name + ("_" + code.precision.name());
    identifiers names({"origin", "domain", "stat", "errmsg", "c_int", "c_char", "c_double", "c_float", "c_bool"}, true);
    names.add(specific);
    std::vector<std::string> own;
    own.reserve(code.parameters.size());
    for (const parameter& p : code.parameters) own.push_back(names.add(p.name));
    std::vector<std::string> origins;
    origins.reserve(own.size());
    for (const std::string& name : own) origins.push_back(names.add(name + "_origin"));

    const auto for_each = [&](const char* of_array, const char* of_scalar) {
        std::string text;
        for (std::size_t n = 0; n < own.size(); ++n)
            text += filled(code.parameters[n].is_array() ? of_array : of_scalar,
                           {{"n", std::to_string(n)},
                            {"name", own[n]},
                            {"origin", origins[n]},
                            {"comment", comment("            ! ", parameter_in_words(f, n))},
                            {"declaration", fortran_declaration(code.parameters[n], own[n])}});
        return text;
    };
    constexpr const char* dummy = "                $name$, &\n";
    constexpr const char* declaration = "$comment$            $declaration$\n";
    const std::initializer_list<std::pair<std::string_view, std::string>> parts{
        {"library", library},
        {"specific", specific},
        {"getter", getter_of(library, f)},
        {"number", std::to_string(number)},
        {"dummies", for_each(dummy, dummy)},
        {"origin dummies", for_each(", &\n                $origin$", "")},
        {"declarations", for_each(declaration, declaration)},
        {"origin declarations", for_each("            integer(c_int), intent(in), optional :: $origin$(:)\n", "")},
        {"inputs", for_each("const CFI_cdesc_t* a$n$, ", "void* a$n$, ")},
        {"origin inputs", for_each(", const CFI_cdesc_t* o$n$", "")},
        {"values", for_each("{a$n$, o$n$}, ", "{nullptr, nullptr, a$n$}, ")}};
    return {filled(fortran_declarations, parts), filled(fortran_definitions, parts)};
}

inline interface_text text_in_fortran(const std::string& library, const exported_function& f) {
    identifiers global({}, true);
    global.add(library);
    if (global.add(f.name) != f.name)
        fail(
            "Fortran cannot have a subroutine '%s' in the module '%s'. Start its name with a letter, and make the two "
            "differ.",
            f.name, library.c_str());
    interface_text all{comment("    ! ", f.description) + "    ! Runs on the " + f.backend +
                           " back end.\n    public :: " + f.name + "\n    interface " + f.name + "\n",
                       {}};
    for (std::size_t n = 0; n < f.variants.size(); ++n) {
        const interface_text one = text_for_precision(library, f, n);
        all.declarations += one.declarations;
        all.definitions += one.definitions;
    }
    all.declarations += "    end interface\n\n";
    return all;
}

}  // namespace stencil::detail::c
