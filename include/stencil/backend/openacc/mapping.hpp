// Keeps host arrays present on a device: for a caller's scope, or for one call.
#pragma once

#include <algorithm>

#include "stencil/backend/gpu/driver.hpp"
#include "stencil/backend/openacc/options.hpp"
#include "stencil/backend/openacc/present.hpp"

namespace stencil::detail {

class openacc_mapping {
public:
    /// Holds the host's arrays among `uses`. Those that are not present it maps if `may_map`. Throws `error`, with
    /// nothing mapped, if one cannot be had.
    [[gnu::noinline]] openacc_mapping(const execution_place& place, const std::vector<slot_use>& uses, bool may_map)
        : openacc_mapping(place) {
        for (const slot_use& use : uses) {
            const auto* const array = use.slot->find<bound_array>();
            if (array == nullptr || !host_reaches(array->place)) continue;
            const byte_array bytes = bytes_of(*array, use.dims, own_points(*array, array->at.memory));
            if (!bytes.empty()) arrays_.push_back({{bytes, array->padded}, use});
        }
        const access guard(*this);
        std::vector<const held_array*> missing;
        for (const held_array& each : arrays_)
            if (!each.array.range().is_present())
                add_missing(each, may_map, missing);
            else if (is_in_gaps(each))
                fail("%s lies between the elements of another array that is mapped. Give both to one stencil::mapping.",
                     label(each).c_str());
        map(missing);
        for (held_array& each : arrays_) hold(each);
    }
    openacc_mapping(const openacc_mapping&) = delete;
    openacc_mapping& operator=(const openacc_mapping&) = delete;

    /// The last holder of a range copies out what was written.
    [[gnu::noinline]] ~openacc_mapping() {
        if ((held_.empty() && !is_scope_) || !openacc_runtime::instance().is_open()) return;
        const access guard(*this);
        if (is_scope_) openacc_runtime::instance().wait_for_device(device_);
        for (mapped_range* range : held_) {
            if (--range->holders > 0) continue;
            range->unmap();
            table().all.remove_if([range](const mapped_range& each) { return &each == range; });
        }
    }

    /// For a scope: the written arrays go back at its end, whoever writes them. One that was only created goes back
    /// once a call has filled it.
    void last_for_scope() {
        prepare();
        is_scope_ = true;
    }

    /// For a call: gives the slots the device's addresses.
    [[gnu::noinline]] void translate() {
        prepare();
        const context_scope scope(openacc_runtime::instance(), {device_});
        for (const held_array& each : arrays_) each.use.slot->array().at.origin += each.array.range().shift();
    }

    /// Likewise for a reduction's variable, if the device has it. Throws `error` if the call needs it to.
    [[gnu::noinline]] void translate_variable(bound_slot& slot, bool waits) {
        bound_reduction& target = slot.reduction();
        const access guard(*this);
        target.place = openacc_runtime::instance().place_of(target.variable);
        if (acc_hostptr(target.variable) != nullptr || (host_reaches(target.place) && is_beyond_host(target.variable)))
            target.place = place_.affine_data_place();
        if (!host_reaches(target.place)) {
            if (!place_.reaches(target.place)) refuse_place(slot.name, target.place, place_);
            return;
        }
        held_array variable{{bytes_of(target), false}, {&slot}};
        if (!variable.array.range().is_present() || is_in_gaps(variable)) {
            if (!waits) refuse_host_variable(slot.name, "Make it present on the device");
            return;
        }
        hold(variable);
        if (variable.range != nullptr) {
            variable.range->define();
            variable.range->note_written(variable.array);
        }
        target.variable = reinterpret_cast<void*>(target.address(0) + variable.array.range().shift());
        target.place = place_.affine_data_place();
    }

    /// After the call has queued its work. Had it failed, what it was to fill would stay undefined, and not go back.
    [[gnu::noinline]] void commit() {
        const access guard(*this);
        for (const held_array& each : arrays_)
            if (each.range != nullptr && each.will_fill()) each.range->note_written(each.array);
    }

