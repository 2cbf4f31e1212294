// The accessors with which a traced functor itself is called.
#pragma once

#include <new>

#include "stencil/codegen/readers.hpp"
#include "stencil/language/accessor.hpp"

namespace stencil::detail {

/// Holds what a call has read, as its accessors give references. A path that reads more than the trace saw starts
/// again.
template <std::size_t Bytes, std::size_t Alignment, int Count>
struct read_values {
    struct alignas(Alignment) place {
        std::byte bytes[Bytes];
    };

    place places[std::size_t{Count}];
    unsigned used = 0;

    template <class Value>
    STENCIL_DETAIL_INLINE const Value& keep(const Value& given) {
        static_assert(sizeof(Value) <= Bytes && alignof(Value) <= Alignment);
        return *::new (static_cast<void*>(places[used++ % Count].bytes)) Value(given);
    }
};

/// What the indices in [] so far have picked of a slot that is written.
struct written_component {
    int number = 0;  ///< In the order of an array's elements.
    int code = 0;    ///< Of an index that is out of range.
};

/// What all the accessors of one call share. `Call` is a `direct_call`.
template <class Call>
struct direct_accessor {
    using shared = typename Call::shared;
    using lanes = typename shared::lanes;
    template <class T>
    using variable = typename value<bool, shared>::template variable<T>;

    checked_path<lanes>* path;
    typename shared::link fork;
    int slot;
    subscripts seen{};  ///< As the trace has them.

protected:
    /// Reports a point that the plan does not provide for, and says whether this is one.
    STENCIL_DETAIL_INLINE bool is_missed([[maybe_unused]] offset at, [[maybe_unused]] bool any_level) const {
        if constexpr (Call::is_sampled) {
            if (Call::is_traced(slot, at, any_level, seen)) return false;
            path->note(lanes::broadcast(stray_access{stray::untraced, slot}.code()));
        }
        return Call::is_sampled;
    }

    template <operand Index>
    STENCIL_FN static auto whole(const Index& index) {
        if constexpr (number<Index>)
            return data_as<whole_index<Index>, lanes>(index);
        else
            return op::cast<index_t>::on(+index);
    }

    template <operand Index>
    STENCIL_FN subscripts seen_with(const Index& index) const {
        if constexpr (number<Index>)
            return seen.then(subscripts::unknown);
        else
            return seen.then(whole(index));
    }

    /// An index that is computed is the same in all lanes, as the plan gives such a stage only one.
    template <class Form, int Dimension, operand Index>
    STENCIL_DETAIL_INLINE written_component component_after(written_component earlier, const Index& given) const {
        const index_t size = dimension_size<Form, Dimension>(1), asked = index_in(whole(given), 0);
        if (!span{0, size}.holds(asked))
            earlier.code = stray_access{stray_after(stray::component, Dimension), slot, asked}.code();
        if constexpr (number<Index> && shared::checks)
            earlier.code = greatest<int>(earlier.code, lanes::at(given.stray, 0));
        return {static_cast<int>(earlier.number * size + clamped<index_t>(asked, 0, size - 1)), earlier.code};
    }
};

// These are concepts, as nvcc's device pass misjudges such a test of a member.
template <class Reader, class Lanes, class Level>
concept checks_indices = requires(const Reader& from, const Level& level) { from.template codes_of<Lanes>(level); };
template <class Reader>
concept has_edges = requires(const Reader& from) { from.is_outside(offset{}); };

/// For a slot that the stage only reads. The indices in [] that it has been given so far are `Subscripts`.
template <class Call, class Entry, class Reader, class... Subscripts>
struct reading_accessor : direct_accessor<Call> {
    using shared = typename Call::shared;
    using lanes = typename shared::lanes;
    using result = value_for<shared, Entry, false>;

    Reader from;
    typename Call::values* values;
    bool is_guarded;  ///< Some test of the position is taken to keep its reads within the array.
    record<Subscripts...> component{};
    value<bool, shared> indices_used{};  ///< It depends on those indices.

    STENCIL_DETAIL_INLINE const result& operator()(int i = 0, int j = 0, int k = 0) const {
        if constexpr (is_struct_entry<Entry>) refuse::struct_as_number<Entry>();
        return read({i, j, k}, own_level{}, 0, indices<int{sizeof...(Subscripts)}>{});
    }
    template <number K>
    STENCIL_DETAIL_INLINE const result& operator()(int i, int j, const K& k) const {
        return at_level<level_kind::relative>(i, j, k);
    }
    template <class Index>
    STENCIL_DETAIL_INLINE const result& operator()(int i, int j, const absolute_level<Index>& k) const {
        if constexpr (operand<Index>)
            return at_level<level_kind::absolute>(i, j, k.index);
        else
            return at_level<level_kind::anchored>(i, j, k.index.level);
    }

