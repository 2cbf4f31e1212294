// Traces a functor on the types of one call, which gives its graph. C++ itself thus finds the type of each node.
#pragma once

#include <type_traits>

#include "stencil/codegen/arithmetic.hpp"
#include "stencil/codegen/entries.hpp"
#include "stencil/codegen/tracing_lane.hpp"
#include "stencil/passes/trace/joins.hpp"
#include "stencil/passes/trace/tracer.hpp"

namespace stencil::detail {

using member_types = types<bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                           unsigned long, long long, unsigned long long, float, double>;

/// The members of a struct that a functor reads. A node cannot hold a pointer to one, so it has a number for that.
template <class Entry, class Types = member_types>
struct member_table {};

template <class Struct, class Precision, class... Ts>
struct member_table<members<Struct, Precision>, types<Ts...>> {
    static constexpr int capacity = 256;

    record<list<const Ts Struct::*, capacity>...> by_type{};

    /// Gives -1 if it has no room or no list for the member.
    template <class Member, class Owner>
    constexpr int number_of([[maybe_unused]] Member Owner::* member) {
        using type = std::remove_const_t<Member>;
        if constexpr ((std::is_same_v<type, Ts> || ...) &&
                      std::is_convertible_v<Member Owner::*, const Member Struct::*>) {
            constexpr int kind = first_parameter<int{std::is_same_v<type, Ts>}...>(1);
            auto& all = item<kind>(by_type);
            int n = 0;
            while (n < all.size && all.items[n] != member) ++n;
            if (n == all.size && n < capacity) all.add(member);
            if (n < capacity) return kind * capacity + n;
        }
        return -1;
    }

    template <int Number>
    constexpr auto member() const {
        return item<Number / capacity>(by_type)[Number % capacity];
    }
};

template <class Entry>
inline constexpr spread spread_of = is_number_entry<Entry> || is_struct_entry<Entry> ? spread::call : spread::point;
template <class T>
inline constexpr spread spread_of<rowless<T>> = spread::row;
template <int Axis>
inline constexpr spread spread_of<counter<Axis>> = Axis == 0 ? spread::point : spread::row;

/// What an accessor gives, but for members of a struct that have another type than this.
template <class Context, class Entry, bool Written>
using value_for =
    value<std::conditional_t<is_struct_entry<Entry>, typename Context::real,
                             std::conditional_t<Written, element_of<Entry>, promoted_type<element_of<Entry>>>>,
          Context>;

/// How a functor sees a member, as the entry of a bound number.
template <class Entry, class Owner, class Member>
struct member_entry {};
template <class Struct, class Precision, class Owner, class Member>
    requires(std::is_base_of_v<Owner, Struct> && plain<std::remove_cv_t<Member>>)
struct member_entry<members<Struct, Precision>, Owner, Member> : entry_for<Precision, Member> {};

template <class Entry, class Owner, class Member>
concept has_member = requires { typename member_entry<Entry, Owner, Member>::type; };

template <class Context, class Entry, bool Written>
struct tracing_accessor {
    using number_type = value_for<Context, Entry, Written>;
    using result = std::conditional_t<Written, number_type&, const number_type&>;
    template <class T>
    using variable = typename number_type::template variable<T>;

    recorder* path;
    value_pool<number_type>* pool;
    member_table<Entry>* table;
    int parameter;
    bool is_flat;  ///< All its levels are one.
    subscripts indices{};
    int subscript = -1;  ///< The node of the last that is computed.

    constexpr result operator()(int i = 0, int j = 0, int k = 0) const {
        if constexpr (is_struct_entry<Entry>) refuse::struct_as_number<Entry>();
        return value_at({i, j, is_flat ? 0 : k});
    }
    template <number K>
    constexpr result operator()(int i, int j, const K& k) const {
        return value_at({i, j}, node_for(k), level_kind::relative);
    }
    template <class Index>
    constexpr result operator()(int i, int j, const absolute_level<Index>& k) const {
        if constexpr (operand<Index>)
            return value_at({i, j}, node_for(k.index), level_kind::absolute);
        else
            return value_at({i, j}, node_for(k.index.level), level_kind::anchored);
    }

