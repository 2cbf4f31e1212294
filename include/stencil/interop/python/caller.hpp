// One call from Python.
#pragma once

#include <algorithm>
#include <chrono>

#include "stencil/interop/call.hpp"
#include "stencil/interop/python/values.hpp"

namespace stencil::detail::py {

/// The handle of a CUDA stream, from an integer or an object with `__cuda_stream__`, or CuPy's or PyTorch's.
inline std::uintptr_t stream_from(nb::handle given) {
    nb::object handle = nb::borrow(given);
    if (nb::hasattr(given, "__cuda_stream__"))
        handle = given.attr("__cuda_stream__")()[1];
    else
        handle = nb::getattr(given, "cuda_stream", nb::getattr(given, "ptr", given));
    const index_t number = integer_from(handle, "'stream'");
    if (number < 0) fail("'stream' is %td, which is no CUDA stream. Pass a stream, or its handle.", number);
    return static_cast<std::uintptr_t>(number);
}

/// Runs Python's handlers of signals during a long call. Another thread may hold the GIL for a while, so it is seldom
/// taken.
class signal_watch {
public:
    bool have_raised(index_t step) {
        if (raised_ || clock::now() < next_) return raised_.has_value();
        const nb::gil_scoped_acquire locked;
        if (PyErr_CheckSignals() != 0) raised_.emplace().value().attr("next_step") = step;
        next_ = clock::now() + period;
        return raised_.has_value();
    }

    void rethrow() {
        if (raised_) throw std::move(*raised_);
    }

private:
    using clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds period{100};

    clock::time_point next_ = clock::now() + period;
    std::optional<nb::python_error> raised_;
};

struct caller {
    exported_function f;
    std::vector<std::string> keywords;  ///< For each parameter.

    /// `given` has a value for each parameter but the series and the reductions. Returns a list of the latter, or None.
    /// For a gradient, the budget and `at_end` follow. That takes such a list, and returns seeds for its first items.
    nb::object operator()(nb::handle origin, nb::handle domain, nb::handle steps, nb::handle first_step,
                          nb::handle stream, nb::handle wait, const nb::args& given) const {
        const std::vector<parameter>& all = f.parameters();
        std::vector<foreign_value> values(all.size());
        foreign_call call{.values = values.data(), .options = {.place = f.place, .waits = f.waits}};
        if (f.iterates) {
            call.options.steps = integer_from(steps, "'steps'");
            call.options.first_step = integer_from(first_step, "'first_step'");
        }
        const std::uintptr_t handle = stream.is_none() ? own_stream() : stream_from(stream);
        if (f.has_streams) call.options.waits = static_cast<bool>(nb::bool_(wait));
        call.domain = indices_from(domain, "'domain'");
        take_origins(origin, call);

        std::vector<shared_array> held;
        held.reserve(all.size());
        const auto take = [&](std::size_t n, nb::handle value) {
            if (take_number(all[n].name, value, values[n])) return;
            if (!f.has_streams) return held.push_back(take_array(all[n], value, value, values[n]));
            const data_place place = declared_place(value);
            held.push_back(take_array(all[n], value, ordered_before(value, place, handle), values[n]));
            // PyTorch's capsule calls pinned memory the host's.
            if (place == data_place::pinned_host()) values[n].place = place;
        };
        for (std::size_t n = 0, next = 0; n < all.size(); ++n) {
            if (all[n].is_array() || all[n].kind == parameter_kind::number || all[n].kind == parameter_kind::derivative)
                take(n, given[next++]);
            if (all[n].kind != parameter_kind::points) continue;
            const nb::handle pair = given[next++];
            take(n, locations_in(all[n], pair));
            take(n + 1, pair[1]);
        }

        if (!stream.is_none()) call.options.place = place_of_stream(reinterpret_cast<native_stream>(handle), values);
        const variant& code = variant_for(f, values.data());
        signal_watch signals;
        if (f.iterates)
            call.options.interrupts = [&](index_t step) {
                return signals.have_raised(f.is_gradient ? call.options.first_step : step);
            };
        if (f.is_gradient) {
            call.options.budget = integer_from(given[given.size() - 2], "'memory_budget'");
            call.options.at_end = [&](double* seeds) {
                ask_for_seeds(given[given.size() - 1], code.parameters, values, seeds);
            };
        }
        {
            const nb::gil_scoped_release unlocked;
            call_exported(code, call);
        }
        signals.rethrow();
        return results_of(code.parameters, values);
    }

private:
    /// The stream that producers must order their work before, if the call names none. A device's pooled streams follow
    /// the default stream, but those of a green context and the exporter's own may not.
    std::uintptr_t own_stream() const {
        if (!f.has_streams || follows_default_stream(f.place)) return 0;
        return reinterpret_cast<std::uintptr_t>(f.place.native_stream());
    }

    /// A default stream, such as PyTorch's and CuPy's are at the start, is that of the arrays' device.
    static execution_place place_of_stream(native_stream stream, const std::vector<foreign_value>& values) {
        const auto on_device = std::ranges::find_if(values, [](const auto& each) { return !host_reaches(each.place); });
        if (!is_default_stream(stream) || on_device == values.end()) return execution_place::stream(stream);
        const auto active = owner_of(on_device->place).activate();
        return execution_place::stream(stream);
    }

    void take_origins(nb::handle origin, foreign_call& call) const {
        if (!nb::isinstance<nb::dict>(origin)) {
            call.origin = indices_from(origin, "'origin'");
            return;
        }
        for (const auto& [key, indices] : nb::borrow<nb::dict>(origin)) {
            const std::string keyword = nb::str(key).c_str();
            const auto n = static_cast<std::size_t>(std::ranges::find(keywords, keyword) - keywords.begin());
            if (n == keywords.size() || !f.parameters()[n].is_array())
                fail("'origin' has the key '%s', which is no array of %s. Use the keywords of the call.",
                     keyword.c_str(), f.name);
            call.values[n].origin = indices_from(indices, ("the origin of '" + keyword + "'").c_str());
        }
    }

    /// They are few, and are turned into weights anyway, so any list of numbers will do.
    static nb::object locations_in(const parameter& p, nb::handle pair) {
        if ((!nb::isinstance<nb::tuple>(pair) && !nb::isinstance<nb::list>(pair)) || nb::len(pair) != 2)
            fail<type_mismatch>("'%s' must be a pair: the locations of its points, and their series.", p.name);
        const nb::object as_array = nb::module_::import_("numpy").attr("asarray");
        try {
            return as_array(pair[0], "float64");
        } catch (const nb::python_error& fault) {
            fail<type_mismatch>("the locations of '%s' must be rows of numbers: %s", p.name,
                                in_words(fault.value()).c_str());
        }
    }

    static void ask_for_seeds(nb::handle at_end, const std::vector<parameter>& all,
                              const std::vector<foreign_value>& values, double* seeds) {
        const nb::gil_scoped_acquire locked;
        const nb::object given = at_end(results_of(all, values));
        for (std::size_t n = 0, next = 0; n < all.size() && next < nb::len(given); ++n)
            if (all[n].kind == parameter_kind::reduction) seeds[n] = nb::cast<double>(given[next++]);
    }

    static nb::object results_of(const std::vector<parameter>& all, const std::vector<foreign_value>& values) {
        nb::object results = nb::none();
        for (std::size_t n = 0; n < all.size(); ++n) {
            if (all[n].kind != parameter_kind::reduction) continue;
            if (results.is_none()) results = nb::list();
            nb::borrow<nb::list>(results).append(result_from(all[n].type, values[n]));
        }
        return results;
    }
};

}  // namespace stencil::detail::py