    template <class Owner, class Member>
    STENCIL_DETAIL_INLINE auto operator()(Member Owner::* /*member*/) const {
        refuse::not_that_struct<Owner, Member>();
    }
    template <class Owner, class Member>
        requires has_member<Entry, Owner, Member>
    STENCIL_DETAIL_INLINE const auto& operator()(Member Owner::* member) const {
        using entry = member_entry<Entry, Owner, Member>;
        using stored = typename entry::stored;
        return values->keep(value<typename entry::type, shared>::template bound<stored>(
            static_cast<stored>(from.whole->*member), this->fork));
    }

    template <operand Index>
    STENCIL_DETAIL_INLINE auto operator[](const Index& index) const {
        return with(index, indices<int{sizeof...(Subscripts)}>{});
    }

private:
    template <class Index, int... Earlier>
    STENCIL_DETAIL_INLINE auto with(const Index& index, std::integer_sequence<int, Earlier...> /*earlier*/) const {
        reading_accessor<Call, Entry, Reader, Subscripts..., decltype(this->whole(index))> next{
            {this->path, this->fork, this->slot, this->seen_with(index)}, from,        values, is_guarded,
            {{item<Earlier>(component)}..., {this->whole(index)}},        indices_used};
        next.indices_used.join(index);
        return next;
    }

    template <level_kind Kind, class Index>
    STENCIL_DETAIL_INLINE const result& at_level(int i, int j, const Index& index) const {
        return read({i, j}, computed_level<Kind, decltype(this->whole(index))>{this->whole(index)}, index,
                    indices<int{sizeof...(Subscripts)}>{});
    }

    template <class Level, class Index, int... Dimensions>
    STENCIL_DETAIL_INLINE const result& read(offset at, [[maybe_unused]] const Level& level,
                                             [[maybe_unused]] const Index& index,
                                             std::integer_sequence<int, Dimensions...> /*dimensions*/) const {
        constexpr bool any_level = !std::is_same_v<Level, own_level>;
        constexpr bool is_indexed =
            shared::checks && (any_level || sizeof...(Subscripts) > 0) && checks_indices<Reader, lanes, Level>;
        using type = typename Reader::type;
        if constexpr (is_number_entry<Entry>) {
            return values->keep(result::template bound<type>(from.template read<one_lane>(at), this->fork));
        } else {
            value<type, shared> found(typename lanes::template of<type>{}, this->fork);
            if (this->is_missed(at, any_level)) return values->keep(result(found));
            if constexpr (is_indexed) {
                found.data = from.template gather<lanes>(at, level, item<Dimensions>(component)...);
                found.stray = from.template codes_of<lanes>(level, item<Dimensions>(component)...);
                found.join(indices_used);
                found.join(index);
            } else {
                found.data = from.template read<lanes>(at, index_in(item<Dimensions>(component), 0)...);
            }
            if constexpr (shared::checks && !any_level && has_edges<Reader>)
                if (is_guarded && from.is_outside(at))
                    found.stray = lanes::broadcast(stray_access{stray::unguarded, this->slot}.code());
            return values->keep(result(found));
        }
    }
};

/// The variables of a slot that the stage writes. The first spare one stands in for a point that is not among them, and
/// the second keeps that one's code.
template <class Value, int Count>
struct written_values {
    Value at[std::size_t{Count}];
    Value spare[2];
};

template <class Call, class Value, class Form, int Taken = 0>
struct writing_accessor : direct_accessor<Call> {
    using lanes = typename Value::lanes;

    Value* cells;
    Value* spare;
    box_index index;
    written_component component{};

    template <class K = int>
    STENCIL_DETAIL_INLINE Value& operator()(int i = 0, int j = 0, [[maybe_unused]] const K& k = {}) const {
        offset at{i, j};
        if constexpr (plain<K>) at.k = static_cast<int>(k);
        if constexpr (Call::shared::checks)
            if (component.code != 0) [[unlikely]]
                return stand_in();
        if (this->is_missed(at, false)) return *spare;
        constexpr int components = dimensions_of<Form>.count();
        return cells[index(at.i, at.j, at.k) * components + component.number];
    }

    template <operand Index>
    STENCIL_DETAIL_INLINE writing_accessor<Call, Value, Form, Taken + 1> operator[](const Index& given) const {
        return {{this->path, this->fork, this->slot, this->seen_with(given)},
                cells,
                spare,
                index,
                this->template component_after<Form, Taken>(component, given)};
    }

    /// It is a fault to have assigned the stand-in, as it is to use its value.
    STENCIL_DETAIL_INLINE static void settle(const Value& stand_in, typename Value::lanes::template of<int> given) {
        if constexpr (Call::shared::checks)
            if (lanes::at(stand_in.stray, 0) != lanes::at(given, 0) || lanes::at(stand_in.data, 0) != 0)
                stand_in.fork->note(given);
    }

private:
    STENCIL_DETAIL_INLINE Value& stand_in() const {
        settle(*spare, spare[1].stray);
        spare->data = typename Value::data_type{};
        spare->stray = spare[1].stray = lanes::broadcast(component.code);
        return *spare;
    }
};

}  // namespace stencil::detail
