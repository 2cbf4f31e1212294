// The dry run of a stage whose functor a kernel calls, and its sample data. A stage with a graph needs none.
#pragma once

#include "stencil/codegen/evaluator.hpp"
#include "stencil/codegen/gpu/dry_run.hpp"

namespace stencil::detail {

/// For an accessor that is declared. Nearby points have different values.
template <class Accessor>
struct element_sample {
    using layout = typename Accessor::layout;
    using type = std::remove_cvref_t<decltype(*layout::centre)>;
    static constexpr extent reach =
        hull(reach_of(Accessor::declared),
             {{}, {}, {Accessor::declared.any_level ? -2 : 0, Accessor::declared.any_level ? 2 : 0}});
    static constexpr int before_centre = -reach.i.lower - 2 * reach.j.lower - 3 * reach.k.lower;
    static constexpr int count = before_centre + 1 + reach.i.upper + 2 * reach.j.upper + 3 * reach.k.upper;
    static constexpr bool exists = true;

    type cells[std::size_t{count}]{}, before[std::size_t{count}]{}, spare{};
    int fault = 0;

    STENCIL_FN element_sample(sample_data data, int parameter) {
        for (int n = 0; n < count; ++n) cells[n] = before[n] = data.value<type>(4 * parameter + n % 4);
    }
    STENCIL_FN Accessor access() {
        return Accessor(layout{cells + before_centre, {1, 2, 3}, {}, 2, {-2, 3}, 0, 1, 0, 0, &fault, &spare});
    }
    STENCIL_FN double change() const {
        double all = 0;
        for (int n = 0; n < count; ++n) all += sample_data::change(before[n], cells[n]);
        return all;
    }
};

template <class Struct, template <class> class Member, class Real>
struct element_sample<struct_accessor<Struct, Member, Real>> {
    static constexpr bool exists = has_constant_defaults<Struct>;

    Struct whole = defaults_of<Struct>();

    STENCIL_FN element_sample(sample_data /*data*/, int /*parameter*/) {}
    STENCIL_FN struct_accessor<Struct, Member, Real> access() const { return {&whole}; }
    STENCIL_FN static double change() { return 0; }
};

/// Likewise for a traced functor, whose accessors give values.
template <class Context, class Entry, bool Written>
struct value_sample {
    using number_type = value_for<Context, Entry, Written>;
    static constexpr int count = 4;
    static constexpr bool exists = true;

    number_type cells[count];
    typename number_type::type before[count]{};

    struct accessor {
        number_type* cells;
        template <class T>
        using variable = typename number_type::template variable<T>;

        template <class K = int>
        STENCIL_FN std::conditional_t<Written, number_type&, const number_type&> operator()(
            int i = 0, int j = 0, [[maybe_unused]] const K& k = {}) const {
            if constexpr (plain<K>) i += 3 * static_cast<int>(k);
            return cells[(i + 2 * j) & (count - 1)];
        }
        template <class Owner, class Member>
        STENCIL_FN auto operator()(Member Owner::* /*member*/) const {
            return value<typename member_entry<Entry, Owner, Member>::type, Context>(cells[0]);
        }
        template <class Index>
        STENCIL_FN accessor operator[](const Index& /*component*/) const {
            return *this;
        }
    };

    STENCIL_FN value_sample(sample_data data, int parameter) {
        for (int n = 0; n < count; ++n)
            cells[n].data = before[n] = data.value<typename number_type::type>(count * parameter + n);
    }
    STENCIL_FN accessor access() { return {cells}; }
    STENCIL_FN double change() const {
        double all = 0;
        for (int n = 0; n < count; ++n) all += sample_data::change(before[n], cells[n].data);
        return all;
    }
};

/// Calls a stage with the types that it has in a job.
template <class Job, int Number, class Stage = typename Job::template stage<Number>,
          class Slots = typename Stage::stage::slots, class Parameters = indices<int{Slots::size()}>>
struct stage_sampler;

template <class Job, int Number, class Stage, int... Slots, int... Parameters>
struct stage_sampler<Job, Number, Stage, std::integer_sequence<int, Slots...>,
                     std::integer_sequence<int, Parameters...>> {
    using code = typename Stage::functor;

    template <int Parameter, int Slot>
    struct source {
        using type = value_sample<context<one_lane, typename Job::real, false, false, false, false>,
                                  typename Job::template entry<Slot>, Stage::template is_written<Slot>>;
    };
    template <int Parameter, int Slot>
        requires(Slot >= 0 && declared<code>)
    struct source<Parameter, Slot> {
        using type = element_sample<typename declared_accessor<Job, code, Parameter, Slot>::type>;
    };

    STENCIL_FN static double run([[maybe_unused]] sample_data data) {
        if constexpr (!Stage::has_graph())
            if constexpr ((source<Parameters, Slots>::type::exists && ...))
                return run_on(typename source<Parameters, Slots>::type(data, Parameters)...);
        return sample_data::not_run;
    }

private:
    template <class... Samples>
    STENCIL_FN static double run_on(Samples... samples) {
        call_functor<code>(samples.access()...);
        return (samples.change() + ...);
    }
};

struct no_dry_run {
    using code = void;
    STENCIL_FN static double run(int /*seed*/) { return 0; }
    static bool takes(int /*seed*/) { return false; }
    static bool accepts(int /*seed*/, double /*found*/, bool /*drops_paths*/) { return true; }
};

template <class Job, int Number>
using dry_run_of_stage = std::conditional_t<Job::planned::value.stages[Number].kind == role::dead, no_dry_run,
                                            sampled_dry_run<stage_sampler<Job, Number>>>;

}  // namespace stencil::detail
