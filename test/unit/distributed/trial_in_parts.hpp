// The computations of a test program, for a comparison of runs in parts with the run on one place.
#pragma once

#include <stencil/distributed.hpp>
#include <variant>
#include <vector>

#include "support/bind_all.hpp"

namespace trial {

namespace st = stencil;

/// A distributed field of the type that a role asks for.
class parted_array {
public:
    /// Every rank has the whole array.
    parted_array(const st::composite_place& place, const test::role& role, const st::halo& width,
                 const test::array& whole);
    void gather(const test::array& whole) const;

    template <test::role Role>
    auto& as() {
        using element = std::conditional_t<Role.components == 0, double, double[std::max(Role.components, 1)]>;
        return std::get<st::distributed_field<element, Role.along>>(field_);
    }

private:
    template <st::axes... Axes>
    using any_field = std::variant<st::distributed_field<double, Axes>..., st::distributed_field<double[2]>,
                                   st::distributed_field<double[3]>, st::distributed_field<double[4]>>;
    any_field<st::axes::ijk, st::axes::i, st::axes::j, st::axes::k, st::axes::ij, st::axes::ik, st::axes::jk> field_;
};

struct subject_in_parts {
    std::string name;
    std::vector<test::role> roles;
    std::vector<st::halo> halos;
    st::index_t shortest;
    bool needs_columns;
    void (*whole)(const st::backend::openmp&, const test::inputs&);
    /// There is a field for each argument that is an array.
    void (*in_parts)(const st::backend::openmp&, const test::inputs&, std::vector<parted_array>&);
    double tolerance = 0;  ///< An adjoint adds in another order.
};

std::vector<subject_in_parts>& subjects_in_parts();

/// Tries all the subjects on the places that `make(size, decomposition)` gives, of which there are `count`.
void compare_in_parts(int count, const std::function<st::composite_place(st::shape, const st::decomposition&)>& make);

struct values_in_parts {
    const test::inputs& given;
    std::vector<parted_array>& fields;

    template <test::role Role>
    decltype(auto) operator()(std::size_t slot) const {
        if constexpr (Role.what == test::binds::array)
            return fields[slot].as<Role>();
        else if constexpr (Role.is_in_parts())
            return test::reduction_into<Role>(fields[slot].as<Role>());
        else
            return test::value_for<Role>(given.arrays[slot]);
    }
};

template <class Computation>
void run_in_parts(const st::backend::openmp& backend, const test::inputs& given, std::vector<parted_array>& fields) {
    test::with_bindings(Computation{}, values_in_parts{given, fields}, [&](const auto&... bindings) {
        st::run(backend, Computation{}, st::domain{{}, given.size}, bindings...);
    });
}

template <class Computation, class... Names>
bool enrol(st::detail::types<Names...> /*names*/) {
    using lowered = typename Computation::lowered;
    static constexpr st::halo halos[] = {st::halo_of(Computation{}, Names{})...};
    if constexpr (((test::role_of<Names>.is_in_parts()) || ...))
        subjects_in_parts().push_back(
            {st::detail::signature_with<Computation>(),
             {test::role_of<Names>...},
             {std::begin(halos), std::end(halos)},
             st::detail::dataflow_of<lowered>.shortest_column,
             lowered::code.needs_columns() ||
                 ((test::role_of<Names>.reduces() && test::role_of<Names>.is_in_parts()) || ...),
             test::bind_and_run<st::backend::openmp, Computation>,
             run_in_parts<Computation>});
    return true;
}

/// To name it anywhere adds the computation before `main`, so the other tests need not run on every rank.
template <class Computation>
inline const bool enrolled = enrol<Computation>(typename Computation::arguments{});

/// `Derivative` is a `trial::derivative` of the computation.
template <class Derivative, class Computation>
bool enrol_derivative() {
    using lowered = typename Computation::lowered;
    subject_in_parts what{
        Derivative::title + std::string(st::detail::signature_with<Computation>()),
        {},
        {},
        st::detail::dataflow_of<lowered>.shortest_column,
        lowered::code.needs_columns(),
        Derivative::run,
        [](const st::backend::openmp& backend, const test::inputs& given, std::vector<parted_array>& fields) {
            Derivative::with_bindings(values_in_parts{given, fields}, [&](const auto&... bindings) {
                st::run(backend, Derivative::computation(), st::domain{{}, given.size}, bindings...);
            });
        },
        1e-11};
    for (const auto& each : Derivative::arguments()) {
        what.roles.push_back(each.role);
        what.halos.push_back(each.halo);
        what.needs_columns = what.needs_columns || (each.role.reduces() && each.role.is_in_parts());
    }
    subjects_in_parts().push_back(what);
    return true;
}

template <class Derivative, class Computation>
inline const bool enrolled_derivative = enrol_derivative<Derivative, Computation>();

}  // namespace trial