    /// Whether none of an array is present.
    static bool is_absent(const execution_place& place, const byte_array& bytes) {
        const openacc_mapping nothing(place);
        const access guard(nothing);
        return !table().is_partly_present(nothing.device_, host_array(bytes, false));
    }

    /// Copies some elements of the only array. The host's are the newest as long as the device's are undefined.
    void update(const host_array& part, bool to_host, bool waits) {
        const context_scope scope(openacc_runtime::instance(), {device_});
        if (mapped_range* const range = arrays_.front().range) {
            const std::lock_guard lock(table().mutex);
            if (to_host && !range->is_defined()) return;
            range->define();
        }
        part.update(place_, to_host, waits);
    }

private:
    struct held_array {
        host_array array;
        slot_use use;
        mapped_range* range = nullptr;  ///< Null if it is the caller who made it present.

        bool will_fill() const { return use.overwrites && range->is_filled_by(array); }
    };

    struct access {
        context_scope scope;
        std::lock_guard<std::mutex> lock{table().mutex};

        explicit access(const openacc_mapping& owner) : scope(openacc_runtime::instance(), {owner.device_}) {}
    };

    /// Once this one has ended, an error in the other runs the destructor.
    explicit openacc_mapping(const execution_place& place)
        : place_(place), device_(device_of(place.affine_data_place())) {}

    static mapped_ranges& table() { return mapped_ranges::instance(); }

    static std::string label(const held_array& each) {
        const char* const name = each.use.slot->name;
        return name == nullptr ? "the array" : std::string("'").append(name).append("'");
    }

    void add_missing(const held_array& each, bool may_map, std::vector<const held_array*>& missing) const {
        if (table().is_partly_present(device_, each.array))
            fail(
                "%s is only partly present on OpenACC device %d. Map all of it at once, the halo too, or use a view of "
                "just the part that is there.",
                label(each).c_str(), device_);
        if (!may_map)
            fail(
                "%s is on the host, and not present on OpenACC device %d. Map it with a stencil::mapping or a data "
                "directive. A run or fill_halo maps it itself if the back end's 'unmapped' is map.",
                label(each).c_str(), device_);
        missing.push_back(&each);
    }

    /// Arrays that overlap or interleave get one range.
    void map(std::vector<const held_array*>& missing) {
        std::ranges::sort(missing, {}, [](const held_array* each) { return each->array.range().first; });
        held_.reserve(missing.size());
        for (std::size_t first = 0, last = 1; first < missing.size(); first = last++) {
            const held_array& lowest = *missing[first];
            address_range all = lowest.array.range();
            for (; last < missing.size() && all.meets(missing[last]->array.range()); ++last)
                all.last = greatest(all.last, missing[last]->array.range().last);
            mapped_range& range = table().all.emplace_back(device_, all, label(lowest).c_str());
            held_.push_back(&range);
            range.holders = 1;
            for (std::size_t n = first; n < last; ++n) range.add_member(missing[n]->array);
            if (last > first + 1 || !lowest.use.overwrites || !range.is_filled_by(lowest.array)) range.define();
        }
    }

    bool is_in_gaps(const held_array& each) const {
        const mapped_range* const range = table().find(device_, each.array.range());
        return range != nullptr && !range->has(each.array);
    }

    /// Copies in what is needed after all, and notes what is written.
    void prepare() {
        const access guard(*this);
        for (const held_array& each : arrays_) {
            if (each.range == nullptr) continue;
            if (!each.will_fill()) each.range->define();
            if (each.range->is_defined() && each.use.writes) each.range->note_written(each.array);
        }
    }

    void hold(held_array& each) {
        each.range = table().find(device_, each.array.range());
        if (each.range == nullptr) return;
        held_.push_back(each.range);
        ++each.range->holders;
    }

    execution_place place_;
    int device_;
    bool is_scope_ = false;
    std::vector<held_array> arrays_;
    std::vector<mapped_range*> held_;
};

}  // namespace stencil::detail
