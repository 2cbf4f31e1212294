// Finds what a functor reads and writes by calling it, at compile time, down every one of its paths.
#pragma once

#include <type_traits>

#include "stencil/ir/access.hpp"
#include "stencil/ir/recorded.hpp"
#include "stencil/language/accessor.hpp"

namespace stencil::detail {

inline constexpr int max_paths = 4096;

template <int Capacity>
struct trace {
    list<access, Capacity> accesses{};
    workload work{};
    trace_state state = trace_state::unfinished;
    recorder position{};
};

/// Compilers evaluate operands in different orders, and nvcc has one compiler trace for the host and another for the
/// device. So the order of first touch must not outlive the trace.
template <int Capacity>
constexpr trace<Capacity> in_canonical_order(trace<Capacity> found) {
    // Shell's sort takes few steps of constant evaluation, even for the longest trace.
    for (const int gap : {121, 40, 13, 4, 1})
        for (int n = gap; n < found.accesses.size; ++n) {
            const access next = found.accesses[n];
            int to = n;
            for (; to >= gap && comes_before(next, found.accesses[to - gap]); to -= gap)
                found.accesses[to] = found.accesses[to - gap];
            found.accesses[to] = next;
        }
    return found;
}

/// The points that a functor has touched, found by hashing. They never move, as accessors give references to them.
class point_table {
public:
    struct point {
        access seen{};
        usage now{};
        recorded value{};
        int next = -1;
    };

    constexpr point_table(point* storage, int capacity, recorder& owner)
        : points_(storage), capacity_(capacity), owner_(&owner) {}

    /// Past the capacity, every new point is the spare one at the end.
    STENCIL_FN point& find(int parameter, int i, int j, int k, bool any_level, const subscripts& indices) {
        int& head = heads_[static_cast<unsigned>(parameter * 23 + i + 7 * j + 19 * k) % buckets];
        for (int n = head - 1; n >= 0; n = points_[n].next) {
            const access& seen = points_[n].seen;
            if (seen.slot == parameter && seen.at.i == i && seen.at.j == j && seen.at.k == k &&
                seen.any_level == any_level && seen.indices.bits == indices.bits && seen.indices.rank == indices.rank)
                return points_[n];
        }
        point& added = points_[least(size_, capacity_)];
        added.value.stand_for(added.now, *owner_);
        if (size_++ >= capacity_) return added;
        added.seen = {.slot = parameter, .at = {i, j, k}, .any_level = any_level, .indices = indices};
        added.next = head - 1;
        head = size_;
        return added;
    }
    constexpr int size() const { return size_; }

private:
    static constexpr unsigned buckets = 61;

    point* points_;
    int capacity_;
    recorder* owner_;
    int size_ = 0;
    int heads_[buckets]{};
};

// The compiler quotes this name when a functor takes the accessor for a value.
struct accessor_that_needs_round_brackets;
using recording_accessor = accessor_that_needs_round_brackets;

struct accessor_that_needs_round_brackets {
    // Const, so that `out = in` does not compile either.
    point_table* const points;
    const int parameter;
    const subscripts indices{};

    template <class T>
    using variable = recorded;

    STENCIL_FN value_that_needs_auto_and_stencil_math& operator()(int i = 0, int j = 0, int k = 0) const {
        return points->find(parameter, i, j, k, false, indices).value;
    }
    template <number K>
    STENCIL_FN recorded& operator()(int i, int j, const K& k) const {
        return at_any_level(i, j, k);
    }
    template <class Index>
    STENCIL_FN recorded& operator()(int i, int j, const absolute_level<Index>& k) const {
        if constexpr (plain<Index>)
            if (k.index < 0) a_level_from_the_end_is_written_as_stencil_end_minus_n();
        return at_any_level(i, j, k.index);
    }
    template <class I, class J = int, class K = int>
        requires(number<I> || number<J>)
    STENCIL_FN auto operator()(const I& /*i*/, const J& /*j*/ = {}, const K& /*k*/ = {}) const {
        refuse::run_time_horizontal_offset<I>();
    }
    template <class Struct, class Member>
    STENCIL_FN recorded& operator()(Member Struct::* /*member*/) const {
        return (*this)();
    }