    template <class Owner, class Member>
    constexpr auto operator()(Member Owner::* /*member*/) const {
        refuse::not_that_struct<Owner, Member>();
    }
    template <class Owner, class Member>
        requires has_member<Entry, Owner, Member>
    constexpr decltype(auto) operator()(Member Owner::* member) const {
        using entry = member_entry<Entry, Owner, Member>;
        using type = decltype(+Member{});
        using held = std::conditional_t<std::is_arithmetic_v<Member>, std::remove_cv_t<Member>, type>;
        const int point = path->find({parameter}), number = table->number_of(member);
        path->notes.has_no_graph = path->notes.has_no_graph || number < 0;
        const symbol exact{
            path, path->built.add({opcode::member, scalar_of<held>, -1, -1, -1, point_bits(point, greatest(number, 0)),
                                   number < 0 ? spread::row : spread::call})};
        using shown = value<typename entry::type, Context>;
        const shown found = shown::template bound<typename entry::stored>(
            tracing_lane::convert<typename entry::stored, held>(exact), {});
        if constexpr (std::is_same_v<shown, number_type>)
            return static_cast<const shown&>(kept(found));
        else
            return shown(found);
    }

    template <operand Index>
    constexpr tracing_accessor operator[](const Index& index) const {
        tracing_accessor next = *this;
        if constexpr (number<Index>)
            next.indices = indices.then(subscripts::unknown);
        else
            next.indices = indices.then(static_cast<index_t>(index));
        if (next.indices[indices.rank] == subscripts::unknown)
            next.subscript = path->built.add({opcode::subscript, scalar::untyped, subscript, node_for(index)});
        return next;
    }

    constexpr recorder* traced_by() const { return path; }

private:
    template <class Index>
    constexpr int node_for(const Index& index) const {
        if constexpr (number<Index>)
            return path->node_of(data_as<whole_index<Index>, tracing_lane>(index), scalar_of<whole_index<Index>>);
        else
            return path->constant(scalar::i64, bits_of(op::cast<std::int64_t>::on(+index)));
    }

    constexpr number_type& kept(const number_type& given) const {
        number_type& added = pool->take();
        added.data = given.data;
        added.shadow = given.shadow;
        return added;
    }

    constexpr number_type& value_at(offset at, int level = -1, level_kind kind = {}) const {
        if (is_flat || is_number_entry<Entry>) level = -1;
        const int point = path->find({parameter, at, false, false, false, level >= 0, indices});
        const bool is_indexed = level >= 0 || subscript >= 0;
        if (const int home = path->home_of(point); home >= 0 && !is_indexed) return (*pool)[home];

        const auto load = [&](scalar type) {
            return symbol{
                path, path->built.add({opcode::load, type, subscript, level, -1,
                                       point_bits(point, level < 0 ? 0 : static_cast<int>(kind)), spread_of<Entry>})};
        };
        number_type* added = nullptr;
        if constexpr (is_number_entry<Entry>) {
            added =
                &kept(number_type::template bound<typename Entry::stored>(load(scalar_of<typename Entry::stored>), {}));
        } else {
            using type = element_of<Entry>;
            added = &kept({tracing_lane::convert<typename number_type::type, type>(load(scalar_of<type>)), {}});
        }
        if (Written || !is_indexed)
            path->hold(point, pool->used - 1, Written ? &added->data : nullptr, number_type::traced_type);
        return *added;
    }
};

/// `First` is the first parameter that stands for the same argument.
template <class Entry, bool Written, bool Flat, int First>
struct typed_parameter;

template <class Functor, class Real, class... Parameters>
struct typed_subject;

template <class Functor, class Real, class... Entries, bool... Written, bool... Flat, int... First>
struct typed_subject<Functor, Real, typed_parameter<Entries, Written, Flat, First>...> {
    static constexpr bool keeps_integers = (has_bound_integer<Entries> || ...);
    using shared = context<tracing_lane, Real, false, false, true, keeps_integers>;
    using tables = record<member_table<Entries>...>;
    static constexpr const parameter_role* roles = nullptr;

    record<value_pool<value_for<shared, Entries, Written>>...> pools;

    constexpr void call(recorder& path, tables& own) {
        ((item<First>(pools).used = 0), ...);
        call_functor<Functor>(
            tracing_accessor<shared, Entries, Written>{&path, &item<First>(pools), &item<First>(own), First, Flat}...);
    }
};

}  // namespace stencil::detail
