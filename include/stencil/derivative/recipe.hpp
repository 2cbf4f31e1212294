// A derivative as plain values: its slots, and how each of its stages is made from the original program.
#pragma once

#include "stencil/derivative/roles.hpp"

namespace stencil::detail {

/// The original's slots come first, then the derivative of each, and then these.
struct added_slot {
    int of = 0;            ///< The original's slot after which it is named.
    bool is_copy = false;  ///< It holds values of that slot, in their type. Otherwise it holds derivatives.
    bool flat = false;
    dimensions dims{};
    home hint = home::automatic;
    bool is_argument = false;
};

/// A stage's output gets a multiple of an input. Both are numbers of its accesses.
struct linear_term {
    int to = 0, from = 0;
    double weight = 1;

    /// As an input: the adjoint of the point with this route. It is its own inverse.
    static constexpr int adjoint_of(int route) { return -1 - route; }
};

/// Where the derivative of a stage finds and leaves what belongs to one point of the original. Each is the number of a
/// parameter, or `none`.
struct route {
    static constexpr int none = -1, zero = -2;

    access point{};  ///< By the functor's parameter.
    int value = none;
    int levels_back = 0;  ///< The value is at a lower level by so many.
    /// In a tangent, the point's derivative. In an adjoint, the seed, which is the access with that number.
    int derivative = none;
    bool is_wanted = false;  ///< A term has its adjoint.
    int leader = none;       ///< The route of its group's leader.
    double ratio = 0;
};

struct recipe_stage {
    enum class kind {
        names,    ///< It is dead, and has the names that a call binds.
        functor,  ///< One of the original's, on other slots.
        by_hand,  ///< Its `tangent`.
        tangent,
        adjoint,
        linear,
    };
    static constexpr int nowhere = -1, first_level = -2, last_level = -3;

    static constexpr levels end_level(int which) {
        return which == first_level ? levels_between(0, 1) : levels_between(long_column - 1, long_column);
    }

    kind what = kind::linear;
    int source = nowhere;  ///< The original's stage.
    /// The original's stages whose regions and interval it has.
    int plane_of = nowhere, levels_of = nowhere;
    footing keeps_to{};
    bool is_masked = false;
    halo_write in_halo = halo_write::none;
    workload work{};
    int pass = 0;
    order direction = order::parallel;
    span parameters{}, accesses{}, terms{}, routes{}, tests{};  ///< Its parts of the recipe's lists.
};

enum class derivative_fault { none, opaque, computed_index, column_overwritten, levels_beyond_column };

/// `List<T>` is a buffer while it is made, and then a list.
template <template <class> class List>
struct recipe_lists {
    List<added_slot> slots;
    List<recipe_stage> stages;
    List<int> parameters;
    List<access> accesses;  ///< By parameter, as in a trace.
    List<linear_term> terms;
    List<route> routes;
    List<position_test> tests;
    derivative_fault fault = derivative_fault::none;
    int faulty_stage = 0, faulty_slot = 0;
};

template <class T>
constexpr slice<const T> part_of(const T* all, span part) {
    return {all + part.lower, static_cast<int>(part.size())};
}

/// What the two modes share. It adds to the latest stage.
class recipe_builder : public recipe_lists<buffer> {
protected:
    using kind = recipe_stage::kind;

    constexpr recipe_builder(const differentiation& asked, slice<const bool> active, slice<const source_stage> sources)
        : recipe_lists(),
          asked_(asked),
          code_(asked.code),
          count_(asked.code.slots.size),
          active_(active),
          sources_(sources),
          history_(asked.code) {}

    constexpr int derivative_of(int slot) const { return count_ + slot; }
    constexpr int add_slot(const added_slot& slot) {
        slots.add(slot);
        return 2 * count_ + slots.count - 1;
    }
    constexpr bool is_temporary(int slot) const {
        return slot < 2 * count_ ? code_.slots[slot % count_].temporary : !slots[slot - 2 * count_].is_argument;
    }

    /// An argument that is not yet bound has the components that the stages name.
    constexpr dimensions dimensions_in(int slot) const {
        dimensions dims = code_.slots[slot % count_].dims;
        if (dims.rank > 0 && dims.size[0] > 0) return dims;
        const auto note = [&](const stage_info& stage) {
            for (const access& a : stage.accesses)
                for (int n = 0; a.slot == slot && n < a.indices.rank; ++n) {
                    dims.rank = a.indices.rank;
                    dims.size[n] = greatest(dims.size[n], a.indices[n] == subscripts::unknown ? 1 : a.indices[n] + 1);
                }
        };
        for (const stage_info& stage : code_.stages) note(stage);
        for (const source_stage& stage : sources_) note(stage.info);
        return dims;
    }

    static constexpr subscripts component_in(const dimensions& dims, int number) {
        subscripts indices;
        for (int n = 0; n < dims.rank; ++n) indices = indices.then(number / dims.count(n + 1) % dims.size[n]);
        return indices;
    }

    /// For a stage that may run on any one level. It asks for no longer a column than the original does.
    constexpr int one_level() const {
        for (const stage_info& stage : code_.stages)
            for (const index_t level : {stage.lower, stage.upper})
                if (level > 0 && !is_from_end(level)) return recipe_stage::first_level;
        return recipe_stage::last_level;
    }