    template <operand Index>
    STENCIL_FN recording_accessor operator[](const Index& index) const {
        if constexpr (number<Index>)
            return use(index), recording_accessor{points, parameter, indices.then(subscripts::unknown)};
        else
            return {points, parameter, indices.then(static_cast<index_t>(index))};
    }

    template <class Value>
    STENCIL_FN auto operator=(const Value& /*value*/) const {  // NOLINT(misc-unconventional-assign-operator)
        refuse::accessor_assigned<Value>();
    }

    // Not constexpr, so that reaching it stops the compilation with its name.
    STENCIL_DETAIL_INLINE static void a_level_from_the_end_is_written_as_stencil_end_minus_n() {}

    /// An index that is data costs a load for each lane.
    template <class Index>
    STENCIL_FN static void use([[maybe_unused]] const Index& index) {
        if constexpr (number<Index>) perform(op::operation<op::family::arithmetic, 12>{}, index);
    }

    template <class Index>
    STENCIL_FN recorded& at_any_level(int i, int j, const Index& k) const {
        use(k);
        return points->find(parameter, i, j, 0, true, indices).value;
    }
};

/// `Parameters` gives, for each parameter, the first one that stands for the same argument.
template <class Functor, int... Parameters>
struct tracer {
    /// Follows further paths, until `budget` operations are spent.
    template <int Capacity>
    static constexpr trace<Capacity> advance(trace<Capacity> result, int budget) {
        point_table::point storage[Capacity + 1]{};
        point_table points(storage, Capacity, result.position);
        for (const access& a : result.accesses)
            points.find(a.slot, a.at.i, a.at.j, a.at.k, a.any_level, a.indices).seen = a;

        while (budget > 0 && result.state == trace_state::unfinished) {
            call_functor<Functor>(recording_accessor{&points, Parameters}...);
            for (int n = 0; n < least(points.size(), Capacity); ++n) {
                access& seen = storage[n].seen;
                seen.read = seen.read || storage[n].now.read;
                seen.written = seen.written || storage[n].now.assigned;
                seen.certain = storage[n].now.assigned && (seen.certain || result.work.paths == 0);
                storage[n].now = {};
            }
            const recorder& path = result.position;
            result.work = {result.work.paths + 1, greatest(result.work.operations, path.operations),
                           greatest(result.work.cost, path.cost), path.widest_cast};
            budget -= path.operations + path.depth + points.size() + 1;

            if (points.size() > Capacity)
                result.state = trace_state::too_many_accesses;
            else if (path.depth > recorder::max_depth || result.work.paths > max_paths)
                result.state = trace_state::too_many_paths;
            else if (!result.position.next_path())
                result.state = trace_state::complete;
        }

        result.accesses.size = 0;
        for (int n = 0; n < least(points.size(), Capacity); ++n) result.accesses.add(storage[n].seen);
        return result;
    }

    // Compilers limit the steps of one constant expression, so a long trace is a chain of them.
    static constexpr int budget_per_link = 6000;
    static constexpr int max_links = 200;

    template <int Capacity, int Link>
    struct link;

    // Not a member of `link`, whose name nvcc would hand to clang without its arguments.
    template <int Capacity, int Link>
    static constexpr trace<Capacity> before_link() {
        if constexpr (Link == 0)
            return {};
        else
            return link<Capacity, Link - 1>::value;
    }

    template <int Capacity, int Link>
    struct link {
        static constexpr trace<Capacity> value = advance(before_link<Capacity, Link>(), budget_per_link);
    };

    template <int Capacity = 32, int Link = 0>
    static constexpr auto finish() {
        constexpr trace_state state = link<Capacity, Link>::value.state;
        if constexpr (state == trace_state::too_many_accesses && Capacity < max_accesses)
            return finish<least(8 * Capacity, max_accesses), 0>();
        else if constexpr (state == trace_state::unfinished && Link < max_links)
            return finish<Capacity, Link + 1>();
        else
            return in_canonical_order(link<Capacity, Link>::value);
    }

    static constexpr bool callable =
        std::is_invocable_v<Functor, std::enable_if_t<Parameters >= 0, recording_accessor>&...>;

    static constexpr bool try_one_path() { return advance(trace<1>{}, 1).work.paths == 1; }
};

// Not a member, in which nvcc 12.4 finds no such expression constant.
template <class Tracer>
concept runs_at_compile_time = requires { typename std::bool_constant<Tracer::try_one_path()>; };

}  // namespace stencil::detail
