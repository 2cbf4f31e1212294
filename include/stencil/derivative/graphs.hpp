// The graph of each stage of a derivative, on the types of one call.
#pragma once

#include "stencil/derivative/recipe.hpp"

namespace stencil::detail {

/// What a load of a parameter gives, and what is stored to it.
struct parameter_type {
    scalar loaded = scalar::untyped, stored = scalar::untyped;
    spread varies = spread::point;
};

/// One stage of a recipe, with its parts of the lists.
struct stage_recipe {
    recipe_stage::kind what;
    slice<const access> accesses;
    slice<const linear_term> terms;
    slice<const route> routes;
    slice<const parameter_type> types;
    scalar real;
};

/// In the form of a trace.
class derived_graph {
public:
    graph_builder built;
    buffer<access> points;
    int stores = -1;
    /// With its types the functor needs a value that the analysis did not foresee, or truncates one of a group's reads.
    bool is_unforeseen = false;

    /// The functor's graph is `traced`. A linear stage has none.
    constexpr derived_graph(const stage_recipe& recipe, const graph& traced, int traced_stores)
        : recipe_(recipe),
          rules_(built, recipe.real),
          original_({traced.nodes, traced.points, true}, traced_stores),
          nodes_(all_of(original_.built.nodes)) {
        if (recipe.what == recipe_stage::kind::tangent)
            add_tangent();
        else if (recipe.what == recipe_stage::kind::adjoint)
            add_adjoint();
        else
            add_linear({});
    }

private:
    constexpr int point_for(const access& a) {
        for (int n = 0; n < points.count; ++n)
            if (const access& known = points.items[n]; known.slot == a.slot && known.at == a.at &&
                                                       known.indices.bits == a.indices.bits &&
                                                       known.any_level == a.any_level)
                return n;
        points.add({a.slot, a.at, false, false, false, a.any_level, a.indices});
        return points.count - 1;
    }

    /// `like` has the computed indices, if there are any.
    constexpr int load(const access& a, scalar type, node like = {}) {
        const parameter_type own = recipe_.types[a.slot];
        if (own.varies == spread::call) like.b = -1;
        return rules_.converted(built.add({opcode::load, own.loaded, like.a, like.b, -1,
                                           point_bits(point_for(a), like.b < 0 ? 0 : like.detail()), own.varies}),
                                type);
    }

    /// A value of -1 is zero.
    constexpr void store(const access& a, int value) {
        const scalar type = recipe_.types[a.slot].stored;
        value = value < 0 ? built.add({opcode::constant, type}) : rules_.converted(value, type);
        stores = built.add({opcode::store, type, value, stores, -1, point_bits(point_for(a))});
    }

    /// The route of one of the functor's points. A number has no computed levels, though the analysis may see some.
    constexpr int route_of(int point) const {
        const access& a = original_.points[point];
        int found = -1;
        for (int n = 0; n < recipe_.routes.size; ++n)
            if (const access& b = recipe_.routes[n].point; a.slot == b.slot && a.at == b.at &&
                                                           a.indices.bits == b.indices.bits &&
                                                           (a.any_level == b.any_level || found < 0))
                found = n;
        return found;
    }

    /// Copies the functor's nodes, and returns the number of each.
    template <class Load>
    constexpr buffer<int> copy_nodes(Load copy_load) {
        buffer<int> number(nodes_.size);
        for (int n = 0; n < nodes_.size; ++n) {
            node x = nodes_.first[n];
            if (x.a >= 0) x.a = number.items[x.a];
            if (x.b >= 0) x.b = number.items[x.b];
            if (x.c >= 0) x.c = number.items[x.c];
            if (x.what == opcode::member) x.bits = point_bits(point_for(original_.points[x.point()]), x.detail());
            number.items[n] = x.what == opcode::load ? copy_load(x) : built.add(x);
        }
        return number;
    }

