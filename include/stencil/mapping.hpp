// Host arrays on a device that keeps copies of them. With any back end but OpenACC's, all of this does nothing.
#pragma once

#include <optional>

#include "stencil/run/lists.hpp"

namespace stencil {
namespace detail {

template <class Backend>
struct mapping_of {
    struct type {};
};
template <maps_arrays Backend>
struct mapping_of<Backend> {
    using type = typename executor<Backend>::mapping;
};

template <class T>
inline constexpr bool is_view = false;
template <class T, axes Axes>
inline constexpr bool is_view<view<T, Axes>> = true;

/// Something whose memory outlasts the expression.
template <class T>
concept lasting_arrays = is_view<std::remove_cvref_t<T>> ||
                         (std::is_lvalue_reference_v<T> && (any_array<T> || array_range<std::remove_reference_t<T>>));

template <class T, axes Axes>
slot_use use_of(const view<T, Axes>& /*array*/, bound_slot* slot) {
    return {slot, dimensions_of<T>, !std::is_const_v<element_in<T>>};
}

template <class T, axes Axes>
view<T, Axes> writable(const view<T, Axes>& array) {
    static_assert(!std::is_const_v<element_in<T>>,
                  "stencil: update_host writes the host's array, but this one is const. Pass one that is not.");
    return array;
}

template <class Backend>
execution_place place_for_arrays(const Backend& backend, slice<const bound_slot> slots) {
    const execution_place place = place_of(backend, slots);
    for (const bound_slot& slot : slots)
        if (slot.is_array()) check_reach(slot.name != nullptr ? slot.name : "the array", slot.array().place, place);
    return place;
}

template <class Backend, class T, axes Axes>
void update([[maybe_unused]] const Backend& backend, const view<T, Axes>& array, const domain* where,
            [[maybe_unused]] bool to_host) {
    [[maybe_unused]] const bound_array part = array_of(array.window(where != nullptr ? *where : array.bounds()));
    if constexpr (maps_arrays<Backend>) {
        if (!host_reaches(array.place()))
            fail("the array is on %s, so it has no copy on the host to update. Use stencil::copy.",
                 array.place().name().c_str());
        bound_slot all = slot_for(array);
        const execution_place place = place_of(backend, {&all, 1});
        const byte_array bytes = bytes_of(part, dimensions_of<T>, box_of(part.size));
        if (bytes.empty()) return;
        // An array that each call maps anew has no other copy between the calls.
        if (executor<Backend>::may_map(backend) && executor<Backend>::mapping::is_absent(place, bytes)) return;
        typename executor<Backend>::mapping(place, {use_of(array, &all)}, false)
            .update({bytes, where == nullptr && all.array().padded}, to_host, !backend.asynchronous);
    }
}

}  // namespace detail

/// Keeps arrays of the host present on a back end's device for as long as it lives. A view's memory must last as
/// long. What is present already is used in place, and left so. At its end it waits for the back end's work.
template <detail::any_backend Backend>
class mapping {
public:
    /// Maps what is bound as the computation needs it: an array that is wholly overwritten is not copied in, and one
    /// that no call writes is not copied out. Bindings of other things may be left out. Throws `error`, with nothing
    /// mapped, if an array is partly present or the memory cannot be had.
    template <detail::any_computation Computation, class... Bindings>
        requires(detail::is_binding<Bindings> && ...)
    [[nodiscard("the arrays are mapped only while this object lives, so give it a name")]] mapping(
        [[maybe_unused]] const Backend& backend, const Computation& /*computation*/,
        [[maybe_unused]] const Bindings&... bindings) {
        if constexpr ((decltype(detail::check_binding<Computation, Bindings, false>())::value && ...) &&
                      detail::maps_arrays<Backend>) {
            using lowered = typename detail::bound_program<Computation, detail::binding_table<Bindings...>>::lowered;
            std::vector<detail::bound_slot> slots;
            std::vector<int> numbers;
            const auto add = [&]<class Binding>(const Binding& given) {
                using traits = detail::traits_of<Binding>;
                using name = typename Binding::argument;
                if constexpr (traits::is_array) {
                    index_t items = 1;  // NOLINT(misc-const-correctness): changed for lists.
                    if constexpr (traits::is_list) items = given.value.size();
                    for (index_t item = 0; item < items; ++item) {
                        slots.push_back(
                            {detail::argument_traits<name>::text, traits::template bind<double>(given.value, item)});
                        if constexpr (traits::is_list)
                            kept_.push_back(detail::storage_of(given.value[item]));
                        else
                            kept_.push_back(detail::storage_of(given.value));

                        numbers.push_back(Computation::template slot_of<name>());
                    }
                }
            };
            (add(bindings), ...);
            std::vector<detail::slot_use> uses;
            for (std::size_t n = 0; n < slots.size(); ++n)
                detail::add_use(uses, lowered::code, detail::dataflow_of<lowered>, numbers[n], slots[n],
                                slots[n].size());
            hold(backend, slots, uses);
        }
    }

