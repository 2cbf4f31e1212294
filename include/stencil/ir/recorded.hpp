// The number that a functor sees while it is traced. It holds no data: it notes what is read, assigned and computed,
// and takes the branches that it is told to.
#pragma once

#include <concepts>
#include <type_traits>

#include "stencil/ir/followed.hpp"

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
    double checksum = 0;  ///< Of the constants on all paths so far. Only a dry run keeps it, at run time.

    /// Each adds between 0 and 1, so that neither a large one nor the rounding of a tiny one hides the others.
    STENCIL_FN void add_constant(double constant) {
        const double size = constant < 0 ? -2 * constant : constant;
        checksum += size < 1e30 ? size / (1 + size) : 1;
    }

    STENCIL_FN bool fork() {
        const int n = depth++;
        if (n >= max_depth) return (n * n / 7) % 2 != 0;  // Any loop should end on one answer or the other.
        if (n >= decided) taken[n] = true;
        return taken[n];
    }

    /// Backs up to the last fork with an untried side. Returns false when there is none.
    STENCIL_FN bool next_path() {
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

// The compiler quotes this name when a functor gives the value to a `double` or to std::sqrt.
class value_that_needs_auto_and_stencil_math;
using recorded = value_that_needs_auto_and_stencil_math;

class value_that_needs_auto_and_stencil_math : public number_base {
public:
    template <class T>
    using variable = recorded;

    constexpr value_that_needs_auto_and_stencil_math() = default;
    /// `c ? mask() : false` needs a conversion in just one direction, and takes the one to bool.
    template <plain T>
    STENCIL_FN explicit(std::is_same_v<T, bool>) value_that_needs_auto_and_stencil_math(T constant)
        : constant_(constant) {}
    STENCIL_FN value_that_needs_auto_and_stencil_math(const recorded& other)
        : owner_(other.read()), constant_(other.constant_) {}

    STENCIL_FN recorded& operator=(const recorded& other) {  // NOLINT(bugprone-unhandled-self-assignment)
        recorder* const source = other.read();
        if (owner_ == nullptr) owner_ = source;
        if (point_ != nullptr) point_->assigned = true;
        if (owner_ == nullptr) constant_.assign(other.constant_);
        if (!__builtin_is_constant_evaluated() && owner_ != nullptr) note_constant(other);
        return *this;
    }
    template <plain T>
    STENCIL_FN recorded& operator=(T constant) {
        return *this = recorded(constant);  // NOLINT(misc-unconventional-assign-operator)
    }

    template <operand T>
    STENCIL_FN auto operator=(const T& /*other*/) const {  // NOLINT(misc-unconventional-assign-operator)
        refuse::constant_assigned<T>();
    }

    /// Converts to bool and to nothing else, so that no branch escapes the trace.
    template <std::same_as<bool> Bool>
    STENCIL_FN operator Bool() const {
        if (read() != nullptr) return owner_->fork();
        return constant_.is_decided() ? constant_.is_true()
                                      : cannot_tell_which_way_this_branch_goes_so_use_stencil_select();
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
            result.constant_ = followed::result_of<Op>(recorded(operands).constant_...);
        } else {
            result.owner_->operations += Op::cost > 0 ? 1 : 0;
            result.owner_->cost += Op::cost;
            if (Op::width > result.owner_->widest_cast) result.owner_->widest_cast = Op::width;
            if (!__builtin_is_constant_evaluated()) (result.note_constant(operands), ...);
        }
        return result;
    }

private:
    STENCIL_FN recorder* read() const {
        if (point_ != nullptr && !point_->assigned) point_->read = true;
        return owner_;
    }

    template <class Operand>
    STENCIL_FN void depend_on([[maybe_unused]] const Operand& operand) {
        if constexpr (number<Operand>)
            if (operand.read() != nullptr) owner_ = operand.owner_;
    }

    template <class Operand>
    STENCIL_FN void note_constant(const Operand& operand) const {
        if constexpr (!number<Operand>)
            owner_->add_constant(static_cast<double>(operand));
        else if (operand.owner_ == nullptr)
            owner_->add_constant(operand.constant_.as_double());
    }

    recorder* owner_ = nullptr;
    usage* point_ = nullptr;
    followed constant_{};  ///< Counts only without an owner.
};

template <class Op, class... Operands>
    requires(std::is_same_v<Operands, recorded> || ...)
STENCIL_FN value_that_needs_auto_and_stencil_math perform(Op /*operation*/, const Operands&... operands) {
    return recorded::result_of<Op>(operands...);
}

}  // namespace stencil::detail