    constexpr void add_tangent() {
        const buffer<int> number = copy_nodes([this](node x) {
            x.bits = point_bits(point_for(original_.points[x.point()]), x.detail());
            return built.add(x);
        });
        const auto derivative_at = [this](int point) {
            access a = original_.points[point];
            a.slot = recipe_.routes[route_of(point)].derivative;
            return a;
        };
        const buffer<int> tangents(nodes_.size, -1);
        for (int n = 0; n < nodes_.size; ++n) {
            const node& x = nodes_.first[n];
            const scalar type = rules_.type_for(number[n]);
            int& own = tangents.items[n];
            if (x.what == opcode::load && derivative_at(x.point()).slot >= 0)
                own = load(derivative_at(x.point()), type, built.nodes[number[n]]);
            if (x.what == opcode::select && x.type >= scalar::f32 && tangents[x.b] >= 0 && tangents[x.c] >= 0) {
                own = built.select(number[x.a], rules_.converted(tangents[x.b], type),
                                   rules_.converted(tangents[x.c], type));
                continue;
            }
            for (int operand = 0; operand < 3; ++operand)
                if (const int from = operand_of(x, operand);
                    from >= 0 && tangents[from] >= 0 && passes_derivative(x, operand))
                    own = rules_.sum(own, rules_.through(number[n], operand, rules_.converted(tangents[from], type)));
        }
        for (const node& result : original_.results) {
            store(original_.points[result.point()], number[result.a]);
            if (const access a = derivative_at(result.point()); a.slot >= 0) store(a, tangents[result.a]);
        }
    }

    constexpr void add_adjoint() {
        buffer<int> missing;
        const buffer<int> number = copy_nodes([&](const node& x) {
            const route& own = recipe_.routes[route_of(x.point())];
            access a = original_.points[x.point()];
            if (own.value == route::zero) return built.add({opcode::constant, x.type});
            if (own.value != route::none) a.slot = own.value, a.at.k -= own.levels_back;
            if (own.value != route::none) return load(a, x.type, x);
            return missing.add(
                built.add({opcode::load, x.type, -1, -1, -1, point_bits(max_accesses + x.point()), x.varies}));
        });
        const buffer<bool> depends(nodes_.size);
        for (int n = 0; n < nodes_.size; ++n) {
            const node& x = nodes_.first[n];
            depends.items[n] = x.what == opcode::load && recipe_.routes[route_of(x.point())].is_wanted;
            for (int operand = 0; operand < 3 && !depends.items[n]; ++operand)
                depends.items[n] = operand_of(x, operand) >= 0 && depends.items[operand_of(x, operand)] &&
                                   passes_derivative(x, operand);
        }
        const buffer<int> adjoints(nodes_.size, -1), results(recipe_.routes.size, -1);
        const auto give = [&](int to, int amount) {
            adjoints.items[to] = rules_.sum(adjoints[to], rules_.converted(amount, rules_.type_for(number[to])));
        };
        for (const node& result : original_.results)
            if (const int seed = recipe_.routes[route_of(result.point())].derivative; seed >= 0 && depends[result.a])
                give(result.a, load(recipe_.accesses[seed], rules_.type_for(number[result.a])));
        for (int n = nodes_.size - 1; n >= 0; --n) {
            const node& x = nodes_.first[n];
            if (adjoints[n] < 0) continue;
            if (x.what == opcode::load) {
                int& sum = results.items[route_of(x.point())];
                sum = rules_.sum(sum, rules_.converted(adjoints[n], recipe_.real));
            }
            for (int operand = 0; operand < 3; ++operand)
                if (const int from = operand_of(x, operand);
                    from >= 0 && depends[from] && passes_derivative(x, operand))
                    give(from, rules_.through(number[n], operand, adjoints[n]));
        }
        add_linear(all_of(results));
        is_unforeseen = needs_any(missing) || breaks_groups();
    }

    constexpr bool needs_any(const buffer<int>& some) const {
        const buffer<bool> is_live(built.nodes.count);
        is_live.items[stores] = true;
        for (int n = stores; n >= 0; --n)
            for (const int from : {built.nodes.items[n].a, built.nodes.items[n].b, built.nodes.items[n].c})
                if (from >= 0 && is_live.items[n]) is_live.items[from] = true;
        for (const int n : some)
            if (is_live[n]) return true;
        return false;
    }

