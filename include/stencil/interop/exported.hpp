// An exported function without its types: what callers pass, and the code that is compiled for it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "stencil/backend/executor.hpp"
#include "stencil/data/sparse_points.hpp"
#include "stencil/interop/number_type.hpp"

namespace stencil::detail {

/// Sources and receivers are two parameters of one name: their points, and then their series.
/// A derivative is an array like that of another parameter, and takes no part in finding the domain.
enum class parameter_kind { array, number, reduction, points, series, derivative };

struct parameter {
    const char* name = nullptr;
    parameter_kind kind = parameter_kind::array;
    number_type type{};
    bool follows_precision = false;
    bool written = false;  ///< By the computation.
    bool changed = false;  ///< By that, or between its steps.

    // For an array or a series.
    axes along = axes::none;
    dimensions dims{};
    extent reach{};
    unsigned filled_sides = 0;  ///< By boundary conditions, as in `side_rule`.
    bool has_points = false;    ///< Sources or receivers lie in it.
    bool any_length = false;    ///< In k, as all its levels are computed.

    int target = 0;              ///< Of points: the parameter that they lie in. Of a derivative: whose it is.
    int sinc_radius = 0;         ///< Of points, as in `declared_points`.
    bool is_seeded = false;      ///< In a gradient: it is an output, which a loss may depend on.
    bool is_variable = false;    ///< In a gradient: that is taken by it.
    bool is_derivative = false;  ///< In a gradient: it is none of the function's own.
    std::uint64_t start = 0;     ///< Of a reduction: the bits of its result on an empty domain.

    bool is_array() const { return kind == parameter_kind::array; }
    /// It may lack the last of its axes, as on a plane.
    bool has_open_rank() const { return is_array() && along == axes::ijk; }
    bool may_be_number() const { return has_open_rank() && !changed && !has_points && dims.rank == 0; }
};

/// What a caller may ask besides the points of a call.
struct call_options {
    index_t steps = 0, first_step = 0;
    execution_place place{};
    bool waits = true;
    std::function<bool(index_t)> interrupts{};  ///< As in `time_loop`.

    // For a gradient.
    index_t budget = 0;
    /// Called after the last step, with a number for each parameter. It sets those of the sums to their seeds.
    std::function<void(double*)> at_end{};
};

/// Has an entry for each parameter.
struct checked_call {
    shape size{};
    std::vector<bound_slot> slots{};
    std::vector<sparse_points> points{};
    call_options options{};
};

/// Has slots of the right kinds, and no values. It serves to describe a plan.
inline checked_call empty_call(const std::vector<parameter>& all) {
    checked_call call;
    for (const parameter& p : all) {
        bound_slot& slot = call.slots.emplace_back();
        if (p.kind == parameter_kind::number) slot.value = bound_number{};
        if (p.kind == parameter_kind::reduction) slot.value = bound_reduction{};
    }
    return call;
}

/// A function at one precision.
struct variant {
    number_type precision;
    std::vector<parameter> parameters;
    /// For each axis, the code that has it exchanged with i, if there is any.
    std::function<void(const checked_call&)> run[3];
    std::function<std::string()> plan;
};

struct exported_function {
    const char* name = nullptr;
    std::string description{};
    const char* backend = nullptr;
    execution_place place{};
    bool iterates = false;
    bool is_gradient = false;
    bool has_streams = false;
    bool waits = true;  ///< Unless a call says otherwise.
    std::vector<variant> variants{};

    /// Those of all variants differ only in their types.
    const std::vector<parameter>& parameters() const { return variants.front().parameters; }
};

/// Such as "float64", or "float64 or float32".
inline std::string types_of(const exported_function& f, std::size_t n) {
    std::string words = f.parameters()[n].type.name();
    for (std::size_t other = 1; other < f.variants.size() && f.parameters()[n].follows_precision; ++other)
        words += " or " + f.variants[other].parameters[n].type.name();
    return words;
}

/// Such as "(i, j, k, 3)".
inline std::string dimensions_in_words(const parameter& p) {
    std::string words = p.kind == parameter_kind::series ? ", points, steps" : "";
    for (int axis = 0; axis < 3 && p.is_array(); ++axis)
        if (has_axis(p.along, axis)) words.append(", ").push_back(axis_names[axis]);
    for (int d = 0; d < p.dims.rank; ++d) words += ", " + (p.dims.size[d] == 0 ? "n" : std::to_string(p.dims.size[d]));
    return std::string("(").append(words.erase(0, 2)).append(")");
}

}  // namespace stencil::detail
