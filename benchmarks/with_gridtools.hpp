// The kernels in GridTools, with the caches that it offers.
#pragma once

#include <cstdlib>
#include <gridtools/sid/sid_shift_origin.hpp>
#include <gridtools/stencil/global_parameter.hpp>
#include <gridtools/storage/builder.hpp>
#include <gridtools/storage/sid.hpp>
#include <vector>

#include "contender.hpp"
#include "gridtools_diffusion.hpp"

namespace peer {

namespace gt = gridtools;
namespace gs = gridtools::stencil;

using axis = gs::axis<1, gs::axis_config::offset_limit<3>>;
using column = axis::full_interval;

struct copy {
    using out = inout_accessor<0>;
    using in = in_accessor<1>;
    using param_list = make_param_list<out, in>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(out()) = at(in());
    }
};

template <class T>
struct smooth {
    using out = inout_accessor<0>;
    using in = in_accessor<1, extent<-1, 1, -1, 1>>;
    using param_list = make_param_list<out, in>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(out()) = T(0.6) * at(in()) + T(0.1) * (at(in(1, 0)) + at(in(-1, 0)) + at(in(0, 1)) + at(in(0, -1)));
    }
};

template <class T, class Levels>
struct smooth_3d {
    using out = inout_accessor<0>;
    using in = in_accessor<1, extent<-1, 1, -1, 1, -1, 1>>;
    using param_list = make_param_list<out, in>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, Levels /*levels*/) {
        at(out()) = T(0.4) * at(in()) + T(0.1) * (at(in(1, 0, 0)) + at(in(-1, 0, 0)) + at(in(0, 1, 0)) +
                                                  at(in(0, -1, 0)) + at(in(0, 0, 1)) + at(in(0, 0, -1)));
    }
};

template <class T>
struct eliminate {
    using upper = inout_accessor<0, extent<0, 0, 0, 0, -1, 0>>;
    using rhs = inout_accessor<1, extent<0, 0, 0, 0, -1, 0>>;
    using tendency = in_accessor<2>;
    using state = in_accessor<3, extent<0, 0, 0, 0, -1, 1>>;
    using wind = in_accessor<4, extent<0, 1, 0, 0, 0, 1>>;
    using start = in_accessor<5>;
    using slow = in_accessor<6>;
    using rate = in_accessor<7>;
    using param_list = make_param_list<upper, rhs, tendency, state, wind, start, slow, rate>;

    template <bool Below, bool Above, class Eval>
    GT_FUNCTION static void level(Eval& at) {
        T diagonal = at(rate());
        T d = at(rate()) * at(start()) + at(slow()) + at(tendency());
        if constexpr (Below) {
            const T a = T(-0.125) * (at(wind(1, 0, 0)) + at(wind()));
            diagonal -= a + a * at(upper(0, 0, -1));
            d -= a * (at(state(0, 0, -1)) - at(state()) + at(rhs(0, 0, -1)));
        }
        if constexpr (Above) {
            const T c = T(0.125) * (at(wind(1, 0, 1)) + at(wind(0, 0, 1)));
            const T inverse = 1 / (diagonal - c);
            at(upper()) = c * inverse;
            at(rhs()) = (d - c * (at(state(0, 0, 1)) - at(state()))) * inverse;
        } else {
            at(rhs()) = d / diagonal;
        }
    }

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, column::first_level /*levels*/) {
        level<false, true>(at);
    }
    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, column::modify<1, -1> /*levels*/) {
        level<true, true>(at);
    }
    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, column::last_level /*levels*/) {
        level<true, false>(at);
    }
};

struct substitute {
    using tendency = inout_accessor<0>;
    using x = inout_accessor<1, extent<0, 0, 0, 0, 0, 1>>;
    using upper = in_accessor<2>;
    using rhs = in_accessor<3>;
    using start = in_accessor<4>;
    using rate = in_accessor<5>;
    using param_list = make_param_list<tendency, x, upper, rhs, start, rate>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, column::modify<0, -1> /*levels*/) {
        at(x()) = at(rhs()) - at(upper()) * at(x(0, 0, 1));
        at(tendency()) = at(rate()) * (at(x()) - at(start()));
    }
    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at, column::last_level /*levels*/) {
        at(x()) = at(rhs());
        at(tendency()) = at(rate()) * (at(x()) - at(start()));
    }
};

template <class T>
constexpr auto advection = [](auto tendency, auto state, auto wind, auto start, auto slow, auto rate) {
    GT_DECLARE_TMP(T, upper, rhs, x);
    return gs::multi_pass(gs::execute_forward()
                              .k_cached(gs::cache_io_policy::flush(), upper, rhs)
                              .k_cached(gs::cache_io_policy::fill(), state)
                              .stage(eliminate<T>(), upper, rhs, tendency, state, wind, start, slow, rate),
                          gs::execute_backward().k_cached(x).stage(substitute(), tendency, x, upper, rhs, start, rate));
};

template <class T>
constexpr auto biharmonic = [](auto out, auto in) {
    GT_DECLARE_TMP(T, lap);
    return execute_parallel().ij_cached(lap).stage(laplacian(), lap, in).stage(laplacian(), out, lap);
};

