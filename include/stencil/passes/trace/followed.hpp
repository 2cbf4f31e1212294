// A number that a functor makes of plain numbers alone, as by `c ? in() : 0`, has no recorder to decide its branches.
// Its value is tracked by constant propagation instead. The types are not yet known, so it is followed in each that it
// may turn out to have.
#pragma once

#include <type_traits>

#include "stencil/language/number.hpp"

namespace stencil::detail {

class followed {
public:
    constexpr followed() = default;
    template <plain T>
    STENCIL_FN explicit followed(T constant)
        : as_double_(static_cast<double>(constant)),
          as_float_(narrowed(as_double_)),
          as_integer_(as_double_),
          may_be_integer_(!std::is_floating_point_v<T>) {}

    /// One of a type's limits.
    STENCIL_FN followed(double as_double, float as_float, int as_integer)
        : as_double_(as_double), as_float_(as_float), as_integer_(as_integer) {}

    /// Whether it is zero, or not, in every type alike.
    STENCIL_FN bool is_decided() const {
        return known_ && is_true() == (as_float_ != 0) && is_true() == (as_integer_ != 0);
    }
    /// Whether it is the same as a double and as a float, but for rounding.
    STENCIL_FN bool is_one_value() const { return known_ && narrowed(as_double_) == as_float_; }
    STENCIL_FN bool is_true() const { return as_double_ != 0; }
    STENCIL_FN double as_double() const { return as_double_; }

    /// A variable keeps its type.
    STENCIL_FN void assign(const followed& other) {
        const bool integer = may_be_integer_;
        *this = other;
        may_be_integer_ = integer;
        if (integer) as_integer_ = op::trunc::on(as_integer_);
    }

    template <class Op, class... Operands>
    STENCIL_FN static followed result_of(const Operands&... operands) {
        followed result;
        constexpr bool to_bool = Op::kind == op::family::comparison || Op::kind == op::family::logical;
        result.may_be_integer_ = to_bool || (Op::kind != op::family::floating && (operands.may_be_integer_ && ...));
        result.known_ = (operands.known_ && ...);
        result.as_double_ = result.apply<Op>(operands.as_double_...);
        result.as_float_ = narrowed(result.apply<Op>(operands.as_float_...));
        result.as_integer_ = result.apply<Op>(operands.as_integer_...);
        if (std::is_same_v<Op, op::divide> && result.may_be_integer_)
            result.as_integer_ = op::trunc::on(result.as_integer_);
        return result;
    }

private:
    STENCIL_FN static bool moderate(double x) { return x > -1e38 && x < 1e38; }
    STENCIL_FN static double narrowed(double x) { return moderate(x) ? static_cast<double>(static_cast<float>(x)) : x; }

    /// Gives up where the result might not be a constant expression.
    template <class Op, class... Doubles>
    STENCIL_FN double apply(Doubles... operands) {
        constexpr bool total = Op::kind == op::family::comparison || Op::kind == op::family::rounding ||
                               std::is_same_v<Op, op::select> || std::is_same_v<Op, op::minimum> ||
                               std::is_same_v<Op, op::maximum> || std::is_same_v<Op, op::absolute> ||
                               std::is_same_v<Op, op::identity> || std::is_same_v<Op, op::as_floating>;
        if constexpr (Op::kind == op::family::logical) {
            return Op::on((operands != 0)...);
        } else if constexpr (total) {
            return Op::on(operands...);
        } else if constexpr (Op::kind == op::family::wrapping || std::is_same_v<Op, op::divide> ||
                             std::is_same_v<Op, op::sqrt>) {
            const double all[] = {operands...};
            const double last = all[sizeof...(Doubles) - 1];
            if (std::is_same_v<Op, op::divide> && last > -1e-200 && last < 1e-200) known_ = false;
            if (std::is_same_v<Op, op::sqrt> && last < 0) known_ = false;
            known_ = known_ && (moderate(operands) && ...);
            return known_ ? Op::on(operands...) : 0;
        } else {
            known_ = false;
            return 0;
        }
    }

    double as_double_ = 0, as_float_ = 0, as_integer_ = 0;
    bool may_be_integer_ = true;
    bool known_ = true;
};

}  // namespace stencil::detail
