// Expands a graph into straight code on one lane or a vector of them, with a branch around each costly arm.
#pragma once

#include "stencil/codegen/arithmetic.hpp"
#include "stencil/codegen/one_lane.hpp"
#include "stencil/passes/schedule.hpp"

namespace stencil::detail {

/// A vector of a type that no register holds is never named, as compilers warn of it.
template <class Lanes, scalar Type, int Count>
struct register_array {
    static constexpr bool fits =
        Lanes::count == 1 || size_of(Type) * Lanes::count <= int{sizeof(typename Lanes::template of<bool>)};
    using type = typename Lanes::template of<std::conditional_t<fits, type_of<Type>, bool>>[std::size_t{Count}];
};
template <class Lanes, scalar Type>
struct register_array<Lanes, Type, 0> {
    using type = char;
};

/// The values of a graph's nodes. They are separate variables once the compiler has inlined all that touches them.
template <class Code, class Lanes>
struct graph_registers {
    template <scalar Type>
    using array = typename register_array<Lanes, Type, Code::totals.of_type[static_cast<int>(Type)]>::type;

    array<scalar::boolean> boolean;
    array<scalar::i8> i8;
    array<scalar::u8> u8;
    array<scalar::i16> i16;
    array<scalar::u16> u16;
    array<scalar::i32> i32;
    array<scalar::u32> u32;
    array<scalar::i64> i64;
    array<scalar::u64> u64;
    array<scalar::f32> f32;
    array<scalar::f64> f64;

    template <scalar Type>
    STENCIL_DETAIL_INLINE array<Type>& all() {
        // clang-format off
        if constexpr (Type == scalar::f64) return f64;
        else if constexpr (Type == scalar::f32) return f32;
        else if constexpr (Type == scalar::boolean) return boolean;
        else if constexpr (Type == scalar::i32) return i32;
        else if constexpr (Type == scalar::u32) return u32;
        else if constexpr (Type == scalar::i64) return i64;
        else if constexpr (Type == scalar::u64) return u64;
        else if constexpr (Type == scalar::i16) return i16;
        else if constexpr (Type == scalar::u16) return u16;
        else if constexpr (Type == scalar::i8) return i8;
        else return u8;
        // clang-format on
    }
};

/// The standard's may set errno, which would keep the call in the loop.
template <class Op, class T, class... More>
[[gnu::const, gnu::noinline]] T without_errno(T a, More... more) noexcept {
    return Op::on(a, more...);
}

/// A level that is computed: `index` is one number, or one for each lane.
template <level_kind Kind, class Index>
struct computed_level {
    static constexpr level_kind kind = Kind;
    Index index;
};
struct own_level {};

/// `Code` is a `schedule_of`. With `P` for the number of a point and `L` for a policy of lanes, a `Source`
/// has `load<P, T, L>()`, `gather<P, T, L>(level, subscripts...)`, `stray<P, L>(level, subscripts...)`, `member<P,
/// Number, T>()`, `store<P, T>(data, is_changed)` and `report(codes)`.
template <class Code, class Lanes, class Source>
class graph_evaluation {
    using mask = typename Lanes::template of<bool>;

public:
    STENCIL_DETAIL_INLINE static void evaluate(Source source) {
        graph_evaluation all(source);
        if constexpr (Code::totals.blocks > 1) {
            all.vectors_ = {};
            all.scalars_ = {};
        }
        all.run<0, false>(Lanes::broadcast(true), indices<row_of<Code, 0>.block.count>{});
    }

private:
    // NOLINTNEXTLINE(*-member-init): a register is assigned before it is read, unless its block is skipped.
    STENCIL_DETAIL_INLINE explicit graph_evaluation(Source source) : source_(source) {}

    template <int N>
    static constexpr bool in_scalar = Lanes::count > 1 && row_of<Code, N>.width > int{sizeof(mask)} / Lanes::count;
    template <int N>
    using lanes_of = std::conditional_t<in_scalar<N>, one_lane, Lanes>;
    template <int N>
    using type_at = type_of<row_of<Code, N>.x.type>;

