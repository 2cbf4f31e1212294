// The seismic example's step on a GPU.
#include <cmath>
#include <memory>
#include <stencil/backend/cuda.hpp>

#include "contenders.hpp"
#include "seismic.hpp"

namespace {

namespace st = stencil;

template <class T>
class waves {
public:
    waves(bench::grid size, st::data_place place)
        : next_({size.ni, size.nj, size.nk}, {4, 4, 4}, place),
          now_(noise(size, bench::u).copied_to(place)),
          before_(noise(size, bench::w).copied_to(place)),
          medium_(noise(size, bench::c).copied_to(place)),
          sponge_i_({size.ni}, {}, place),
          sponge_j_({size.nj}, {}, place),
          sponge_k_({size.nk}, {}, place) {
        sponge_i_.fill(T{1} / 10);
        sponge_j_.fill(T{1} / 20);
        sponge_k_.fill(T{1} / 30);
    }

    /// The levels do not rotate, so the values stay finite however often it runs.
    void step(const auto& backend) {
        st::run(backend, seismic::time_step, seismic::next = next_, seismic::now = now_, seismic::before = before_,
                seismic::m = medium_, seismic::sponge_i = sponge_i_, seismic::sponge_j = sponge_j_,
                seismic::sponge_k = sponge_k_);
    }

    st::field<T> result() const { return next_.copied_to(st::data_place::host()); }

private:
    static st::field<T> noise(bench::grid size, bench::field_name name) {
        st::field<T> values({size.ni, size.nj, size.nk}, {4, 4, 4});
#pragma omp parallel for
        for (int k = 0; k < size.nk; ++k)
            for (int j = 0; j < size.nj; ++j)
                for (int i = 0; i < size.ni; ++i) values(i, j, k) = static_cast<T>(bench::initial_value(name, i, j, k));
        return values;
    }

    st::field<T> next_, now_, before_, medium_;
    st::field<T, st::axes::i> sponge_i_;
    st::field<T, st::axes::j> sponge_j_;
    st::field<T, st::axes::k> sponge_k_;
};

template <class T>
void check_against_reference(const st::backend::cuda& backend) {
    constexpr bench::grid size{70, 18, 40};
    waves<T> on_host(size, st::data_place::host()), on_device(size, backend.place.affine_data_place());
    on_host.step(st::backend::reference{});
    on_device.step(backend);
    const st::field<T> right = on_host.result(), found = on_device.result();
    for (int k = 0; k < size.nk; ++k)
        for (int j = 0; j < size.nj; ++j)
            for (int i = 0; i < size.ni; ++i)
                if (!(std::abs(found(i, j, k) - right(i, j, k)) <= (sizeof(T) == 8 ? 1e-11 : 1e-3)))
                    st::detail::fail("the results of acoustic differ at (%d, %d, %d).", i, j, k);
}

}  // namespace

template <class T>
std::function<void()> bench::make_acoustic_step(grid size, const stencil::backend::cuda& backend) {
    check_against_reference<T>(backend);
    return
        [all = std::make_shared<waves<T>>(size, backend.place.affine_data_place()), &backend] { all->step(backend); };
}

template std::function<void()> bench::make_acoustic_step<double>(grid, const stencil::backend::cuda&);
template std::function<void()> bench::make_acoustic_step<float>(grid, const stencil::backend::cuda&);