    /// Copies fields, views and lists of them in, and at the end copies out those that are not const. Throws likewise.
    template <detail::lasting_arrays... Arrays>
    [[nodiscard("the arrays are mapped only while this object lives, so give it a name")]] explicit mapping(
        [[maybe_unused]] const Backend& backend, [[maybe_unused]] Arrays&&... arrays) {
        if constexpr (detail::maps_arrays<Backend>) {
            std::vector<detail::bound_slot> slots;
            std::vector<detail::slot_use> uses;
            (add_arrays(slots, uses, arrays), ...);
            for (std::size_t n = 0; n < slots.size(); ++n) uses[n].slot = &slots[n];
            hold(backend, slots, uses);
        }
    }

    mapping(const mapping&) = delete;
    mapping& operator=(const mapping&) = delete;
    ~mapping() = default;

private:
    template <class Arrays>
    void add_arrays(std::vector<detail::bound_slot>& slots, std::vector<detail::slot_use>& uses, Arrays& arrays) {
        if constexpr (detail::any_array<Arrays>) {
            kept_.push_back(detail::storage_of(detail::bindable<std::remove_const_t<Arrays>>::keep(arrays)));
            slots.push_back(detail::slot_for(detail::view_of(arrays)));
            uses.push_back(detail::use_of(detail::view_of(arrays), nullptr));
        } else {
            for (auto& array : arrays) add_arrays(slots, uses, array);
        }
    }

    void hold(const Backend& backend, const std::vector<detail::bound_slot>& slots,
              const std::vector<detail::slot_use>& uses) {
        held_.emplace(detail::place_for_arrays(backend, {slots.data(), static_cast<int>(slots.size())}), uses, true)
            .last_for_scope();
    }

    /// A field may be given other memory meanwhile, or end.
    std::vector<detail::shared<detail::field_storage>> kept_;
    std::optional<typename detail::mapping_of<Backend>::type> held_;
};

/// Copies a mapped array from the device to the host, with its halo, after the work on the back end's queue. If the
/// back end is asynchronous, this may return before it is done. Throws `error` if the array is not present.
template <detail::any_backend Backend, detail::any_array Array>
void update_host(const Backend& backend, Array&& array) {
    detail::update(backend, detail::writable(detail::view_of(array)), nullptr, true);
}

/// Likewise, only the points of `where`, which the array must have.
template <detail::any_backend Backend, detail::any_array Array>
void update_host(const Backend& backend, Array&& array, const domain& where) {
    detail::update(backend, detail::writable(detail::view_of(array)), &where, true);
}

/// As `update_host`, in the other direction.
template <detail::any_backend Backend, detail::any_array Array>
void update_device(const Backend& backend, const Array& array) {
    detail::update(backend, detail::view_of(array), nullptr, false);
}

/// Likewise, only the points of `where`.
template <detail::any_backend Backend, detail::any_array Array>
void update_device(const Backend& backend, const Array& array, const domain& where) {
    detail::update(backend, detail::view_of(array), &where, false);
}

/// A view of the device's copy of a mapped array, whose `data()` is for MPI, CUDA or `deviceptr`. An array that is on
/// the device gives itself. Unless it is const, it counts as written. Throws `error` if the array is not present.
template <detail::any_backend Backend, detail::lasting_arrays Array>
    requires detail::any_array<Array>
[[nodiscard]] auto device_view([[maybe_unused]] const Backend& backend, Array&& array) {
    if constexpr (requires { array.view(); }) array.view();  // Its address is the caller's from now on.
    auto own = detail::view_of(array);
    if constexpr (detail::maps_arrays<Backend>) {
        detail::bound_slot slot = detail::slot_for(own);
        const execution_place place = detail::place_for_arrays(backend, {&slot, 1});
        typename detail::executor<Backend>::mapping(place, {detail::use_of(own, &slot)}, false).translate();
        detail::bindable<decltype(own)>::relocate(own, slot.array().at.origin, place.affine_data_place());
    }
    return own;
}

}  // namespace stencil