    template <int First, bool Guarded, int... Steps>
    STENCIL_DETAIL_INLINE void run([[maybe_unused]] mask active, std::integer_sequence<int, Steps...> /*steps*/) {
        // Clang allows a fold expression only 256 terms.
        [[maybe_unused]] const bool done[] = {(step<row_of<Code, First + Steps>.step, Guarded>(active), true)..., true};
    }

    /// The value of a node, on the lanes `L`.
    template <int N, class L>
    STENCIL_DETAIL_INLINE auto operand() {
        constexpr node x = row_of<Code, N>.x;
        constexpr int own = row_of<Code, N>.place;
        using type = type_of<x.type>;
        if constexpr (x.what == opcode::constant) {
            constexpr type constant = from_bits<type>(x.bits);
            return L::broadcast(constant);
        } else if constexpr (in_scalar<N>) {
            return L::broadcast(scalars_.template all<x.type>()[own]);
        } else if constexpr (L::count == Lanes::count) {
            return vectors_.template all<x.type>()[own];
        } else {
            return static_cast<type>(Lanes::at(vectors_.template all<x.type>()[own], 0));
        }
    }

    template <int N, bool Side>
    STENCIL_DETAIL_INLINE mask where() {
        if constexpr (Side)
            return operand<N, Lanes>();
        else
            return Lanes::template compute<op::logical_not, bool>(operand<N, Lanes>());
    }

    template <int N, bool Guarded>
        requires(N < 0)
    STENCIL_DETAIL_INLINE void step(mask active) {
        constexpr guarded_block block = row_of<Code, -N>.block;
        active = Lanes::template compute<op::logical_and, bool>(active, where<block.condition, block.side>());
        if (Lanes::any(active)) run<block.first, true>(active, indices<block.count>{});
    }

    template <int N, bool Guarded>
        requires(N >= 0 && row_of<Code, N>.lazy >= 0)
    STENCIL_DETAIL_INLINE void step(mask active) {
        constexpr int own = row_of<Code, N>.lazy;
        waiting_[own] = active;
        is_waiting_[own] = true;
    }

    /// Computes a lazy node, for all the lanes of its own block, unless that has been done.
    template <int N>
    STENCIL_DETAIL_INLINE void force() {
        if constexpr (N >= 0) {
            if constexpr (constexpr int own = row_of<Code, N>.lazy; own >= 0) {
                if (is_waiting_[own]) step<N, true, true>(waiting_[own]);
                is_waiting_[own] = false;
            }
        }
    }

    template <int N, bool Guarded, bool Forced = false>
        requires(N >= 0 && (Forced || row_of<Code, N>.lazy < 0))
    STENCIL_DETAIL_INLINE void step([[maybe_unused]] mask active) {
        constexpr node x = row_of<Code, N>.x;
        if constexpr (Code::totals.lazy > 0) force<x.a>(), force<x.b>(), force<x.c>();
        constexpr int own = row_of<Code, N>.place;
        using type = type_of<x.type>;
        using L = lanes_of<N>;
        typename L::template of<type> result{};
        if constexpr (x.what == opcode::store && x.b >= 0) {
            return source_.template store<x.point(), type>(operand<x.a, Lanes>(),
                                                           Lanes::any(where<x.b, x.detail() != 0>()));
        } else if constexpr (x.what == opcode::store) {
            return source_.template store<x.point(), type>(operand<x.a, Lanes>(), true);
        } else if constexpr (x.what == opcode::report) {
            return source_.report(operand<x.a, Lanes>());
        } else if constexpr (x.what == opcode::stray || x.is_indexed_load()) {
            result = indexed<N, L>(indices<row_of<Code, x.point()>.point.indices.rank>{});
        } else if constexpr (x.what == opcode::load) {
            result = source_.template load<x.point(), type, L>();
        } else if constexpr (x.what == opcode::member) {
            result = source_.template member<x.point(), x.detail(), type>();
        } else if constexpr (x.what == opcode::convert) {
            result = L::template convert<type, type_at<x.a>>(operand<x.a, L>());
        } else if constexpr (x.what == opcode::select) {
            result = L::template select<type>(operand<x.a, L>(), operand<x.b, L>(), operand<x.c, L>());
        } else {
            using operation = typename operation_with<x.what>::type;
            if constexpr (Lanes::count > 1 && operation::kind == op::family::floating && operation::cost > 8 &&
                          (Guarded || in_scalar<N>))
                result = costly<N, operation, type, L>(active, indices < x.b<0 ? 1 : 2>{});
            else if constexpr (x.b < 0)
                result = L::template compute<operation, type_at<x.a>>(operand<x.a, L>());
            else if constexpr (x.c < 0)
                result = L::template compute<operation, type_at<x.a>>(operand<x.a, L>(), operand<x.b, L>());
            else
                result = L::template compute<operation, type_at<x.a>>(operand<x.a, L>(), operand<x.b, L>(),
                                                                      operand<x.c, L>());
        }
        if constexpr (x.what == opcode::store || x.what == opcode::report)
            return;
        else if constexpr (in_scalar<N>)
            scalars_.template all<x.type>()[own] = result;
        else
            vectors_.template all<x.type>()[own] = result;
    }

