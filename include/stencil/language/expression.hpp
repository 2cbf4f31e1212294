// Arithmetic and differences of names, which a stage can take in place of a name.
#pragma once

#include <cstddef>
#include <type_traits>

#include "stencil/language/argument.hpp"
#include "stencil/language/attributes.hpp"
#include "stencil/language/number.hpp"

namespace stencil::detail {

template <std::size_t... Sizes>
constexpr auto concatenated(const name<Sizes>&... parts) {
    name<(1 + ... + (Sizes - 1))> whole;
    std::size_t length = 0;
    for (const char* text : {static_cast<const char*>(parts.text)...})
        while (*text != 0) whole.text[length++] = *text++;
    return whole;
}

template <int Number>
constexpr auto decimal() {
    constexpr std::size_t digits = Number < 10 ? 1 : Number < 100 ? 2 : 3;
    name<digits + 1> result;
    for (std::size_t n = digits, rest = Number; n > 0; rest /= 10)
        result.text[--n] = static_cast<char>('0' + rest % 10);
    return result;
}

/// Reads integers as floating point.
template <class Accessor>
struct floating_accessor {
    const Accessor& in;
    STENCIL_FN auto operator()(auto... at) const { return perform(op::as_floating{}, in(at...)); }
};

/// A temporary that is named by what it holds. An operation on two operands takes their values, and an operation on one
/// takes its accessor. passes/expressions.hpp adds the stages.
template <class Operation, class... Operands>
struct expression : argument_base {
private:
    friend argument_traits<expression>;
    static constexpr auto label = Operation::label_of(argument_traits<Operands>::label...);
    static constexpr slot_kind kind = slot_kind::temporary;
    static constexpr axes along = axes::ijk;
    using type = precision;
};

template <char Sign>
struct arithmetic {
    static constexpr auto label_of(const auto& a, const auto& b) {
        return concatenated(name<2>("("), a, name<4>({' ', Sign, ' ', 0}), b, name<2>(")"));
    }
    STENCIL_FN auto operator()(const auto& a, const auto& b) const {
        if constexpr (Sign == '+')
            return a + b;
        else if constexpr (Sign == '-')
            return a - b;
        else if constexpr (Sign == '*')
            return a * b;
        else
            return a / b;
    }
};

struct negation {
    static constexpr auto label_of(const auto& operand) { return concatenated(name<2>("-"), operand); }
    STENCIL_FN auto operator()(const auto& in) const { return -in(); }
};

template <argument A, argument B>
STENCIL_FN expression<arithmetic<'+'>, A, B> operator+(A /*a*/, B /*b*/) {
    return {};
}
template <argument A, argument B>
STENCIL_FN expression<arithmetic<'-'>, A, B> operator-(A /*a*/, B /*b*/) {
    return {};
}
template <argument A, argument B>
STENCIL_FN expression<arithmetic<'*'>, A, B> operator*(A /*a*/, B /*b*/) {
    return {};
}
template <argument A, argument B>
STENCIL_FN expression<arithmetic<'/'>, A, B> operator/(A /*a*/, B /*b*/) {
    return {};
}
template <argument A>
STENCIL_FN expression<negation, A> operator-(A /*a*/) {
    return {};
}

// A computation is a type, which cannot hold the value of a number. A name plus a number is a bound of an interval,
// which `stage` refuses.

template <class A, class B>
concept name_and_number = (argument<A> && std::is_arithmetic_v<B>) || (std::is_arithmetic_v<A> && argument<B>);

template <class A, class B>
    requires name_and_number<A, B>
constexpr auto operator*(A /*a*/, B /*b*/) {
    refuse::number_in_expression<A, B>();
}
template <class A, class B>
    requires name_and_number<A, B>
constexpr auto operator/(A /*a*/, B /*b*/) {
    refuse::number_in_expression<A, B>();
}
template <class A, argument B>
    requires std::is_arithmetic_v<A>
constexpr auto operator+(A /*a*/, B /*b*/) {
    refuse::number_in_expression<A, B>();
}
template <class A, argument B>
    requires std::is_arithmetic_v<A>
constexpr auto operator-(A /*a*/, B /*b*/) {
    refuse::number_in_expression<A, B>();
}

}  // namespace stencil::detail