    /// The analysis cannot know that a variable holds integers, and so takes an assignment to one to be linear.
    constexpr bool breaks_groups() const {
        bool truncates = false;
        for (const node& x : nodes_)
            truncates =
                truncates || (x.what == opcode::convert && x.type < scalar::f32 && nodes_[x.a].type >= scalar::f32);
        if (!truncates) return false;
        const buffer<adjoint_sample> at_nodes(nodes_.size), samples(recipe_.routes.size);
        for (const node& result : original_.results)
            if (const int n = route_of(result.point()); recipe_.routes[n].derivative >= 0)
                at_nodes.items[result.a].add(adjoint_sample::arbitrary(n, 3), 1);
        spread_samples(nodes_, at_nodes.items);
        for (int n = 0; n < nodes_.size; ++n)
            if (nodes_[n].what == opcode::load) samples.items[route_of(nodes_[n].point())] = at_nodes[n];
        for (int n = 0; n < samples.count; ++n) {
            const route& own = recipe_.routes[n];
            if (own.leader < 0 || !recipe_.routes[own.leader].is_wanted ||
                (samples[n].is_zero() && samples[own.leader].is_zero()))
                continue;
            if (op::absolute::on(samples[n].ratio_to(samples[own.leader], 1e-5) / own.ratio - 1) > 1e-5) return true;
        }
        return false;
    }

    /// Terms whose weights have one size are summed before they are multiplied.
    constexpr void add_linear(slice<const int> adjoints) {
        const slice<const linear_term> terms = recipe_.terms;
        const buffer<bool> is_done(terms.size);
        for (int to = 0; to < recipe_.accesses.size; ++to) {
            if (!recipe_.accesses[to].written) continue;
            const scalar type = recipe_.types[recipe_.accesses[to].slot].stored;
            int total = -1;
            for (int first = 0; first < terms.size; ++first) {
                if (terms[first].to != to || is_done[first]) continue;
                const double size = op::absolute::on(terms[first].weight);
                int sum = -1;
                for (int n = first; n < terms.size; ++n) {
                    if (terms[n].to != to || op::absolute::on(op::absolute::on(terms[n].weight) - size) > 4e-16 * size)
                        continue;
                    is_done.items[n] = true;
                    const int from = terms[n].from;
                    const int term = from >= 0 ? load(recipe_.accesses[from], type)
                                               : rules_.converted(adjoints[linear_term::adjoint_of(from)], type);
                    if (term < 0) continue;
                    sum = rules_.sum(sum, terms[n].weight < 0 ? built.add({opcode::negate, type, term}) : term);
                }
                if (size != 1 && sum >= 0)
                    sum = built.add(
                        {opcode::multiply, type, sum, built.add({opcode::constant, type, -1, -1, -1, bits_of(size)})});
                total = rules_.sum(total, sum);
            }
            store(recipe_.accesses[to], total);
        }
    }

    const stage_recipe& recipe_;
    partials rules_;
    open_graph original_;
    slice<const node> nodes_;
};

/// A `derived_graph` as a constant. If its lists are too short, they have only their lengths.
template <int Capacity>
struct derived_tables {
    list<node, Capacity> nodes;
    list<access, Capacity / 2> points;
    int stores = -1;
    bool is_unforeseen = false;

    constexpr derived_tables(const stage_recipe& recipe, const graph& traced, int traced_stores) {
        const derived_graph made(recipe, traced, traced_stores);
        is_unforeseen = made.is_unforeseen;
        graph_builder live;
        // NOLINTNEXTLINE(misc-const-correctness): its items are changed.
        buffer<int> number(made.built.nodes.count, -1);
        if (!is_unforeseen) stores = live.copy(made.built.nodes.items, made.stores, number.items);
        nodes.assign(live.nodes);
        points.assign(made.points);
    }

    constexpr int needed() const { return greatest(nodes.size, 2 * points.size); }
};

}  // namespace stencil::detail
