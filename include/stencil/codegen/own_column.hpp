// For a stage of a sweep that reaches its own output at a computed level. Any two of its accesses may then be one
// element, so they share their variables, which go back to memory after the call.
#pragma once

#include "stencil/codegen/direct_accessors.hpp"
#include "stencil/codegen/frame.hpp"

namespace stencil::detail {

/// The elements of one column that a call has touched, up to `Count`. `Reader` is a `gatherer`.
template <class Value, class Reader, int Count>
class own_column {
    using type = typename Value::type;
    using lanes = typename Value::lanes;

public:
    // NOLINTNEXTLINE(*-member-init): a value is made as it is taken.
    STENCIL_DETAIL_INLINE own_column(const Reader& array, checked_path<lanes>& path) : array_(array), path_(&path) {}

    STENCIL_DETAIL_INLINE index_t own_level() const { return array_.from.point.k; }
    STENCIL_DETAIL_INLINE index_t nk() const { return array_.nk; }

    /// `code` is that of an index that is out of range, or zero. The analysis has provided for a constant offset in a
    /// temporary.
    STENCIL_DETAIL_INLINE Value& at(index_t level, int component, bool is_computed, int code) {
        const bool is_provided = !is_computed && array_.is_temporary;
        if (code == 0 && !is_provided && !array_.levels().holds(level))
            code = stray_access{stray::level, array_.slot, level}.code();
        for (int n = 0; n < used_; ++n)
            if (entries_[n].level == level && entries_[n].component == component && entries_[n].code == code)
                return values_[n];
        if (used_ == Count) {
            path_->note(stray_access{stray::untraced, array_.slot}.code());
            return values_[0];
        }
        entry& added = entries_[used_] = {level, component, code, is_provided || span{0, nk()}.holds(level), type{}};
        if (code == 0) added.before = lanes::template load<type>(address_of(added));
        Value& variable = *::new (static_cast<void*>(values_ + used_++)) Value(added.before, path_);
        variable.stray = code;
        return variable;
    }

    STENCIL_DETAIL_INLINE void write_back() const {
        for (int n = 0; n < used_; ++n) {
            const entry& own = entries_[n];
            using bits = type_of<std::is_floating_point_v<type> ? (sizeof(type) == 4 ? scalar::u32 : scalar::u64)
                                                                : scalar_of<type>>;
            if (__builtin_bit_cast(bits, values_[n].data) == __builtin_bit_cast(bits, own.before) &&
                values_[n].stray == own.code)
                continue;
            path_->note(greatest(own.code, values_[n].stray));
            if (own.code == 0 && own.is_writable)
                lanes::template store<type>(address_of(own), values_[n].data);
            else if (own.code == 0)
                path_->note(stray_access{stray::written_level, array_.slot, own.level}.code());
        }
    }

private:
    struct entry {
        index_t level;
        int component, code;
        bool is_writable;
        type before;
    };

    STENCIL_DETAIL_INLINE auto address_of(const entry& own) const {
        return array_.from.template address<lanes>(
            {array_.from.point.i, array_.from.point.j, own.level}, {},
            component_shift<typename decltype(array_.from)::form>(array_.from.array, own.component));
    }

    Reader array_;
    checked_path<lanes>* path_;
    int used_ = 0;
    entry entries_[std::size_t{Count}]{};
    Value values_[std::size_t{Count}];
};

struct no_column_values {
    STENCIL_DETAIL_INLINE static void write_back() {}
};

template <class Call, class Value, class Column, class Form, int Taken = 0>
struct own_column_accessor : direct_accessor<Call> {
    Column* column;
    written_component component{};

    STENCIL_DETAIL_INLINE Value& operator()(int i = 0, int j = 0, int k = 0) const {
        return at(i, j, column->own_level() + k, false, 0);
    }
    template <number K>
    STENCIL_DETAIL_INLINE Value& operator()(int i, int j, const K& k) const {
        return at(i, j, column->own_level() + index_in(this->whole(k), 0), true, k.stray);
    }
    template <class Index>
    STENCIL_DETAIL_INLINE Value& operator()(int i, int j, const absolute_level<Index>& k) const {
        if constexpr (number<Index>)
            return at(i, j, index_in(this->whole(k.index), 0), true, k.index.stray);
        else if constexpr (plain<Index>)
            return at(i, j, this->whole(k.index), true, 0);
        else
            return at(i, j, level_in(k.index.level, column->nk()), true, 0);
    }

    template <operand Index>
    STENCIL_DETAIL_INLINE own_column_accessor<Call, Value, Column, Form, Taken + 1> operator[](
        const Index& given) const {
        return {{this->path, this->fork, this->slot},
                column,
                this->template component_after<Form, Taken>(component, given)};
    }

private:
    STENCIL_DETAIL_INLINE Value& at(int i, int j, index_t level, bool is_computed, int code) const {
        if (i != 0 || j != 0) code = stray_access{stray::untraced, this->slot}.code();
        return column->at(level, component.number, is_computed, greatest(code, component.code));
    }
};

}  // namespace stencil::detail
