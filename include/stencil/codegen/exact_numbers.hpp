// What a plain or bound number keeps of its exact value.
//
// Beside float fields, a bound double or integer has the C++ type of their values, so that the two mix in `?:` and in
// any template. It carries its exact value in a shadow, and arithmetic uses that until it meets a float from a field.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "stencil/language/number.hpp"

namespace stencil::detail {

/// What a floating-point value stands for. The result of an operation has the last of its operands' origins.
enum class origin : unsigned char {
    integer,  ///< It is no floating-point value at all.
    natural,  ///< A bound unsigned integer of 64 bits.
    whole,    ///< Any other bound integer.
    single,   ///< A plain or bound float.
    free,     ///< A plain or bound double.
    field,    ///< It has just its own type.
    wide,     ///< A double that no float can stand for, or what follows from one.
};

/// Whether a number that is neither zero nor infinite lies outside the normal range of float.
STENCIL_FN bool is_beyond_float(double number) {
    const double size = number < 0 ? -number : number;
    return (size > 0 && size < double{std::numeric_limits<float>::min()}) ||
           (size > double{std::numeric_limits<float>::max()} && size <= std::numeric_limits<double>::max());
}

template <plain Plain>
STENCIL_FN origin origin_of([[maybe_unused]] Plain constant) {
    if constexpr (!std::is_floating_point_v<Plain>)
        return origin::integer;
    else if constexpr (std::is_same_v<Plain, float>)
        return origin::single;
    else
        return is_beyond_float(static_cast<double>(constant)) ? origin::wide : origin::free;
}

/// A loop whose values have these takes as many lanes as a vector of doubles has.
template <class Lanes>
struct exact_lanes {
    typename Lanes::template of<double> real{};         ///< If it is `free` or `wide`.
    typename Lanes::template of<std::int64_t> whole{};  ///< If it is `natural` or `whole`.
    origin kind = origin::field;

    STENCIL_FN bool is_integer() const { return kind <= origin::whole; }
    STENCIL_FN bool is_double() const { return kind == origin::free || kind == origin::wide; }

    template <class To>
    STENCIL_FN auto as() const {
        using limits = std::numeric_limits<int>;
        if (is_double()) return Lanes::template convert<To, double>(real);
        if (kind == origin::natural && std::is_floating_point_v<To>)
            return Lanes::template convert<To, std::uint64_t>(
                Lanes::template convert<std::uint64_t, std::int64_t>(whole));
        // An int may be an index, which must not wrap into its range.
        if constexpr (std::is_same_v<To, int>)
            return Lanes::template convert<To, std::int64_t>(Lanes::template compute<op::clamp, std::int64_t>(
                whole, Lanes::broadcast(std::int64_t{limits::min()}), Lanes::broadcast(std::int64_t{limits::max()})));
        else
            return Lanes::template convert<To, std::int64_t>(whole);
    }
};

struct no_shadow {};

}  // namespace stencil::detail
