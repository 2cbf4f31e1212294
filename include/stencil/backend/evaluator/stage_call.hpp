// Calls one stage's functor on a frame. It writes to local outputs, which go to the frame's cells afterwards.
#pragma once

#include "stencil/backend/evaluator/forks.hpp"
#include "stencil/backend/evaluator/frame.hpp"

namespace stencil::detail {

/// What a stage does to the slots that it writes.
template <class Stage>
struct outputs_of {
    static constexpr stage_info info = Stage::info();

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

template <class Frame, int Number, class Stage = typename Frame::job::planned::lowered::stages::template at<Number>,
          class Slots = typename Stage::slots, class Points = indices<outputs_of<Stage>::points.size>>
class stage_call;

template <class Frame, int Number, class Stage, int... Slots, int... Points>
class stage_call<Frame, Number, Stage, std::integer_sequence<int, Slots...>, std::integer_sequence<int, Points...>> {
    using job = typename Frame::job;
    using lanes = typename Frame::lanes;
    using written = outputs_of<Stage>;
    static constexpr int paths = written::info.work.paths;
    static constexpr bool every = takes_every_path(written::info.work);
    using fork_type = fork_for<lanes, (paths > 1), every>;
    using shared = context<lanes, typename job::real, fork_type>;
    using link = typename shared::link;

    template <int Slot>
    using number = value<typename job::template element<Slot>, shared>;
    template <int Slot>
    static constexpr int parameter = first_parameter<Slots...>(Slot);

    /// One entry for each parameter, so that a slot that is passed twice is still one variable.
    using outputs = record<cell_array<number<Slots>, greatest(written::template count<Slots>, 1)>...>;

public:
    STENCIL_DETAIL_INLINE static void run(Frame& frame, offset centre) {
        outputs before;
        (fetch<Points>(frame, centre, before), ...);
        if constexpr (!shared::forks) {
            invoke(frame, centre, before, {});
            (commit<Points>(frame, centre, before), ...);
        } else if constexpr (every) {
            take_paths(frame, centre, before, indices<paths>{});
        } else {
            fork_type fork;
            do take_path<false>(frame, centre, before, fork);
            while (fork.next());
        }
    }

private:
    template <int... Paths>
    STENCIL_DETAIL_INLINE static void take_paths(Frame& frame, offset centre, outputs& before,
                                                 std::integer_sequence<int, Paths...> /*paths*/) {
        fork_type fork;
        ((take_path < Paths == 0 > (frame, centre, before, fork), fork.next()), ...);
    }

    /// The first of all paths may set every lane, as the others then replace theirs.
    template <bool AllLanes>
    STENCIL_DETAIL_INLINE static void take_path(Frame& frame, offset centre, outputs& before, fork_type& fork) {
        outputs now;
        ((output<Points>(now) = {output<Points>(before).data, &fork}), ...);
        invoke(frame, centre, now, &fork);
        if constexpr (!AllLanes) (blend<Points>(frame, centre, now, fork), ...);
        (commit<Points>(frame, centre, now), ...);
    }

    STENCIL_DETAIL_INLINE static void invoke(Frame& frame, offset centre, outputs& results, link fork) {
        call_functor<typename Stage::functor>(accessor<Slots>(frame, centre, results, fork)...);
    }

    template <int Slot>
    STENCIL_DETAIL_INLINE static auto accessor(Frame& frame, offset centre, outputs& results, link fork) {
        if constexpr (written::template count<Slot> > 0)
            return output_accessor<number<Slot>, written::template lowest<Slot>>{item<parameter<Slot>>(results).at};
        else if constexpr (Frame::template port_of<Slot> < 0)  // The functor never uses it.
            return number_reader<number<Slot>>{0, fork};
        else
            return frame.template reader<Frame::template port_of<Slot>, shared>(centre, fork);
    }

    template <int Point>
    static constexpr int slot_of = written::points[Point].slot;
    template <int Point>
    static constexpr int level_of = written::points[Point].at.k;

    template <int Point>
    STENCIL_DETAIL_INLINE static auto& output(outputs& results) {
        return item<parameter<slot_of<Point>>>(results).at[level_of<Point> - written::template lowest<slot_of<Point>>];
    }
    template <int Point>
    STENCIL_DETAIL_INLINE static auto& cell(Frame& frame, offset centre) {
        return frame.template cell<Frame::template port_of<slot_of<Point>>>(centre + offset{0, 0, level_of<Point>});
    }

    template <int Point>
    STENCIL_DETAIL_INLINE static void fetch(Frame& frame, offset centre, outputs& results) {
        constexpr bool recomputed = job::planned::value.stages[Number].kind == role::inlined;
        if constexpr (recomputed)
            cell<Point>(frame, centre) = output<Point>(results).data;
        else
            output<Point>(results).data = cell<Point>(frame, centre);
    }
    template <int Point>
    STENCIL_DETAIL_INLINE static void blend(Frame& frame, offset centre, outputs& results, const fork_type& fork) {
        using type = typename job::template element<slot_of<Point>>;
        auto& data = output<Point>(results).data;
        data = lanes::template select<type>(fork.active, data, cell<Point>(frame, centre));
    }
    template <int Point>
    STENCIL_DETAIL_INLINE static void commit(Frame& frame, offset centre, outputs& results) {
        cell<Point>(frame, centre) = output<Point>(results).data;
    }
};

}  // namespace stencil::detail