    template <int N, class Op, class T, class L, int... Which>
    STENCIL_DETAIL_INLINE auto costly([[maybe_unused]] mask active, std::integer_sequence<int, Which...> /*operands*/) {
        constexpr node x = row_of<Code, N>.x;
        if constexpr (in_scalar<N>)
            return without_errno<Op>(operand<(Which == 0 ? x.a : x.b), L>()...);
        else if constexpr (std::is_same_v<Op, op::pow>)
            return L::template guarded_power<T>(argument<(Which == 0 ? x.a : x.b), Op, T>(active)...);
        else
            return L::template compute<Op, T>(argument<(Which == 0 ? x.a : x.b), Op, T>(active)...);
    }

    template <int N, class Op, class T>
    STENCIL_DETAIL_INLINE auto argument([[maybe_unused]] mask active) {
        if constexpr (Op::cost < op::transcendental_cost || row_of<Code, N>.x.varies == spread::call)
            return operand<N, Lanes>();
        else
            return harmless<Op, T, Lanes>(active, operand<N, Lanes>());
    }

    /// An index that is the same in all lanes is one number.
    template <int N>
    STENCIL_DETAIL_INLINE auto index() {
        return operand<N, std::conditional_t<row_of<Code, N>.x.varies == spread::point, Lanes, one_lane>>();
    }

    /// The index along one data dimension. `Last` is the last computed subscript among the first `Rank`.
    template <int Point, int Dimension, int Rank, int Last>
    STENCIL_DETAIL_INLINE auto subscript() {
        constexpr index_t given = row_of<Code, Point>.point.indices[Rank - 1];
        if constexpr (given != subscripts::unknown && Dimension + 1 == Rank)
            return given;
        else if constexpr (given != subscripts::unknown)
            return subscript<Point, Dimension, Rank - 1, Last>();
        else if constexpr (Dimension + 1 == Rank)
            return index<row_of<Code, Last>.x.b>();
        else
            return subscript<Point, Dimension, Rank - 1, row_of<Code, Last>.x.a>();
    }

    template <int N>
    STENCIL_DETAIL_INLINE auto level() {
        constexpr node x = row_of<Code, N>.x;
        if constexpr (x.b < 0)
            return own_level{};
        else
            return computed_level<static_cast<level_kind>(x.detail()), decltype(index<x.b>())>{index<x.b>()};
    }

    template <int N, class L, int... Dimensions>
    STENCIL_DETAIL_INLINE auto indexed(std::integer_sequence<int, Dimensions...> /*dimensions*/) {
        constexpr node x = row_of<Code, N>.x;
        if constexpr (x.what == opcode::stray)
            return source_.template stray<x.point(), L>(
                level<N>(), subscript<x.point(), Dimensions, sizeof...(Dimensions), x.a>()...);
        else
            return source_.template gather<x.point(), type_at<N>, L>(
                level<N>(), subscript<x.point(), Dimensions, sizeof...(Dimensions), x.a>()...);
    }

    Source source_;
    graph_registers<Code, Lanes> vectors_;
    graph_registers<Code, one_lane> scalars_;
    mask waiting_[std::size_t{greatest(Code::totals.lazy, 1)}];
    bool is_waiting_[std::size_t{greatest(Code::totals.lazy, 1)}];
};

}  // namespace stencil::detail
