// Finite differences of any derivative and order, on a grid of spacing 1.
#pragma once

#include <type_traits>
#include <utility>

#include "stencil/language/element.hpp"
#include "stencil/language/expression.hpp"
#include "stencil/language/extent.hpp"

namespace stencil {

/// Where a difference applies: at the point itself, or half a spacing above or below it.
enum class stagger { none, above, below };

namespace detail {

template <int Lower, int Upper>
struct weight_list {
    static constexpr int lower = Lower, upper = Upper;

    double values[std::size_t{Upper - Lower + 1}]{};

    STENCIL_FN double operator[](int at) const { return at < Lower || at > Upper ? 0 : values[at - Lower]; }
};

/// Of the polynomial that is 1 at `own` and 0 at the other offsets, a derivative at half of `twice_at`. It counts in
/// half spacings, so all is exact until the division, as long as the products fit a double. Opposite roots are taken in
/// pairs, so that the terms of each coefficient have one sign and none cancel.
template <int Derivative>
STENCIL_FN double lagrange_derivative(int own, int lower, int upper, int twice_at) {
    double powers[std::size_t{Derivative + 1}]{1};
    double divisor = 1;
    for (int other = lower; other <= upper; ++other) {
        if (other == own) continue;
        divisor *= 2 * (own - other);
        const int root = 2 * other - twice_at;
        if (root <= 0 || twice_at - other == own) continue;
        for (int n = Derivative; n >= 0; --n) powers[n] = (n > 1 ? powers[n - 2] : 0) - root * root * powers[n];
    }
    const auto times = [&powers](int root) {
        for (int n = Derivative; n >= 0; --n) powers[n] = (n > 0 ? powers[n - 1] : 0) - root * powers[n];
    };
    if (2 * own != twice_at && twice_at == 0) times(0);
    if (2 * own != twice_at) times(twice_at - 2 * own);
    for (int n = 1; n <= Derivative; ++n) powers[Derivative] *= 2 * n;
    return powers[Derivative] / divisor;
}

}  // namespace detail

/// The weights of the narrowest symmetric difference with an error of this order, which is even. The result has a
/// weight `[offset]` for each offset from `.lower` to `.upper`, and 0 for others. Divide by the spacing to the power
/// of the derivative. Derivative 0, staggered, interpolates.
template <int Derivative, int Order, stagger At = stagger::none>
STENCIL_FN auto difference_weights() {
    static_assert(Derivative >= 0 && Order >= 2 && Order % 2 == 0 && Derivative + Order <= 128,
                  "stencil: a difference takes a derivative from 0 and then an even order from 2, which add up to 128 "
                  "at most.");
    constexpr int twice_at = At == stagger::none ? 0 : At == stagger::above ? 1 : -1;
    constexpr int points = Order + (twice_at == 0 ? (Derivative + 1) / 2 * 2 - 1 : Derivative / 2 * 2);
    constexpr int lower = (twice_at - points + 1) / 2, upper = twice_at - lower;
    detail::weight_list<lower, upper> all;
    for (int low = lower, high = upper; low <= high; ++low, --high) {
        const double weight = detail::lagrange_derivative<Derivative>(high, lower, upper, twice_at);
        all.values[low - lower] = Derivative % 2 == 0 ? weight : -weight;
        all.values[high - lower] = Derivative % 2 != 0 && low == high ? 0 : weight;
    }
    return all;
}

namespace detail {

template <class Element>
STENCIL_FN auto weight_for(double weight) {
    return static_cast<std::conditional_t<std::is_same_v<std::remove_cvref_t<Element>, float>, float, double>>(weight);
}

/// The term of the two points that lie `Pair` in from the ends, or of the middle one.
template <int Derivative, int Order, axes Axis, stagger At, int Pair>
STENCIL_FN auto difference_term(const auto& in) {
    using list = decltype(difference_weights<Derivative, Order, At>());
    constexpr int low = list::lower + Pair, high = list::upper - Pair;
    constexpr auto factor = weight_for<decltype(in())>(difference_weights<Derivative, Order, At>()[high]);
    constexpr int i = Axis == axes::i ? 1 : 0, j = Axis == axes::j ? 1 : 0, k = 1 - i - j;
    if constexpr (low == high)
        return factor * in();
    else if constexpr (Derivative % 2 == 0)
        return factor * (in(high * i, high * j, high * k) + in(low * i, low * j, low * k));
    else
        return factor * (in(high * i, high * j, high * k) - in(low * i, low * j, low * k));
}

template <int Derivative, int Order, axes Axis, stagger At, int... Pairs>
STENCIL_FN auto difference_sum(const auto& in, std::integer_sequence<int, Pairs...> /*pairs*/) {
    return (... + difference_term<Derivative, Order, Axis, At, Pairs>(in));
}

/// The points that lie `Far` away along some axes, which share a weight.
template <int Order, axes Axes, int Far>
STENCIL_FN auto laplacian_term(const auto& in) {
    constexpr bool i = has_axis(Axes, 0), j = has_axis(Axes, 1), k = has_axis(Axes, 2);
    constexpr auto weight =
        weight_for<decltype(in())>(difference_weights<2, Order>()[Far] * (Far == 0 ? i + j + k : 1));
    if constexpr (Far == 0)
        return weight * in();
    else if constexpr (i && j && k)
        return weight * (in(Far) + in(-Far) + in(0, Far) + in(0, -Far) + in(0, 0, Far) + in(0, 0, -Far));
    else if constexpr (i + j + k == 2)
        return weight * (in(Far * i, Far * !i) + in(-Far * i, -Far * !i) + in(0, Far * !k, Far * k) +
                         in(0, -Far * !k, -Far * k));
    else
        return weight * (in(Far * i, Far * j, Far * k) + in(-Far * i, -Far * j, -Far * k));
}

template <int Order, axes Axes, int... Far>
STENCIL_FN auto laplacian_sum(const auto& in, std::integer_sequence<int, Far...> /*distances*/) {
    return (... + laplacian_term<Order, Axes, Far>(in));
}

template <axes Axes>
constexpr auto letters_of() {
    name<std::size_t{1} + has_axis(Axes, 0) + has_axis(Axes, 1) + has_axis(Axes, 2)> letters;
    for (int axis = 0, length = 0; axis < 3; ++axis)
        if (has_axis(Axes, axis)) letters.text[length++] = static_cast<char>('i' + axis);
    return letters;
}

template <int Derivative, int Order, axes Axis, stagger At>
struct difference {
    static constexpr auto label_of(const auto& operand) {
        constexpr name<2> side({At == stagger::above ? '+' : At == stagger::below ? '-' : '_', 0});
        return concatenated(name<2>("d"), decimal<Derivative>(), letters_of<Axis>(), side, decimal<Order>(),
                            name<2>("("), operand, name<2>(")"));
    }
    STENCIL_FN auto operator()(const auto& in) const {
        using list = decltype(difference_weights<Derivative, Order, At>());
        constexpr int terms = (list::upper - list::lower + (Derivative % 2 == 0 ? 2 : 1)) / 2;
        return difference_sum<Derivative, Order, Axis, At>(in, std::make_integer_sequence<int, terms>{});
    }
};

template <int Order, axes Axes>
struct second_differences {
    static constexpr auto label_of(const auto& operand) {
        return concatenated(name<11>("laplacian_"), letters_of<Axes>(), decimal<Order>(), name<2>("("), operand,
                            name<2>(")"));
    }
    STENCIL_FN auto operator()(const auto& in) const {
        return laplacian_sum<Order, Axes>(in,
                                          std::make_integer_sequence<int, difference_weights<2, Order>().upper + 1>{});
    }
};

template <class Value>
concept holds_unsigned = std::is_unsigned_v<typename Value::type>;

template <class Operation, class Operand>
STENCIL_FN auto applied_to([[maybe_unused]] const Operand& in) {
    if constexpr (argument<Operand>) {
        return expression<Operation, Operand>{};
    } else {
        static_assert(
            requires { in(0, 0, 0); },
            "stencil: a difference takes an accessor, not its value. Leave out the parentheses. For that of an "
            "expression, "
            "write it with names, as an argument of the stage.");
        // Unsigned numbers would wrap.
        using value = std::remove_cvref_t<decltype(in(0, 0, 0))>;
        if constexpr (std::is_unsigned_v<value> || holds_unsigned<value>)
            return Operation{}(floating_accessor<Operand>{in});
        else
            return Operation{}(in);
    }
}

}  // namespace detail

/// That difference along one axis: `derivative<2, 8, axes::i>(in)`. Of an accessor it is a value. Of a name, or an
/// expression of names, it is an expression, which a stage can take.
template <int Derivative, int Order, axes Axis, stagger At = stagger::none>
STENCIL_FN auto derivative(const auto& in) {
    static_assert(Axis == axes::i || Axis == axes::j || Axis == axes::k,
                  "stencil: a derivative is along axes::i, axes::j or axes::k. For a mixed one, take that of another.");
    return detail::applied_to<detail::difference<Derivative, Order, Axis, At>>(in);
}

/// Likewise, the sum of the second derivatives along some axes, in fewer operations.
template <int Order, axes Axes = axes::ijk>
STENCIL_FN auto laplacian(const auto& in) {
    static_assert(Axes != axes::none, "stencil: a laplacian needs at least one axis.");
    return detail::applied_to<detail::second_differences<Order, Axes>>(in);
}

}  // namespace stencil
