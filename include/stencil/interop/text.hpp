// What the generators for all languages need: words for a parameter, names, and templates.
#pragma once

#include <algorithm>
#include <string_view>

#include "stencil/interop/exported.hpp"

namespace stencil::detail {

/// With each `$name$` replaced by its value.
inline std::string filled(std::string_view form,
                          std::initializer_list<std::pair<std::string_view, std::string>> values) {
    std::string text;
    for (bool is_name = false; !form.empty(); is_name = !is_name) {
        const std::string_view piece = form.substr(0, form.find('$'));
        if (!is_name) text += piece;
        for (const auto& [name, value] : values)
            if (is_name && name == piece) text += value;
        form.remove_prefix(least(piece.size() + 1, form.size()));
    }
    return text;
}

/// A line of documentation.
inline std::string parameter_in_words(const exported_function& f, std::size_t n) {
    const parameter& p = f.parameters()[n];
    if (p.kind == parameter_kind::number) return "A number, taken as " + types_of(f, n) + ".";
    if (p.kind == parameter_kind::reduction) return "The result of a reduction, in " + types_of(f, n) + ".";
    if (p.kind == parameter_kind::points)
        return std::string("A pair: the locations (points, axes) of ") +
               (f.parameters()[n + 1].changed ? "receivers" : "sources") + " in " +
               f.parameters()[static_cast<std::size_t>(p.target)].name + ", and their series " +
               dimensions_in_words(f.parameters()[n + 1]) + " of " + types_of(f, n + 1) + ".";
    std::string words = "An array " + dimensions_in_words(p) + " of " + types_of(f, n) +
                        (p.may_be_number() ? ", or a number" : "") + (p.changed ? "; written" : "; read");
    const char* joint = ", with a halo of ";
    for (int axis = 0; axis < 3; ++axis) {
        const auto [lower, upper] = along(p.reach, axis);
        if (lower == 0 && upper == 0) continue;
        words += std::exchange(joint, ", ") + std::to_string(-lower) + " + " + std::to_string(upper) + " in " +
                 axis_names[axis];
    }
    return words + ".";
}

/// Makes distinct identifiers of a language from the names of arguments.
class identifiers {
public:
    explicit identifiers(std::vector<std::string> reserved, bool ignores_case = false)
        : taken_(std::move(reserved)), ignores_case_(ignores_case) {}

    /// One that is taken gets an underscore at its end.
    std::string add(std::string name) {
        for (char& c : name)
            if (!is_letter(c) && (c < '0' || c > '9')) c = '_';
        if (name.empty() || !is_letter(name[0])) name.insert(0, 1, 'x');
        while (std::ranges::count(taken_, key_of(name)) > 0) name += '_';
        taken_.push_back(key_of(name));
        return name;
    }

private:
    static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

    std::string key_of(std::string name) const {
        for (char& c : name)
            if (ignores_case_ && c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
        return name;
    }

    std::vector<std::string> taken_;
    bool ignores_case_;
};

}  // namespace stencil::detail
