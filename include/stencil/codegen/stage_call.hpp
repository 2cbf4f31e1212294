// Calls one stage's functor on a frame. It writes to local outputs, which go to the frame's cells afterwards.
#pragma once

#include "stencil/codegen/declared_accessor.hpp"
#include "stencil/codegen/forks.hpp"
#include "stencil/codegen/frame.hpp"
#include "stencil/ir/lowered.hpp"

namespace stencil::detail {

/// What a stage does to the slots that it writes.
template <class Lowered, int Number>
struct outputs_of {
    static constexpr stage_info info = Lowered::code.stages[Number];

    /// The k offsets at which it touches a slot; an empty range if it does not write it.
    static constexpr extent::range levels(int slot) {
        extent::range found{0, -1};
        bool written = false;
        for (const access& a : info.accesses) {
            if (a.slot != slot) continue;
            found = width(found) == 0 ? extent::range{a.at.k, a.at.k} : hull(found, {a.at.k, a.at.k});
            written = written || a.written;
        }
        return written ? found : extent::range{0, -1};
    }
    template <int Slot>
    static constexpr int lowest = levels(Slot).lower;
    template <int Slot>
    static constexpr int count = width(levels(Slot));

    /// All its points in those slots.
    static constexpr auto find_points() {
        list<access, info.accesses.size> found;
        for (const access& w : info.accesses)
            if (w.written) found.add(w);
        const int writes = found.size;
        for (const access& r : info.accesses) {
            int n = 0;
            while (n < writes && found[n].slot != r.slot) ++n;
            if (n < writes && !r.written) found.add(r);
        }
        return found;
    }
    static constexpr auto points = find_points();
};

template <class Frame, int Number, class Lowered = typename Frame::job::planned::lowered,
          class Slots = typename Lowered::stages::template at<Number>::slots,
          class Points = indices<outputs_of<Lowered, Number>::points.size>>
class stage_call;

template <class Frame, int Number, class Lowered, int... Slots, int... Points>
class stage_call<Frame, Number, Lowered, std::integer_sequence<int, Slots...>, std::integer_sequence<int, Points...>> {
    using job = typename Frame::job;
    using lanes = typename Frame::lanes;
    using functor = typename Lowered::stages::template at<Number>::functor;
    using written = outputs_of<Lowered, Number>;
    static constexpr int paths = written::info.work.paths;
    static constexpr bool every = takes_every_path(written::info.work);
    using fork_type = fork_for<lanes, (paths > 1), every>;
    using shared = context<lanes, typename job::real, fork_type>;
    using link = typename shared::link;

    /// Whether it must be kept to its own points. A functor that sees plain elements may not survive any others.
    static constexpr bool masked = Frame::body::is_boundary && (written::info.in_region || written::info.by_lane);
    static constexpr bool varies = written::info.varies();

    template <int Slot>
    using number = value<typename job::template element<Slot>, shared>;
    template <int Slot>
    static constexpr int parameter = first_parameter<Slots...>(Slot);

    /// One entry for each parameter, so that a slot that is passed twice is still one variable.
    using outputs = record<
        cell_array<number<Slots>, greatest(written::template count<Slots>* slot_facts<job, Slots>::components, 1)>...>;

    template <int Point>
    struct point_facts : slot_facts<job, written::points[Point].slot> {
        static constexpr int level = written::points[Point].at.k;
        static constexpr int component = written::points[Point].component;
        static constexpr bool assigned = written::points[Point].written;
    };

public:
    STENCIL_DETAIL_INLINE static void run(Frame& frame, offset centre) {
        span own{0, lanes::count};  // NOLINT(misc-const-correctness): changed for some stages.
        if constexpr (masked) {
            const box& runs = frame.where.runs[Number];
            // Most stages of a boundary region are for another edge, and one comparison skips them.
            const index_t first = frame.point.i + centre.i;
            if (first >= runs.i.upper || first + lanes::count <= runs.i.lower) return;
            own = lanes_in(runs, frame.point, centre, lanes::count);
            if (own.size() <= 0) return;
        } else if constexpr (varies) {
            if (!frame.where.runs[Number].k.holds(frame.point.k)) return;
        }

        outputs results;
        (fetch<Points>(frame, centre, results), ...);
        if constexpr (!shared::forks) {
            invoke(frame, centre, results, {}, indices<int{sizeof...(Slots)}>{});
        } else {
            outputs before = results;
            fork_type fork;
            if constexpr (every) {
                take_paths(frame, centre, before, results, fork, indices<paths>{});
            } else {
                do take_path<false>(frame, centre, before, results, fork);
                while (fork.next());
            }
        }
        (commit<Points>(frame, centre, results, own), ...);
    }

private:
    template <int... Paths>
    STENCIL_DETAIL_INLINE static void take_paths(Frame& frame, offset centre, outputs& before, outputs& results,
                                                 fork_type& fork, std::integer_sequence<int, Paths...> /*paths*/) {
        ((take_path<(Paths == 0)>(frame, centre, before, results, fork), fork.next()), ...);
    }

