// The text of an export's declarations in C, and of the function behind them.
#pragma once

#include "stencil/interop/text.hpp"

namespace stencil::detail::c {

/// What is written for one export.
struct interface_text {
    std::string declarations;
    std::string definitions;  ///< In C++.
};

/// The C++ function that `STENCIL_EXPORT` defines.
inline std::string getter_of(const std::string& library, const exported_function& f) {
    return "stencil_export_" + library + "_" + f.name;
}

/// Lines of at most 120 characters, each after `start`.
inline std::string comment(const std::string& start, const std::string& words) {
    std::string lines;
    const std::size_t room = 120 - start.size();
    for (std::size_t first = 0; first < words.size();) {
        std::size_t last = least(words.find('\n', first), words.size());
        if (const std::size_t space = words.rfind(' ', first + room); last > first + room && space > first)
            last = least(space, last);
        // A backslash at the end would draw the next line into a comment of C.
        lines += start + words.substr(first, last - first) + (last > first && words[last - 1] == '\\' ? ".\n" : "\n");
        first = last + 1;
    }
    return lines;
}

inline std::string c_type(number_type type) {
    if (type.kind == number_type::floating) return type.bytes == 4 ? "float" : "double";
    return type.kind == number_type::boolean ? "bool" : type.name() + "_t";
}

/// Those of C and C++ that could be taken for the name of a field, and the macros of the usual headers.
inline std::vector<std::string> reserved_in_c() {
    std::vector<std::string> words;
    const std::string all =
        "origin domain I NULL alignas alignof and asm auto bitand bitor bool break case catch char class compl complex "
        "concept const constexpr continue decltype default delete do double else enum errno explicit export extern "
        "false "
        "float for friend goto if imaginary inline int linux long mutable namespace new noexcept not nullptr operator "
        "or "
        "private protected public register requires restrict return short signed sizeof static struct switch template "
        "this throw true try typedef typeid typename typeof union unix unsigned using virtual void volatile while xor ";
    for (std::size_t first = 0; first < all.size(); first += words.back().size() + 1)
        words.push_back(all.substr(first, all.find(' ', first) - first));
    return words;
}

inline constexpr const char* c_declarations = R"(typedef struct $name$_arguments {
$members$    // The index of the domain's first point, and its size, along each axis that the arrays have.
    // Either may be null, and then follows from the halos.
    const ptrdiff_t *origin, *domain;
} $name$_arguments;

$description$// Runs on the $backend$ back end.
stencil_status $name$($name$_arguments given);

)";

inline constexpr const char* c_definitions = R"(extern "C" const stencil::detail::exported_function* $getter$();

stencil_status $name$($name$_arguments given) {
    return stencil::detail::c::call($getter$, {$values$}, given.origin, given.domain);
}

)";

inline interface_text text_in_c(const std::string& library, const exported_function& f) {
    identifiers names(reserved_in_c());
    std::string members;
    std::string values;
    for (std::size_t n = 0; n < f.parameters().size(); ++n) {
        const parameter& p = f.parameters()[n];
        const bool varies = p.follows_precision && f.variants.size() > 1;
        const std::string member = names.add(p.name);
        members += comment("    // ", parameter_in_words(f, n));
        members +=
            filled("    $type$$pointer$ $member$;\n", {{"type", p.is_array() ? "stencil_array"
                                                                : varies     ? "double"
                                                                             : c_type(p.type)},
                                                       {"pointer", p.kind == parameter_kind::reduction ? "*" : ""},
                                                       {"member", member}});
        values += "given." + member + ", ";
    }
    const std::string name = library + "_" + f.name;
    return {filled(c_declarations, {{"name", name},
                                    {"members", members},
                                    {"description", comment("// ", f.description)},
                                    {"backend", f.backend}}),
            filled(c_definitions, {{"name", name}, {"getter", getter_of(library, f)}, {"values", values}})};
}

}  // namespace stencil::detail::c
