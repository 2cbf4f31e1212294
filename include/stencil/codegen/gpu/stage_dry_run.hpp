// The dry run that suits a stage, and the sample data for one that declares its accessors.
#pragma once

#include "stencil/codegen/evaluator.hpp"
#include "stencil/codegen/gpu/dry_run.hpp"
#include "stencil/codegen/one_lane.hpp"

namespace stencil::detail {

/// Stands in for any accessor within a `declared_accessor`. Nearby points have different values.
template <class Value>
struct sample_reader {
    static constexpr int count = 4;
    Value cells[count];
    typename Value::type before[count]{};

    struct accessor {
        Value* cells;

        template <class K>
        STENCIL_FN Value& operator()(int i, int j, const K& k) const {
            return cells[(i + 2 * j + 3 * constant_part(k)) & (count - 1)];
        }
        STENCIL_FN accessor operator[](index_t /*component*/) const { return *this; }
    };

    STENCIL_FN sample_reader(sample_data data, int parameter) {
        for (int n = 0; n < count; ++n)
            cells[n].data = before[n] = data.value<typename Value::type>(count * parameter + n);
    }
    STENCIL_FN accessor access() { return {cells}; }
    STENCIL_FN double change() const {
        double all = 0;
        for (int n = 0; n < count; ++n) all += sample_data::change(before[n], cells[n].data);
        return all;
    }
};

template <class Context, class Struct, class Precision>
struct sample_struct {
    Struct whole = defaults_of<Struct>();

    STENCIL_FN sample_struct(sample_data /*data*/, int /*parameter*/) {}
    STENCIL_FN member_reader<Context, Struct, Precision> access() const { return {&whole, {}}; }
    STENCIL_FN static double change() { return 0; }
};

template <class Context, class Entry, bool Written>
struct sample_for {
    using number = value<element_of<Entry>, Context>;
    using type = sample_reader<std::conditional_t<Written, number, promoted<number>>>;
    static constexpr bool exists = true;
};
template <class Context, class Struct, class Precision, bool Written>
struct sample_for<Context, members<Struct, Precision>, Written> {
    using type = sample_struct<Context, Struct, Precision>;
    static constexpr bool exists = has_constant_defaults<Struct>;
};

/// Calls a stage that declares its accessors, with the types that it has in a job.
template <class Job, int Number, class Stage = typename Job::planned::lowered::stages::template at<Number>,
          class Slots = typename Stage::slots, class Parameters = indices<int{Slots::size()}>>
struct declared_sampler;

template <class Job, int Number, class Stage, int... Slots, int... Parameters>
struct declared_sampler<Job, Number, Stage, std::integer_sequence<int, Slots...>,
                        std::integer_sequence<int, Parameters...>> {
    using code = typename Stage::functor;
    using shared = context<one_lane, typename Job::real, no_fork>;
    template <int Slot>
    using source = sample_for<shared, typename Job::template entry<Slot>,
                              (outputs_of<typename Job::planned::lowered, Number>::template count<Slot> > 0)>;

    STENCIL_FN static double run([[maybe_unused]] sample_data data) {
        if constexpr ((source<Slots>::exists && ...))
            return run_on(typename source<Slots>::type(data, Parameters)...);
        else
            return sample_data::not_run;
    }

private:
    template <class... Samples>
    STENCIL_FN static double run_on(Samples... samples) {
        call_functor<code>(
            declared_accessor<code, Parameters, shared, int{std::rank_v<typename slot_facts<Job, Slots>::form>},
                              decltype(samples.access())>{samples.access(), Slots}...);
        return (samples.change() + ...);
    }
};

/// For a stage that no kernel calls.
struct no_dry_run {
    using code = void;
    STENCIL_FN static double run(int /*seed*/) { return 0; }
    static bool takes(int /*seed*/) { return false; }
    static bool accepts(int /*seed*/, double /*found*/, bool /*drops_paths*/) { return true; }
};

template <class Job, int Number, class Stage = typename Job::planned::lowered::stages::template at<Number>>
using dry_run_of_stage = std::conditional_t<
    Job::planned::value.stages[Number].kind == role::dead, no_dry_run,
    std::conditional_t<declared<typename Stage::functor>, sampled_dry_run<declared_sampler<Job, Number>>,
                       traced_dry_run<typename Stage::functor, indices<int{Stage::slots::size()}>>>>;

}  // namespace stencil::detail
