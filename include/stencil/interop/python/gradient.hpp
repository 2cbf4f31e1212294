// Gives an exported function the methods of gradient.py.
#pragma once

#include "stencil/interop/python/function.hpp"

namespace stencil::detail::py {

inline constexpr const char* gradient_source = R"(""")"
#include "stencil/interop/python/gradient.py"
    ;

/// The module must have the function already. `f` comes from `gradient_exporter`.
inline void add_gradient(nb::module_& target, exported_function f) {
    f.is_gradient = true;
    std::vector<std::string> keywords = keywords_of(f);
    const nb::dict scope = scope_in(target);
    nb::exec(nb::str(gradient_source), scope);

    nb::list described;
    for (std::size_t n = 0; n < keywords.size(); ++n) {
        const parameter& p = f.parameters()[n];
        if (p.kind == parameter_kind::points || p.is_derivative) continue;
        const char* const kind = p.is_array()                       ? "array"
                                 : p.kind == parameter_kind::number ? "number"
                                 : p.kind == parameter_kind::series ? "points"
                                                                    : "reduction";
        described.append(scope["Parameter"](keywords[n].c_str(), kind, p.changed, p.is_seeded, p.is_variable));
    }
    const nb::object function = target.attr(f.name);
    const bool iterates = f.iterates;
    const nb::object methods = scope["Derivatives"](
        function, callable_for(std::make_shared<caller>(caller{std::move(f), std::move(keywords)})), described,
        iterates);
    for (const char* const name : {"gradient", "objective", "torch"}) function.attr(name) = methods.attr(name);
}

}  // namespace stencil::detail::py