    constexpr void start_pass(order direction) {
        if (direction != order::parallel || direction_ != order::parallel) ++pass_;
        direction_ = direction;
    }

    /// `plane_of` and `levels_of` are as in `recipe_stage`.
    constexpr recipe_stage& start(kind what, int source, int plane_of = recipe_stage::nowhere,
                                  int levels_of = recipe_stage::nowhere) {
        recipe_stage& stage = stages.add({what, source, plane_of, levels_of});
        stage.work.paths = 1;
        stage.pass = pass_;
        stage.direction = direction_;
        stage.parameters = {parameters.count, parameters.count};
        stage.accesses = {accesses.count, accesses.count};
        stage.terms = {terms.count, terms.count};
        stage.routes = {routes.count, routes.count};
        stage.tests = {tests.count, tests.count};
        return stage;
    }
    constexpr recipe_stage& latest() { return stages[stages.count - 1]; }

    constexpr void add_parameter(int slot) {
        parameters.add(slot);
        ++latest().parameters.upper;
    }

    /// The first that stands for a slot, which is added if there is none.
    constexpr int parameter_for(int slot) {
        const slice<const int> own = part_of(parameters.items, latest().parameters);
        for (int n = 0; n < own.size; ++n)
            if (own[n] == slot) return n;
        add_parameter(slot);
        return own.size;
    }

    /// Returns its number in the stage. Its `slot` is the recipe's.
    constexpr int add_access(access a) {
        a.slot = parameter_for(a.slot);
        a.component = 0;  // It is lowered again.
        const slice<const access> own = part_of(accesses.items, latest().accesses);
        for (int n = 0; n < own.size; ++n) {
            access& same = accesses.items[latest().accesses.lower + n];
            if (same.slot != a.slot || same.at != a.at || same.indices.bits != a.indices.bits ||
                same.any_level != a.any_level)
                continue;
            same.read = same.read || a.read, same.weak = same.weak || a.weak;
            same.written = same.written || a.written, same.certain = same.certain || a.certain;
            same.guards &= a.guards;
            return n;
        }
        accesses.add(a);
        ++latest().accesses.upper;
        return own.size;
    }

    /// A temporary is zero where nothing has written it.
    constexpr int add_read(int slot, offset at = {}, subscripts indices = {}) {
        access a{slot, at, true, false, false, false, indices};
        a.weak = is_temporary(slot);
        return add_access(a);
    }
    /// A linear stage sets it to the sum of its terms.
    constexpr int add_write(int slot, offset at = {}, subscripts indices = {}) {
        return add_access({slot, at, false, true, true, false, indices});
    }
    constexpr void add_term(int to, int from, double weight = 1) {
        terms.add({to, from, weight});
        ++latest().terms.upper;
        ++latest().work.cost, ++latest().work.operations;
    }
    constexpr void add_route(const route& own) {
        routes.add(own);
        ++latest().routes.upper;
    }

    /// Sets all the components of `to` to those of `from`, or to zero if that is -1.
    constexpr void add_copy(int to, int from, const dimensions& dims, offset at = {}) {
        for (int n = 0; n < dims.count(); ++n) {
            const int target = add_write(to, {}, component_in(dims, n));
            if (from >= 0) add_term(target, add_read(from, at, component_in(dims, n)));
        }
    }

    /// It has the functor's parameters first, for their types, and the tests that guard its reads.
    constexpr void start_derived(kind what, int source) {
        start(what, source, source, source).work = sources_[source].info.work;
        for (const int slot : sources_[source].parameters)
            if (slot < count_) add_parameter(slot);
        for (position_test test : sources_[source].info.tests) {
            if (test.slot >= 0) test.slot = parameter_for(test.slot);
            tests.add(test);
            ++latest().tests.upper;
        }
    }

    constexpr void add_names() {
        start(kind::names, recipe_stage::nowhere);
        for (int slot = 0; slot < count_; ++slot) add_parameter(slot);
        for (int slot = 0; slot < count_; ++slot) add_parameter(asked_.is_bound(slot) ? derivative_of(slot) : slot);
        add_write(add_slot({}));
    }

    /// Whether a stage that has no graph depends on a derivative, which is a fault if it writes one.
    constexpr bool check_opaque(int stage) {
        bool writes_active = false;
        int read = -1;
        for (const access& a : sources_[stage].info.accesses) {
            const int slot = a.slot % count_;
            if (!sources_[stage].is_active(a, active_)) continue;
            writes_active = writes_active || a.written;
            if ((a.read || !a.certain) && (!a.weak || asked_.is_input(slot) || !history_.is_first(stage, slot)))
                read = slot;
        }
        if (writes_active && read >= 0) refuse(derivative_fault::opaque, stage, read);
        return read >= 0;
    }

    constexpr void refuse(derivative_fault what, int stage, int slot) {
        fault = what;
        faulty_stage = stage;
        faulty_slot = slot;
    }

    const differentiation& asked_;
    const program& code_;
    int count_;
    slice<const bool> active_;
    slice<const source_stage> sources_;
    write_history history_;

private:
    int pass_ = 0;
    order direction_ = order::parallel;
};

}  // namespace stencil::detail
