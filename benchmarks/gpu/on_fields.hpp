// Makes a workload of a program that takes any back end.
#pragma once

#include <cmath>
#include <memory>
#include <stencil/backend/cuda.hpp>

#include "programs/program.hpp"
#include "workload.hpp"

namespace bench {

namespace st = stencil;

inline st::shape shape_of(grid size) { return {size.ni, size.nj, size.nk}; }

/// One array for each scale.
template <class T>
std::vector<st::field<T>> noise(grid size, st::halo width, std::initializer_list<double> scales) {
    std::vector<st::field<T>> all;
    for (const double scale : scales)
        all.push_back(programs::noise<T>(shape_of(size), width, static_cast<unsigned>(all.size()), scale));
    return all;
}

template <class View>
void check_equal(const View& right, const View& found) {
    const double tolerance = sizeof(right(0)) == 8 ? 1e-11 : 1e-4;
    st::detail::for_each_in(st::detail::box_of(right.size()), [&](st::position at) {
        const double a = right(at.i, at.j, at.k), b = found(at.i, at.j, at.k);
        if (!(std::abs(a - b) <= tolerance * (1 + std::abs(a))))
            st::detail::fail("the result at (%td, %td, %td) is %g, but the reference has %g.", at.i, at.j, at.k, b, a);
    });
}

/// `program(backend, fields)` does the steps. The first field has the size of the domain.
template <class T, class Program>
workload on_fields(const st::backend::cuda& backend, std::vector<st::field<T>> start, int transfers, Program program,
                   int steps = 1) {
    using fields = std::vector<st::field<T>>;
    const st::shape size = start[0].size();
    const auto on_device = std::make_shared<fields>();
    for (const st::field<T>& each : start) on_device->push_back(each.copied_to(backend.place.affine_data_place()));
    const auto run = [&backend, on_device, program] { program(backend, *on_device); };
    const auto check = [on_device, program](const std::function<void()>& run_once) {
        fields right;
        for (const st::field<T>& each : *on_device) right.push_back(each.copied_to(st::data_place::host()));
        program(st::backend::reference{}, right);
        run_once();
        for (std::size_t n = 0; n < right.size(); ++n)
            check_equal(right[n].view(), (*on_device)[n].copied_to(st::data_place::host()).view());
    };
    return {static_cast<double>(size.i * size.j * size.k * steps), static_cast<double>(transfers) * sizeof(T), steps,
            run, check};
}

}  // namespace bench
