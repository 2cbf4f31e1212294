// One call from C. The generated functions are a line each around this.
#pragma once

#include <cstdio>

#include "stencil/interop/c/types.h"
#include "stencil/interop/call.hpp"
#include "stencil/places/addresses.hpp"

namespace stencil::detail::c {

using export_getter = const exported_function* (*)();

/// No exception gets past it.
stencil_status guarded(auto action) noexcept {
    stencil_status status;
    status.code = STENCIL_SUCCESS;
    status.message[0] = '\0';
    const auto report = [&status](const char* prefix, const char* words) {
        status.code = STENCIL_ERROR;
        std::snprintf(status.message, sizeof status.message, "%s%s", prefix, words);
    };
    try {
        action();
    } catch (const error& fault) {
        report("", fault.what());
    } catch (const std::exception& fault) {
        report("stencil: the call failed with ", fault.what());
    } catch (...) {
        report("stencil: the call failed with ", "an unknown exception");
    }
    return status;
}

/// Runs the call, and then gives each reduction's result to its variable in `results`, if that is not null.
inline void run_and_deliver(const variant& code, const foreign_call& call, void* const* results) {
    call_exported(code, call);
    for (std::size_t n = 0; n < code.parameters.size(); ++n)
        if (const parameter& p = code.parameters[n]; p.kind == parameter_kind::reduction && results[n] != nullptr)
            std::memcpy(results[n], &call.values[n].bits, static_cast<std::size_t>(p.type.bytes));
}

inline number_type type_from(stencil_type type) {
    constexpr number_type all[] = {{},
                                   number_type_of<double>,
                                   number_type_of<float>,
                                   number_type_of<bool>,
                                   number_type_of<std::int64_t>,
                                   number_type_of<std::int32_t>,
                                   number_type_of<std::int16_t>,
                                   number_type_of<std::int8_t>,
                                   number_type_of<std::uint64_t>,
                                   number_type_of<std::uint32_t>,
                                   number_type_of<std::uint16_t>,
                                   number_type_of<std::uint8_t>};
    const auto n = number_at<std::underlying_type_t<stencil_type>>(&type);
    return n < std::size(all) ? all[n] : number_type{};
}

inline given_indices indices_from(const std::ptrdiff_t* given, int count, const char* what) {
    given_indices all;
    for (int n = 0; given != nullptr && n < count; ++n) all.add(given[n], what);
    return all;
}

inline foreign_value value_from(const parameter& p, const stencil_array& array, const execution_place& place) {
    if (array.rank < 0 || array.rank > foreign_value::most_dimensions)
        fail("'%s' has a rank of %d. Give it one from 0 to 7.", p.name, array.rank);
    foreign_value value{.data = array.data, .type = type_from(array.type), .rank = array.rank};
    if (array.on_device && place.is_host())
        fail("'%s' is on a device, but this function runs on the host. Move it there first.", p.name);
    if (array.on_device) value.place = place.affine_data_place();
    index_t dense = 1;
    for (int d = array.rank - 1; d >= 0; dense = capped_product(dense, greatest<index_t>(array.size[d--], 0))) {
        value.size[d] = array.size[d];
        value.steps[d] =
            clamped(array.strides != nullptr ? array.strides[d] : dense, -max_index, max_index) * value.type.bytes;
    }
    if (value.data != nullptr && !value.empty()) check_address(p.name, value.data, value.place);
    if (array.origin != nullptr)
        value.origin = indices_from(array.origin, array.rank - p.dims.rank,
                                    ("the origin of '" + std::string(p.name) + "'").c_str());
    return value;
}

/// What the struct of arguments has for one parameter.
struct argument {
    const stencil_array* array = nullptr;
    const void* number = nullptr;
    number_type type{};
    void* result = nullptr;

    argument(const stencil_array& given) : array(&given) {}
    template <element T>
    argument(const T& given) : number(&given), type(number_type_of<T>) {}
    template <element T>
    argument(T* variable) : result(variable) {}
};

template <std::size_t Count>
stencil_status call(export_getter exported, const argument (&given)[Count], const std::ptrdiff_t* origin,
                    const std::ptrdiff_t* domain) {
    return guarded([&] {
        const exported_function& f = *exported();
        foreign_value values[Count];
        void* results[Count];
        int axes_used = 0;
        for (std::size_t n = 0; n < Count; ++n) {
            const parameter& p = f.parameters()[n];
            values[n] = given[n].array != nullptr ? value_from(p, *given[n].array, f.place)
                                                  : foreign_value{.data = given[n].number, .type = given[n].type};
            results[n] = given[n].result;
            if (const int own = least(values[n].rank - p.dims.rank, 3); own > 0)
                axes_used = greatest(axes_used, nth_axis(p.along, own - 1) + 1);
        }
        run_and_deliver(variant_for(f, values),
                        {values,
                         indices_from(origin, axes_used, "'origin'"),
                         indices_from(domain, axes_used, "'domain'"),
                         {.place = f.place, .waits = f.waits}},
                        results);
    });
}

}  // namespace stencil::detail::c
