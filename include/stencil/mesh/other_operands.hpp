// The operands that are not data: matrices, globals, and the numbers of the element and the layer.
#pragma once

#include "stencil/mesh/operand.hpp"

namespace stencil::mesh::detail {

/// `Gaps` says whether an entry can be missing.
template <class Form, int Rows, int Columns, bool Gaps>
struct matrix_operand : operand_base {
    using type = element_in<Form>;
    using shape = entry_shape<Rows, Columns>;
    static constexpr int widest = sizeof(type), block = component_count<Form>, moved_singly = block * shape::count;
    template <class S>
    using cells = gathered<mode::increment, Form, S, shape::count>;

    type* values;
    const int* slots;

    matrix_operand(const use& given, data_place place)
        : values(reinterpret_cast<type*>(given.slot.array().at.origin)), slots(given.slots->positions.at(place)) {}

    template <class S>
    STENCIL_FN static auto accessor_for(const state<S>& /*state*/, cells<S>& own) {
        return accessor<mode::increment, Form, S, shape, output<mode::increment, type, S>>{own.cells, &own.fault};
    }

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void scatter(state<S>& /*state*/, const cells<S>& own, const Step& at) const {
        const spilled<type, S, block * shape::count> numbers(own.cells);
        for (int lane = 0; lane < S::width; ++lane) {
            if (!at.counts(lane)) continue;
            STENCIL_DETAIL_EACH
            for (int n = 0; n < shape::count; ++n) {
                const index_t slot = S::load(slots + at.node(lane) * shape::count + n);
                STENCIL_DETAIL_EACH
                for (int c = 0; c < block; ++c)
                    if (!Gaps || slot >= 0)
                        S::template put<mode::increment>(values + slot * block + c,
                                                         numbers(c * shape::count + n, lane));
            }
        }
    }
};

/// A global that is read. Floating point has the type of the data's, and a double keeps its digits until it meets that.
template <class Given, class Real>
struct constant_operand : operand_base {
    using given_type = element_in<Given>;
    using shown = std::conditional_t<std::is_floating_point_v<given_type>, Real, given_type>;
    using type =
        std::conditional_t<std::is_floating_point_v<given_type> && (sizeof(given_type) > sizeof(Real)), double, shown>;
    static constexpr int widest = sizeof(shown), count = component_count<Given>;
    template <class S>
    using cell = std::conditional_t<S::lanes::traces, traced_global<type>, type>;
    template <class S>
    struct cells {
        const cell<S>* numbers;
        int fault = 0;
        STENCIL_FN void pass_on(cells& /*results*/) const {}
    };

    type numbers[std::size_t{count}];

    constant_operand(const use& given, data_place /*place*/) {
        for (int n = 0; n < count; ++n)
            numbers[n] =
                op::cast<type>::on(static_cast<const given_type*>(given.slot.find<bound_struct>()->address)[n]);
    }

    template <class S, class Step>
    STENCIL_FN void gather(const state<S>& /*state*/, cells<S>& own, const Step& /*at*/) const {
        own.numbers = numbers;
    }

    template <class S>
    STENCIL_FN static auto accessor_for(const state<S>& /*state*/, cells<S>& own) {
        return accessor<mode::read, typename holding<Given, shown>::type, S, entry_shape<>, const cell<S>>{own.numbers,
                                                                                                           &own.fault};
    }
};

template <class Operand>
concept is_global = std::is_array_v<decltype(Operand::numbers)>;

/// A global result. Each lane has a total of its own until the thread ends.
template <mode Mode, class Form>
struct total_operand : operand_base {
    using target = reduction_for<Mode, element_in<Form>>;
    using type = typename target::type;
    using form = typename holding<Form, type>::type;
    static constexpr int widest = sizeof(type), count = component_count<Form>;
    template <class S>
    using cells = gathered<Mode, form, S, 1>;
    template <class S>
    struct state {
        output<Mode, type, S> totals[std::size_t{count}];
    };

    int first_word;

    total_operand(const use& given, data_place /*place*/) : first_word(given.first_total) {}

    template <class S>
    STENCIL_FN static auto accessor_for(const state<S>& /*state*/, cells<S>& own) {
        return accessor<Mode, form, S, entry_shape<>, output<Mode, type, S>>{own.cells, &own.fault};
    }

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void scatter(state<S>& kept, const cells<S>& own, const Step& at) const {
        STENCIL_DETAIL_EACH
        for (int n = 0; n < count; ++n)
            kept.totals[n].held = combined<Mode>(kept.totals[n].held, at.contribution(own.cells[n]));
    }

    template <class S, class Sink>
    STENCIL_DETAIL_INLINE void finish(const state<S>& kept, const Sink& sink) const {
        STENCIL_DETAIL_EACH
        for (int n = 0; n < count; ++n)
            sink.template add<Mode, type>(first_word + n, across_lanes<Mode>(kept.totals[n].held));
    }

    void for_each_total(const auto& action) const {
        for (int n = 0; n < count; ++n) action(reduction_for<Mode, type>{}, first_word + n);
    }
};

template <class T>
struct index_operand : operand_base {
    static constexpr int widest = sizeof(T);
    template <class S>
    using cells = gathered<mode::read, T, S, 1>;

    template <class S>
    STENCIL_FN static auto accessor_for(const state<S>& /*state*/, cells<S>& own) {
        return accessor<mode::read, T, S, entry_shape<>, value<T, S>>{own.cells, &own.fault};
    }
};

struct layer_operand : index_operand<int> {
    layer_operand(const use& /*given*/, data_place /*place*/) {}

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void gather(const state<S>& /*state*/, cells<S>& own, const Step& at) const {
        own.cells[0].data = S::lanes::numbers() + at.layer;
    }
};

struct element_operand : index_operand<index_t> {
    const index_t* numbers;  ///< Null unless the set is divided.

    element_operand(const use& given, data_place place) : numbers(given.loop->numbers.at(place)) {}

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void gather(const state<S>& /*state*/, cells<S>& own, const Step& at) const {
        own.cells[0] = lanes_from<index_t, S>(loader<Step>{numbers, at}, indices<S::width>{});
    }

private:
    template <class Step>
    struct loader {
        const index_t* numbers;
        const Step& at;

        STENCIL_DETAIL_INLINE index_t operator()(int lane) const {
            return numbers == nullptr ? at.element(lane) : Step::setting::load(numbers + at.element(lane));
        }
    };
};

}  // namespace stencil::mesh::detail
