// A cloud scheme with the shape of real ones: scalar code, 23 branches, powers, and an early way out for clear air. The
// coefficients are plausible, not validated. It comes as a functor in three forms.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <stencil/stencil.hpp>

namespace microphysics {

namespace st = stencil;

inline constexpr double tiny = 1e-12, melting = 273.15, dt = 20, warming = 2490, fusing = 330;

/// One point: temperature, then vapour, cloud, rain, ice and snow, and the pressure. It runs on doubles as it is.
template <class Real>
STENCIL_FN void scheme(Real& t, Real& qv, Real& qc, Real& qr, Real& qi, Real& qs, Real p) {
    using std::exp, std::pow;
    const Real over_ice = 380 / p * exp(21.87 * (t - melting) / (t - 7.66));
    if (qc + qr + qi + qs < tiny && qv < 0.9 * over_ice) return;
    const Real over_water = 380 / p * exp(17.27 * (t - melting) / (t - 35.86)), rho = p / (287 * t);

    Real c_r = 0, r_v = 0, v_i = 0, i_s = 0, c_s = 0, s_r = 0, i_c = 0, c_i = 0, r_s = 0;
    if (qc > 5e-4) c_r = 1e-3 * (qc - 5e-4);
    if (qc > tiny && qr > tiny) c_r += 2.2 * qc * pow(rho * qr, 0.875);
    if (qr > tiny && qv < over_water) r_v = 0.02 * (over_water - qv) * pow(rho * qr, 0.525);
    if (t < melting) {
        if (qi < tiny) {
            if (qv > over_ice && t < 263) v_i = 1e-12 * exp(0.2 * (melting - t)) / (rho * dt);
        } else {
            v_i = 0.05 * (qv - over_ice) * pow(rho * qi, 0.33);
            if (v_i < -qi / dt) v_i = -qi / dt;
            if (qi > 1e-4) i_s = 1e-3 * exp(0.025 * (t - melting)) * (qi - 1e-4);
        }
        if (qs > tiny && qc > tiny) c_s = 1.5 * qc * pow(rho * qs, 0.81);
        if (qs > tiny && qi > tiny) i_s += 0.2 * qi * pow(rho * qs, 0.79);
        if (qr > tiny && t < 271) r_s = 1e-4 * (exp(0.2 * (melting - t)) - 1) * pow(rho * qr, 1.75);
        if (t < 236) c_i = qc / dt;
    } else {
        if (qs > tiny) s_r = 1e-3 * (t - melting) * pow(rho * qs, 0.8);
        if (qi > tiny) i_c = qi / dt;
    }

    // No species may lose more than it has.
    if (const Real loss = dt * (c_r + c_s + c_i); loss > qc) c_r *= qc / loss, c_s *= qc / loss, c_i *= qc / loss;
    if (const Real loss = dt * (r_v + r_s); loss > qr) r_v *= qr / loss, r_s *= qr / loss;
    if (dt * s_r > qs) s_r = qs / dt;
    if (dt * i_s > qi) i_s = qi / dt;

    qv += dt * (r_v - v_i);
    qc += dt * (i_c - c_r - c_s - c_i);
    qr += dt * (c_r + s_r - r_v - r_s);
    qi += dt * (v_i + c_i - i_s - i_c);
    qs += dt * (i_s + c_s + r_s - s_r);
    t += dt * (warming * (v_i - r_v) + fusing * (v_i + c_s + c_i + r_s - s_r - i_c));

    Real condensed = (qv - over_water) / (1 + 4098 * warming * over_water / ((t - 35.86) * (t - 35.86)));
    if (condensed < -qc) condensed = -qc;
    qv -= condensed, qc += condensed, t += warming * condensed;
    if (qc < 0) qc = 0;
    if (qr < 0) qr = 0;
    if (qi < 0) qi = 0;
}

/// On vectors, with a call for each path that some lane takes.
struct unchanged {
    STENCIL_FN void operator()(auto t, auto qv, auto qc, auto qr, auto qi, auto qs, auto p) const {
        scheme(t(), qv(), qc(), qr(), qi(), qs(), p());
    }
};

/// On one point at a time.
template <class Real>
struct on_plain_numbers {
    using field = st::inout_accessor<Real>;

