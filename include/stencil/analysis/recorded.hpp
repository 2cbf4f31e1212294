// The number that a functor sees while it is traced. It holds no data: it notes what is read, assigned and computed,
// and takes the branches that it is told to.
#pragma once

#include <concepts>
#include <type_traits>

#include "stencil/language/number.hpp"

namespace stencil::detail {

/// Leads repeated calls of a functor down each of its paths in turn, and counts the work on the current one.
struct recorder {
    static constexpr int max_depth = 256;

    bool taken[max_depth]{};
    int decided = 0;  ///< How many leading entries of `taken` the current path must follow.
    int depth = 0;
    int operations = 0;
    int cost = 0;
    int widest_cast = 0;  ///< In bytes, on any path so far.

    STENCIL_FN bool fork() {
        const int n = depth++;
        if (n >= max_depth) return (n * n / 7) % 2 != 0;  // Any loop should end on one answer or the other.
        if (n >= decided) taken[n] = true;
        return taken[n];
    }

    /// Backs up to the last fork with an untried side. Returns false when there is none.
    constexpr bool next_path() {
        while (depth > 0 && !taken[depth - 1]) --depth;
        if (depth == 0) return false;
        taken[depth - 1] = false;
        decided = depth;
        depth = operations = cost = 0;
        return true;
    }
};

/// What the current path has done to one point of one argument.
struct usage {
    bool read = false;  ///< Before any assignment.
    bool assigned = false;
};

// Not constexpr, so that reaching it stops the compilation with its name.
STENCIL_DETAIL_INLINE bool cannot_tell_which_way_this_branch_goes_so_use_stencil_select() { return false; }

/// A number made from plain numbers alone, as by `c ? in() : 0`, has no recorder to ask at a branch. Its value is
/// followed instead, for as long as that is the same in every precision.
class recorded : public number_base {
public:
    constexpr recorded() = default;
    template <plain T>
    STENCIL_FN recorded(T constant) : constant_(static_cast<double>(constant)) {}
    STENCIL_FN recorded(const recorded& other)
        : owner_(other.read()), constant_(other.constant_), known_(other.known_) {}

    STENCIL_FN recorded& operator=(const recorded& other) {  // NOLINT(bugprone-unhandled-self-assignment)
        recorder* const source = other.read();
        if (owner_ == nullptr) owner_ = source;
        if (point_ != nullptr) point_->assigned = true;
        constant_ = other.constant_;
        known_ = other.known_;
        return *this;
    }

    /// Converts to bool and to nothing else, so that no branch escapes the trace.
    template <std::same_as<bool> Bool>
    STENCIL_FN operator Bool() const {
        if (read() != nullptr) return owner_->fork();
        return known_ ? constant_ != 0 : cannot_tell_which_way_this_branch_goes_so_use_stencil_select();
    }

    /// Makes this the value at a point of an argument.
    STENCIL_FN void stand_for(usage& point, recorder& owner) {
        point_ = &point;
        owner_ = &owner;
    }

    template <class Op, class... Operands>
    STENCIL_FN static recorded result_of(const Operands&... operands) {
        recorded result;
        (result.depend_on(operands), ...);
        if (result.owner_ == nullptr) {
            result.follow<Op>(recorded(operands).constant_...);
        } else {
            result.owner_->operations += Op::cost > 0 ? 1 : 0;
            result.owner_->cost += Op::cost;
            if (Op::width > result.owner_->widest_cast) result.owner_->widest_cast = Op::width;
        }
        return result;
    }

private:
    STENCIL_FN recorder* read() const {
        if (point_ != nullptr && !point_->assigned) point_->read = true;
        return owner_;
    }

    template <class Operand>
    STENCIL_FN void depend_on(const Operand& operand) {
        if constexpr (number<Operand>) {
            if (operand.read() != nullptr) owner_ = operand.owner_;
            known_ = known_ && operand.known_;
        }
    }

    template <class Op, class... Doubles>
    STENCIL_FN void follow(Doubles... operands) {
        constexpr bool simple = Op::kind == op::family::wrapping || Op::kind == op::family::comparison ||
                                Op::kind == op::family::rounding || std::is_same_v<Op, op::select> ||
                                std::is_same_v<Op, op::minimum> || std::is_same_v<Op, op::maximum> ||
                                std::is_same_v<Op, op::absolute> || std::is_same_v<Op, op::identity> ||
                                std::is_same_v<Op, op::as_floating>;
        if constexpr (Op::kind == op::family::logical) {
            constant_ = Op::on((operands != 0)...);
        } else if constexpr (simple) {
            known_ = known_ && ((operands > -1e18 && operands < 1e18) && ...);
            if (!known_) return;
            constant_ = Op::on(operands...);
            if (Op::kind == op::family::comparison || Op::kind == op::family::rounding)
                known_ = constant_ == static_cast<double>(Op::on(static_cast<float>(operands)...));
        } else if constexpr (std::is_same_v<Op, op::divide>) {
            follow_quotient(operands...);
        } else {
            known_ = false;
        }
    }

    /// The operands may turn out to be integers, so a quotient of whole numbers is known only if it is whole.
    STENCIL_FN void follow_quotient(double a, double b) {
        known_ = known_ && constant::abs(a) < 1e18 && constant::abs(b) > 1e-18;
        if (!known_) return;
        constant_ = a / b;
        known_ = a != constant::trunc(a) || b != constant::trunc(b) || constant_ == constant::trunc(constant_);
    }

    recorder* owner_ = nullptr;
    usage* point_ = nullptr;
    double constant_ = 0;
    bool known_ = true;
};

template <class Op, class... Operands>
    requires(std::is_same_v<Operands, recorded> || ...)
STENCIL_FN recorded perform(Op /*operation*/, const Operands&... operands) {
    return recorded::result_of<Op>(operands...);
}

}  // namespace stencil::detail