/// GridTools does not widen a stage in k, so this runs on one more level at each end, which the second stage omits.
template <class T>
constexpr auto chain_3d = [](auto out, auto in) {
    GT_DECLARE_TMP(T, once);
    return gs::multi_pass(execute_parallel().stage(smooth_3d<T, column>(), once, in),
                          execute_parallel().stage(smooth_3d<T, column::modify<1, -1>>(), out, once));
};

template <class T>
constexpr auto deep_chain = [](auto out, auto in) {
    GT_DECLARE_TMP(T, t1, t2, t3, t4, t5, t6, t7);
    const smooth<T> f;
    return execute_parallel()
        .ij_cached(t1, t2, t3, t4, t5, t6, t7)
        .stage(f, t1, in)
        .stage(f, t2, t1)
        .stage(f, t3, t2)
        .stage(f, t4, t3)
        .stage(f, t5, t4)
        .stage(f, t6, t5)
        .stage(f, t7, t6)
        .stage(f, out, t7);
};

/// A set of kernels, with a bit for each.
constexpr unsigned only(bench::kernel which) { return 1U << static_cast<int>(which); }
template <class... Kernels>
constexpr unsigned all_but(Kernels... lacking) {
    return (only(bench::kernel::edges) - 1) & ~(0U | ... | only(lacking));
}

/// It compiles just the `Kernels`.
template <class T, class Backend, class Storage, unsigned Kernels = all_but()>
class with_gridtools : public bench::contender {
    template <bench::kernel Which>
    static constexpr bool has = (Kernels & only(Which)) != 0;

    static auto make_field(bench::grid size) {
        using bench::halo, bench::halo_k;
        return gt::storage::builder<Storage>.template type<T>().dimensions(size.ni + 2 * halo, size.nj + 2 * halo, size.nk + 2 * halo_k).halos(halo, halo, halo_k)();
    }

public:
    explicit with_gridtools(bench::grid size) : size_(size) {
        for (unsigned n = 0; n < bench::field_count; ++n) fields_.push_back(make_field(size));
    }

    void run(bench::kernel which) override {
        using bench::kernel;
        [[maybe_unused]] const auto one_stage = [](auto functor) {
            return [](auto out, auto in) { return execute_parallel().stage(decltype(functor)(), out, in); };
        };
        if (!offers(which)) std::abort();
        if constexpr (has<kernel::copy>)
            if (which == kernel::copy) launch(one_stage(copy()), 0, field(bench::out), field(bench::u));
        if constexpr (has<kernel::laplacian>)
            if (which == kernel::laplacian) launch(one_stage(laplacian()), 0, field(bench::out), field(bench::u));
        if constexpr (has<kernel::diffusion>)
            if (which == kernel::diffusion)
                launch(diffusion<T, false>, 0, field(bench::out), field(bench::u), field(bench::c));
        if constexpr (has<kernel::diffusion_if>)
            if (which == kernel::diffusion_if)
                launch(diffusion<T, true>, 0, field(bench::out), field(bench::u), field(bench::c));
        if constexpr (has<kernel::biharmonic>)
            if (which == kernel::biharmonic) launch(biharmonic<T>, 0, field(bench::out), field(bench::u));
        if constexpr (has<kernel::chain_3d>)
            if (which == kernel::chain_3d) launch(chain_3d<T>, 1, field(bench::out, 1), field(bench::u, 1));
        if constexpr (has<kernel::deep_chain>)
            if (which == kernel::deep_chain) launch(deep_chain<T>, 0, field(bench::out), field(bench::u));
        if constexpr (has<kernel::advection>)
            if (which == kernel::advection)
                launch(advection<T>, 0, field(bench::out), field(bench::u), field(bench::w), field(bench::c),
                       field(bench::q), gs::global_parameter(T{bench::rate}));
    }

    bool offers(bench::kernel which) const override { return (Kernels & only(which)) != 0; }

    void reset(bench::field_name name) override {
        const auto view = fields_[name]->host_view();
        bench::for_all_points(size_, [&](int i, int j, int k) {
            view(i + bench::halo, j + bench::halo, k + bench::halo_k) =
                static_cast<T>(bench::initial_value(name, i, j, k));
        });
    }

    double result(int i, int j, int k) override {
        const auto& store = fields_[bench::out];
        return static_cast<double>(
            store->get_const_host_ptr()[store->info().index(i + bench::halo, j + bench::halo, k + bench::halo_k)]);
    }

private:
    /// A field whose first level is `extra` below the interior.
    auto field(bench::field_name name, int extra = 0) {
        return gt::sid::shift_sid_origin(fields_[name],
                                         gt::hymap::keys<gs::dim::k>::make_values(bench::halo_k - extra));
    }

    template <class Spec, class... Fields>
    void launch(Spec spec, int extra, Fields... fields) {
        const auto along = [](int length) {
            constexpr gt::uint_t halo = bench::halo;
            const auto n = static_cast<gt::uint_t>(length);
            return gt::halo_descriptor(halo, halo, halo, halo + n - 1, n + 2 * halo);
        };
        gs::run(spec, Backend(), gs::make_grid(along(size_.ni), along(size_.nj), axis(size_.nk + 2 * extra)),
                fields...);
    }

    bench::grid size_;
    std::vector<decltype(make_field({}))> fields_;
};

}  // namespace peer
