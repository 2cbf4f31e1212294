// The atmosphere as plain OpenMP loops: one for the fluxes, and one for the cells.
#pragma once

#include <vector>

#include "programs/atmosphere.hpp"

namespace programs::atmosphere {

class loops {
public:
    explicit loops(st::shape size) : size_(size) {
        for (index_t j = 0; j < size.j; ++j)
            for (index_t i = 0; i < size.i; ++i) now_.begin()[place_of(heat, i, j)] = initial_heat(size, i, j);
    }

    double value(int n, index_t i, index_t j) const { return now_.begin()[place_of(n, i, j)]; }

    void advance() {
        advance_along<1, 0>();
        advance_along<0, 1>();
    }

private:
    using state = std::vector<double>;

    index_t place_of(int n, index_t i, index_t j) const { return n * plane_ + (j + 2) * row_ + i + 2; }

    template <int I, int J>
    void advance_along() {
        stage<I, J>(first_.data(), now_.data(), time_step / 3);
        stage<I, J>(second_.data(), first_.data(), time_step / 2);
        stage<I, J>(first_.data(), second_.data(), time_step);
        now_.swap(first_);
    }

    template <int I, int J>
    void stage(double* to, double* from, double length) {
        const index_t next = I + J * row_;
        double* const through = flux_.data();
        const double* const old = now_.data();
#pragma omp parallel for
        for (index_t j = 0; j < size_.j + J; ++j) {
            for (int n = 0; n < I * variables; ++n)
                for (const index_t i : {0, 1}) {
                    from[place_of(n, i - 2, j)] = from[place_of(n, size_.i + i - 2, j)];
                    from[place_of(n, size_.i + i, j)] = from[place_of(n, i, j)];
                }
            const double height = static_cast<double>(j) + 0.5 * I;
            const double density_0 = rest_density(height), pressure_0 = rest_pressure(height);
            for (index_t i = 0; i < size_.i + I; ++i) {
                double values[variables], thirds[variables];
                for (int n = 0; n < variables; ++n) {
                    const double* const own = from + place_of(n, i, j);
                    values[n] = (7 * (own[-next] + own[0]) - own[-2 * next] - own[next]) / 12;
                    thirds[n] = own[next] - own[-2 * next] + 3 * (own[-next] - own[0]);
                }
                values[density] += density_0, values[heat] += rest_temperature * density_0;
                constexpr int across = I == 1 ? momentum_x : momentum_z;
                const double speed = values[across] / values[density];
                const double pressure = pressure_factor * std::pow(values[heat], ratio) - pressure_0;
                for (int n = 0; n < variables; ++n)
                    through[place_of(n, i, j)] =
                        speed * values[n] + (n == across ? pressure : 0) + viscosity * thirds[n];
            }
        }
#pragma omp parallel for collapse(2)
        for (int n = 0; n < variables; ++n)
            for (index_t j = 0; j < size_.j; ++j) {
                const index_t first = place_of(n, 0, j), last = first + size_.i, to_density = -n * plane_;
                const bool falls = J == 1 && n == momentum_z;
                for (index_t at = first; at < last; ++at)
                    to[at] = old[at] + length * ((through[at] - through[at + next]) / spacing -
                                                 (falls ? gravity * from[at + to_density] : 0));
            }
    }

    st::shape size_;
    index_t row_ = size_.i + 4, plane_ = row_ * (size_.j + 4);
    state now_ = state(static_cast<std::size_t>(variables * plane_)), first_ = now_, second_ = now_, flux_ = now_;
};

}  // namespace programs::atmosphere
