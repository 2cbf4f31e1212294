// Positions between grid points, and the weights that tie each to the grid.
#pragma once

#include <cmath>
#include <initializer_list>
#include <numbers>
#include <type_traits>
#include <utility>
#include <vector>

#include "stencil/data/shared.hpp"
#include "stencil/language/error.hpp"
#include "stencil/language/shape.hpp"

namespace stencil {

/// A position in a field's indices: {1.5, 0} is halfway from point (1, 0, 0) to (2, 0, 0).
struct location {
    double i = 0, j = 0, k = 0;
    friend constexpr bool operator==(const location&, const location&) = default;
};

namespace detail {

/// By its power series, as libc++ has no `std::cyl_bessel_i`.
inline double bessel_i0(double x) {
    double sum = 1, term = 1;
    for (int n = 1; term > 1e-17 * sum; ++n) sum += term *= x * x / (4.0 * n * n);
    return sum;
}

}  // namespace detail

/// Weights for sources and receivers between grid points, which are far more exact for waves than linear ones: a sinc
/// in a Kaiser window, after Hicks (Geophysics 67, 2002). The window suits four or more points to a wavelength.
struct windowed_sinc {
    int radius = 4;

    double operator()(double distance) const {
        using std::numbers::pi;
        if (distance == std::round(distance) || std::abs(distance) >= radius) return distance == 0 ? 1 : 0;
        const double shape = pi / 2 * radius, share = distance / radius;
        return std::sin(pi * distance) / (pi * distance) * detail::bessel_i0(shape * std::sqrt(1 - share * share)) /
               detail::bessel_i0(shape);
    }
};

class sparse_points;

namespace detail {

/// A grid point's weight is the product of one for each axis.
struct weighted_locations {
    std::vector<location> locations{};
    int radius = 1;
    /// For each location and axis: those of the 2 x `radius` points around it.
    std::vector<double> values{};

    /// The lowest of those points.
    index_t first(double at) const { return static_cast<index_t>(std::floor(at)) + 1 - radius; }
    index_t start(index_t point, int axis) const { return (3 * point + axis) * 2 * radius; }

    template <class Weight>
    void weigh(Weight& weight) {
        values.reserve(static_cast<std::size_t>(start(std::ssize(locations), 0)));
        for (index_t point = 0; point < std::ssize(locations); ++point)
            for (int axis = 0; axis < 3; ++axis) {
                const double at = along(locations.begin()[point], axis);
                if (!(std::abs(at) < 0x1p53))
                    fail("sparse point %td is at %c = %g, which is outside any domain. Check its location.", point,
                         axis_names[axis], at);
                for (int n = 0; n < 2 * radius; ++n) {
                    const double distance = static_cast<double>(first(at) + n) - at;
                    if constexpr (std::is_invocable_v<Weight&, double>)
                        add(static_cast<double>(weight(distance)), point, distance);
                    else
                        add(static_cast<double>(weight(distance, point, axis)), point, distance);
                }
            }
    }

private:
    void add(double weight, index_t point, double distance) {
        if (!std::isfinite(weight))
            fail("sparse point %td has a weight of %g at a distance of %g. Make the weight function finite.", point,
                 weight, distance);
        values.push_back(weight);
    }
};

inline const weighted_locations& weights_of(const sparse_points& points);

}  // namespace detail

/// Sources or receivers. Along an axis on which a field has one point, that point has the weight 1. They never change,
/// and are cheap to copy.
class sparse_points {
public:
    sparse_points() = default;

    /// With linear weights. Throws `error` if a location is not finite.
    template <class = void>
    sparse_points(std::vector<location> locations)
        : sparse_points(std::move(locations), 1, [](double distance) { return 1 - std::abs(distance); }) {}
    template <class Location = location>
    sparse_points(std::initializer_list<std::type_identity_t<Location>> locations)
        : sparse_points(std::vector<Location>(locations)) {}

    template <std::same_as<windowed_sinc> Sinc>
    sparse_points(std::vector<location> locations, Sinc weight)
        : sparse_points(std::move(locations), weight.radius, weight) {}

    /// Along each axis, the `radius` grid points on either side get `weight(distance)`, where the distance is the grid
    /// point's index less the location. It may instead be `weight(distance, point, axis)`, with the location's number
    /// and an axis from 0 to 2. Throws `error` unless the radius is from 1 to 32, and all is finite.
    template <class Weight>
    sparse_points(std::vector<location> locations, int radius, Weight weight) {
        if (radius < 1 || radius > 32) detail::fail("sparse points cannot have a radius of %d. Use 1 to 32.", radius);
        detail::weighted_locations made{std::move(locations), radius};
        detail::allocating("sparse points", [&] { made.weigh(weight); });
        state_ = detail::shared<detail::weighted_locations>(std::move(made));
    }

    index_t size() const { return std::ssize(detail::weights_of(*this).locations); }

    /// Throws `error` if there is none with that number.
    const location& operator[](index_t point) const {
        if (point < 0 || point >= size()) detail::fail("there is no sparse point %td among %td.", point, size());
        return state_->locations.begin()[point];
    }

private:
    friend const detail::weighted_locations& detail::weights_of(const sparse_points& points);

    detail::shared<detail::weighted_locations> state_;
};

inline const detail::weighted_locations& detail::weights_of(const sparse_points& points) {
    static const weighted_locations none;
    return points.state_ ? *points.state_ : none;
}

}  // namespace stencil