    /// The first path may write every lane, as later paths overwrite their own lanes.
    template <bool AllLanes>
    STENCIL_DETAIL_INLINE static void take_path(Frame& frame, offset centre, outputs& before, outputs& results,
                                                fork_type& fork) {
        outputs now;
        ((output<Points>(now) = {output<Points>(before).data, &fork}), ...);
        invoke(frame, centre, now, &fork, indices<int{sizeof...(Slots)}>{});
        ((output<Points>(results).data =
              AllLanes ? output<Points>(now).data
                       : lanes::template select<typename point_facts<Points>::element>(
                             fork.active, output<Points>(now).data, output<Points>(results).data)),
         ...);
    }

    template <int... Parameters>
    STENCIL_DETAIL_INLINE static void invoke(Frame& frame, offset centre, outputs& results, link fork,
                                             std::integer_sequence<int, Parameters...> /*parameters*/) {
        if constexpr (declared<functor>)
            call_functor<functor>(
                declared_accessor<functor, Parameters, shared, int{std::rank_v<typename slot_facts<job, Slots>::form>},
                                  decltype(accessor<Slots>(frame, centre, results, fork))>{
                    accessor<Slots>(frame, centre, results, fork), Slots}...);
        else
            call_functor<functor>(accessor<Slots>(frame, centre, results, fork)...);
    }

    template <int Slot>
    STENCIL_DETAIL_INLINE static auto accessor(Frame& frame, offset centre, outputs& results, link fork) {
        if constexpr (written::template count<Slot> > 0) {
            using facts = slot_facts<job, Slot>;
            constexpr int lowest = written::template lowest<Slot>;
            return cell_accessor<number<Slot>, number<Slot>, typename facts::form>{
                item<parameter<Slot>>(results).at, {{{}, {}, {lowest, lowest}}, facts::flat}, Slot, fork};
        } else {
            return frame.template reader<Slot, shared>(centre, fork);
        }
    }

    template <int Point, class Facts = point_facts<Point>>
    STENCIL_DETAIL_INLINE static auto& output(outputs& results) {
        constexpr int level = Facts::level - written::template lowest<Facts::slot>;
        return item<parameter<Facts::slot>>(results).at[level * Facts::components + Facts::component];
    }
    template <int Point, class Facts = point_facts<Point>>
    STENCIL_DETAIL_INLINE static auto& cell(Frame& frame, offset centre) {
        return frame.template cell<Frame::template port_of<Facts::slot>>(centre + offset{0, 0, Facts::level},
                                                                         Facts::component);
    }

    template <int Point, class Facts = point_facts<Point>>
    STENCIL_DETAIL_INLINE static void fetch([[maybe_unused]] Frame& frame, [[maybe_unused]] offset centre,
                                            [[maybe_unused]] outputs& results) {
        if constexpr (Facts::reduces)
            output<Point>(results).data = lanes::broadcast(Facts::entry::identity());
        else if constexpr (!Facts::plain)
            output<Point>(results).data = cell<Point>(frame, centre);
    }

    template <int Point, class Facts = point_facts<Point>>
    STENCIL_DETAIL_INLINE static void commit(Frame& frame, offset centre, outputs& results, [[maybe_unused]] span own) {
        using type = typename Facts::element;
        auto& target = cell<Point>(frame, centre);
        auto& data = output<Point>(results).data;
        if constexpr (Facts::assigned) {
            if constexpr (Facts::reduces)
                data = lanes::template compute<typename Facts::entry::operation, type>(target, data);
            if constexpr (masked) data = lanes::template select<type>(lanes::among(own), data, target);
            target = data;
        } else if constexpr (lanes::checks) {
            if (data != target && (data == data || target == target))
                lanes::report(stray_access{stray::write, Facts::slot, Facts::level, {}});
        }
    }
};

}  // namespace stencil::detail
