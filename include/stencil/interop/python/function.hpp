// Makes a Python function of an export. It is a plain `def` around the compiled call, so Python itself matches the
// keywords, and `help` and `inspect` see a true signature.
#pragma once

#include <nanobind/eval.h>

#include <memory>

#include "stencil/interop/python/caller.hpp"
#include "stencil/interop/text.hpp"

namespace stencil::detail::py {

inline std::vector<std::string> keywords_of(const exported_function& f) {
    std::vector<std::string> reserved{"origin", "domain", "stream", "wait", "steps", "first_step"};
    for (const nb::handle word : nb::module_::import_("keyword").attr("kwlist"))
        reserved.emplace_back(nb::str(word).c_str());
    identifiers names(reserved);
    std::vector<std::string> keywords;
    for (const parameter& p : f.parameters())
        keywords.push_back(p.kind == parameter_kind::series ? keywords.back() : names.add(p.name));
    return keywords;
}

inline std::string docstring_of(const caller& call) {
    const exported_function& f = call.f;
    std::string parameters;
    std::string results;
    const auto add = [](std::string& section, const std::string& name, const std::string& words) {
        section += name + "\n    " + words + "\n";
    };
    for (std::size_t n = 0; n < f.parameters().size(); ++n)
        if (const parameter_kind kind = f.parameters()[n].kind; kind != parameter_kind::series)
            add(kind == parameter_kind::reduction ? results : parameters, call.keywords[n], parameter_in_words(f, n));
    if (f.iterates) add(parameters, "steps, first_step", "The number of steps to do, and that of the first.");
    add(parameters, "origin", "The index of the domain's first point: (i, j, k), or a dict of those by keyword.");
    add(parameters, "domain", "The size of the domain. Both default to what the halos leave.");
    if (f.has_streams) {
        add(parameters, "stream", "The CUDA stream to run on.");
        add(parameters, "wait", "Whether to return only when the work is done. A call with a reduction always does.");
    }
    return (f.description.empty() ? "" : f.description + "\n\n") + (f.iterates ? "Steps" : "Runs") +
           " in place on the " + f.backend + " back end. No array is copied or converted.\n\nParameters\n----------\n" +
           parameters + (results.empty() ? "" : "\nReturns\n-------\n" + results);
}

/// Defines `_function`, in a scope that has `_call`.
inline std::string source_of(const caller& call) {
    const exported_function& f = call.f;
    std::string inputs;
    std::string results;
    int result_count = 0;
    for (std::size_t n = 0; n < f.parameters().size(); ++n) {
        const parameter_kind kind = f.parameters()[n].kind;
        if (kind == parameter_kind::reduction) ++result_count;
        if (kind != parameter_kind::series)
            (kind == parameter_kind::reduction ? results : inputs) += call.keywords[n] + ", ";
    }
    constexpr const char* form = R"(
from collections import namedtuple
_results = namedtuple("Results", "$results$")

def _function(*, $inputs$$steps$origin=None, domain=None$streams$):
    return $before$_call(origin, domain, $given steps$, $given streams$, $inputs$)$after$
)";
    const char* const streams = f.waits ? ", stream=None, wait=True" : ", stream=None, wait=False";
    return filled(form, {{"inputs", inputs},
                         {"results", results},
                         {"steps", f.iterates ? "steps, first_step=0, " : ""},
                         {"given steps", f.iterates ? "steps, first_step" : "0, 0"},
                         {"streams", f.has_streams ? streams : ""},
                         {"given streams", f.has_streams ? "stream, wait" : "None, True"},
                         {"before", result_count > 1 ? "_results(*" : ""},
                         {"after", result_count > 1    ? ")"
                                   : result_count == 1 ? "[0]"
                                                       : ""}});
}

/// For each array, the points below and above along each of its axes, as `numpy.pad` takes them.
inline nb::dict halos_of(const caller& call) {
    nb::dict halos;
    for (std::size_t n = 0; n < call.keywords.size(); ++n) {
        const parameter& p = call.f.parameters()[n];
        nb::list pairs;
        for (int axis = 0; axis < 3; ++axis)
            if (has_axis(p.along, axis))
                pairs.append(nb::make_tuple(-along(p.reach, axis).lower, along(p.reach, axis).upper));
        if (p.is_array()) halos[call.keywords[n].c_str()] = nb::tuple(pairs);
    }
    return halos;
}

/// The compiled call, as Python sees it.
inline nb::object callable_for(std::shared_ptr<caller> call) {
    return nb::cpp_function(
        [call = std::move(call)](nb::handle origin, nb::handle domain, nb::handle steps, nb::handle first_step,
                                 nb::handle stream, nb::handle wait, const nb::args& given) {
            return with_python_errors([&] { return (*call)(origin, domain, steps, first_step, stream, wait, given); });
        },
        nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
        nb::arg());
}

/// For code that is to seem the module's own.
inline nb::dict scope_in(const nb::module_& target) {
    nb::dict scope;
    scope["__builtins__"] = nb::module_::import_("builtins");
    scope["__name__"] = target.attr("__name__");
    return scope;
}

inline void add_function(nb::module_& target, exported_function f) {
    if (nb::hasattr(target, f.name))
        fail("the module already has a '%s'. Choose another name, or list both types in stencil::precisions.", f.name);
    const nb::str name(f.name);
    std::vector<std::string> keywords = keywords_of(f);
    const auto call = std::make_shared<caller>(caller{std::move(f), std::move(keywords)});

    const nb::dict scope = scope_in(target);
    scope["_call"] = callable_for(call);
    nb::exec(nb::str(source_of(*call).c_str()), scope);

    const nb::object function = scope.attr("pop")("_function");
    function.attr("__code__") = function.attr("__code__").attr("replace")(nb::arg("co_name") = name);
    function.attr("__name__") = function.attr("__qualname__") = name;
    function.attr("__doc__") = docstring_of(*call).c_str();
    function.attr("halos") = halos_of(*call);
    function.attr("plan") = call->f.variants.front().plan().c_str();
    // Where pickle finds the type.
    scope["_results"].attr("__qualname__") = nb::str("{}._results").format(name);
    function.attr("_results") = scope["_results"];
    target.attr(name) = function;
}

}  // namespace stencil::detail::py