    STENCIL_FN void operator()(field t, field qv, field qc, field qr, field qi, field qs,
                               st::in_accessor<Real> p) const {
        scheme(t(), qv(), qc(), qr(), qi(), qs(), p());
    }
};

// The processes. Each gives one rate, and may set others.

struct warm_rain {
    STENCIL_FN void operator()(auto c_r, auto r_v, auto qv, auto qc, auto qr, auto rho, auto over_water) const {
        if (qc() > 5e-4) c_r() = 1e-3 * (qc() - 5e-4);
        if (qc() > tiny && qr() > tiny) c_r() += 2.2 * qc() * st::pow(rho() * qr(), 0.875);
        if (qr() > tiny && qv() < over_water()) r_v() = 0.02 * (over_water() - qv()) * st::pow(rho() * qr(), 0.525);
    }
};

struct deposition {
    STENCIL_FN void operator()(auto v_i, auto i_s, auto t, auto qv, auto qi, auto rho, auto over_ice) const {
        if (qi() < tiny) {
            if (qv() > over_ice() && t() < 263) v_i() = 1e-12 * st::exp(0.2 * (melting - t())) / (rho() * dt);
        } else {
            v_i() = 0.05 * (qv() - over_ice()) * st::pow(rho() * qi(), 0.33);
            if (v_i() < -qi() / dt) v_i() = -qi() / dt;
            if (qi() > 1e-4) i_s() = 1e-3 * st::exp(0.025 * (t() - melting)) * (qi() - 1e-4);
        }
    }
};

struct collection {
    STENCIL_FN void operator()(auto c_s, auto i_s, auto qc, auto qi, auto qs, auto rho) const {
        if (qs() > tiny && qc() > tiny) c_s() = 1.5 * qc() * st::pow(rho() * qs(), 0.81);
        if (qs() > tiny && qi() > tiny) i_s() += 0.2 * qi() * st::pow(rho() * qs(), 0.79);
    }
};

struct freezing {
    STENCIL_FN void operator()(auto r_s, auto c_i, auto t, auto qc, auto qr, auto rho) const {
        if (qr() > tiny && t() < 271) r_s() = 1e-4 * (st::exp(0.2 * (melting - t())) - 1) * st::pow(rho() * qr(), 1.75);
        if (t() < 236) c_i() = qc() / dt;
    }
};

struct thawing {
    STENCIL_FN void operator()(auto s_r, auto i_c, auto t, auto qi, auto qs, auto rho) const {
        if (qs() > tiny) s_r() = 1e-3 * (t() - melting) * st::pow(rho() * qs(), 0.8);
        if (qi() > tiny) i_c() = qi() / dt;
    }
};

/// No species may lose more than it has.
struct limit_sinks {
    STENCIL_FN void operator()(auto loss, auto q, auto... rates) const {
        loss() = dt * (... + rates());
        if (loss() > q()) ((rates() *= q() / loss()), ...);
    }
};

struct saturation_adjustment {
    STENCIL_FN void operator()(auto condensed, auto t, auto qv, auto qc, auto over_water) const {
        condensed() = (qv() - over_water()) / (1 + 4098 * warming * over_water() / ((t() - 35.86) * (t() - 35.86)));
        if (condensed() < -qc()) condensed() = -qc();
        qv() -= condensed(), qc() += condensed(), t() += warming * condensed();
    }
};

/// Each call is a join, so the whole is one graph. Its costly arms are skipped where no lane takes them.
struct in_processes {
    STENCIL_FN void operator()(auto t, auto qv, auto qc, auto qr, auto qi, auto qs, auto p) const {
        const auto over_ice = 380 / p() * st::exp(21.87 * (t() - melting) / (t() - 7.66));
        if (qc() + qr() + qi() + qs() < tiny && qv() < 0.9 * over_ice) return;
        const auto over_water = 380 / p() * st::exp(17.27 * (t() - melting) / (t() - 35.86));
        const auto rho = p() / (287 * t());

        std::remove_cvref_t<decltype(t())> r_v = 0, v_i = 0, i_s = 0, c_s = 0, s_r = 0, i_c = 0, c_i = 0, r_s = 0;
        auto c_r = st::call(warm_rain{}, r_v, qv, qc, qr, rho, over_water);
        if (t() < melting) {
            v_i = st::call(deposition{}, i_s, t, qv, qi, rho, over_ice);
            c_s = st::call(collection{}, i_s, qc, qi, qs, rho);
            r_s = st::call(freezing{}, c_i, t, qc, qr, rho);
        } else {
            s_r = st::call(thawing{}, i_c, t, qi, qs, rho);
        }
        st::call(limit_sinks{}, qc, c_r, c_s, c_i);
        st::call(limit_sinks{}, qr, r_v, r_s);
        s_r = std::min(s_r, qs() / dt);
        i_s = std::min(i_s, qi() / dt);

        qv() += dt * (r_v - v_i);
        qc() += dt * (i_c - c_r - c_s - c_i);
        qr() += dt * (c_r + s_r - r_v - r_s);
        qi() += dt * (v_i + c_i - i_s - i_c);
        qs() += dt * (i_s + c_s + r_s - s_r);
        t() += dt * (warming * (v_i - r_v) + fusing * (v_i + c_s + c_i + r_s - s_r - i_c));

        st::call(saturation_adjustment{}, t, qv, qc, over_water);
        qc() = std::max(qc(), 0.0);
        qr() = std::max(qr(), 0.0);
        qi() = std::max(qi(), 0.0);
    }
};

inline constexpr st::arg<"temperature"> temperature{};
inline constexpr st::arg<"vapour"> vapour{};
inline constexpr st::arg<"cloud"> cloud{};
inline constexpr st::arg<"rain"> rain{};
inline constexpr st::arg<"ice"> ice{};
inline constexpr st::arg<"snow"> snow{};
inline constexpr st::arg<"pressure"> pressure{};

/// `fields` are in the order of the scheme's parameters.
template <class Functor, class Backend, class Fields>
void step(const Backend& backend, Fields& fields) {
    constexpr auto computation =
        st::computation(st::parallel(st::stage(Functor{}, temperature, vapour, cloud, rain, ice, snow, pressure)));
    st::run(backend, computation, temperature = fields[0], vapour = fields[1], cloud = fields[2], rain = fields[3],
            ice = fields[4], snow = fields[5], pressure = fields[6]);
}

/// A state at one point of a column of `nk`. `cover` is about the share of points with condensate, in patches.
inline std::array<double, 7> state(st::position at, st::index_t nk, double cover) {
    const auto i = static_cast<double>(at.i), j = static_cast<double>(at.j);
    const double z = static_cast<double>(at.k) / static_cast<double>(nk);
    const double t = 298 - 75 * z + 3 * std::sin(0.05 * i + 0.03 * j), p = 1e5 * std::exp(-1.6 * z);
    const auto patch = [&](double phase) {
        const double wave = std::sin(0.11 * i + 0.07 * j + 2 * std::sin(0.04 * i - 0.13 * j) + 5 * z + phase);
        return std::max(0.0, wave - std::cos(std::numbers::pi * cover * 0.85) - (cover == 0 ? 1 : 0));
    };
    const double over_ice = 380 / p * std::exp(21.87 * (t - melting) / (t - 7.66));
    const double qv = over_ice * (patch(0) > 0 ? 0.95 + 0.08 * std::sin(0.31 * i + j) : 0.6);
    return {t,
            qv,
            z < 0.8 ? 1e-3 * patch(0) : 0,
            z < 0.45 ? 5e-4 * patch(0.2) : 0,
            z > 0.3 ? 3e-4 * patch(-0.1) : 0,
            z > 0.25 ? 4e-4 * patch(0.1) : 0,
            p};
}

}  // namespace microphysics
