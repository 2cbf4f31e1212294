// Which slots of a program have derivatives, and what the adjoint of each of its stages needs.
#pragma once

#include "stencil/analysis/dataflow.hpp"
#include "stencil/passes/canonical_order.hpp"
#include "stencil/passes/read_groups.hpp"
#include "stencil/passes/trace/tracer.hpp"

namespace stencil::detail {

/// What a derivative must know of a slot, besides its `slot_info`.
struct slot_request {
    bool is_real = true;    ///< It holds floating point, and is no minimum or maximum.
    bool is_named = false;  ///< It is one of the arguments to differentiate by.
    summary gradient = summary::none;  ///< What its derivative is bound to.
};

/// A program, and what it is to be differentiated by.
struct differentiation {
    program code;
    dataflow flow;
    slice<const slot_request> requests;
    bool in_parts = false;

    constexpr bool is_output(int slot) const { return !code.slots[slot].temporary && !flow.slots[slot].written.empty(); }
    /// Whether the derivative that an argument has at the start counts.
    constexpr bool is_input(int slot) const {
        return requests[slot].is_real && (requests[slot].is_named || (is_output(slot) && flow.slots[slot].used));
    }
    /// Whether a call binds the derivative of a slot.
    constexpr bool is_bound(int slot) const { return is_input(slot) || (requests[slot].is_real && is_output(slot)); }
};

/// Of each slot: whether it depends on an input.
template <int Slots>
constexpr list<bool, Slots> find_active(const differentiation& asked) {
    list<bool, Slots> active;
    for (int slot = 0; slot < Slots; ++slot) active.add(asked.is_input(slot));
    for (bool changed = true; std::exchange(changed, false);)
        for (const stage_info& stage : asked.code.stages) {
            bool depends = false;
            for (const access& a : stage.accesses) depends = depends || (a.read && active[a.slot]);
            for (const access& a : stage.accesses)
                if (depends && a.written && asked.requests[a.slot].is_real && !active[a.slot])
                    changed = active[a.slot] = true;
        }
    return active;
}

/// What the adjoint makes of one access of a stage. It computes the groups that are gathered at offsets apart from the
/// rest, if that is cheap, so two bits say which of those parts needs something.
struct access_role {
    static constexpr unsigned at_point = 1, at_offsets = 2;

    int leader = -1;           ///< The first access of its group, or -1 if it has no adjoint.
    double ratio = 0;          ///< Of its adjoint to the leader's.
    bool keeps_seed = false;   ///< It is updated in place, and its adjoint is just its own seed.
    unsigned part = at_point;  ///< Of a leader.
    unsigned value_for = 0, seed_for = 0;
};

/// A stage as its derivative sees it.
struct source_stage {
    /// If `by_hand`, these are of the functor's `tangent`, whose derivatives have the slots that follow the program's.
    stage_info info{};
    slice<const int> parameters{};  ///< Likewise.
    bool by_hand = false;
    slice<const access_role> roles{};
    int cost_at_point = 0, cost_at_offsets = 0;

    constexpr bool is_opaque() const {
        return info.by_lane || info.work.is_sampled || info.work.effort > max_graph_effort;
    }
    /// Whether an access has a derivative, or by hand is one.
    constexpr bool is_active(const access& a, slice<const bool> active) const {
        return (a.slot >= active.size) == by_hand && active[a.slot % active.size];
    }
    constexpr int parameter_of(int slot) const {
        int n = 0;
        while (parameters[n] != slot) ++n;
        return n;
    }
};

/// Finds the roles from the graph of a trace without types. With no such graph, it assumes the worst.
class role_finder {
public:
    buffer<access_role> roles;
    int cost_at_point = 0, cost_at_offsets = 0;

    constexpr role_finder(const differentiation& asked, slice<const bool> active, const source_stage& stage,
                          const trace_view& traced)
        : roles(stage.info.accesses.size),
          stage_(stage),
          all_(stage.info.accesses),
          active_(active),
          is_known_(knows_graph(asked, stage, traced)),
          graph_(is_known_ ? graph{traced.nodes, traced.accesses, true} : graph{}, is_known_ ? traced.stores : -1),
          nodes_(all_of(graph_.built.nodes)) {
        for (const access& point : graph_.points) access_at_.add(find(point));
        form_groups(asked);
        const int whole = cost_of_parts(access_role::at_point | access_role::at_offsets, false);
        if (cost_of_parts(access_role::at_point, false) + cost_of_parts(access_role::at_offsets, false) > whole + 24)
            for (access_role& role : roles) role.part = access_role::at_point;
        cost_at_point = cost_of_parts(access_role::at_point, true);
        cost_at_offsets = cost_of_parts(access_role::at_offsets, true);
    }

private:
    /// That graph takes all the computed indices of a point for one, and the levels of an ij array for different points.
    static constexpr bool knows_graph(const differentiation& asked, const source_stage& stage, const trace_view& traced) {
        for (const access& a : stage.info.accesses)
            if (const slot_info& slot = asked.code.slots[a.slot % asked.code.slots.size];
                a.any_level || a.any_component || (slot.flat && slot.gives == summary::none))
                return false;
        return traced.state == trace_state::complete && !traced.work.is_sampled;
    }

    constexpr int find(const access& point) const {
        for (int n = 0; n < all_.size; ++n)
            if (all_[n].slot == stage_.parameters[point.slot] && all_[n].at == point.at &&
                all_[n].indices.bits == point.indices.bits)
                return n;
        return 0;
    }

    constexpr void form_groups(const differentiation& asked) {
        const buffer<adjoint_sample> at_nodes(nodes_.size), seeds(all_.size), samples(all_.size);
        for (const node& store : graph_.results)
            if (const int n = access_at_[store.point()]; stage_.is_active(all_[n], active_))
                at_nodes.items[store.a].add(seeds.items[n] = adjoint_sample::arbitrary(n, 3), 1);
        spread_samples(nodes_, at_nodes.items);
        for (int n = 0; n < nodes_.size; ++n)
            if (nodes_[n].what == opcode::load) samples.items[access_at_[nodes_[n].point()]] = at_nodes[n];
        for (int n = 0; n < all_.size; ++n) {
            const access& a = all_[n];
            if (!stage_.is_active(a, active_) || asked.code.slots[a.slot % active_.size].gives != summary::none) continue;
            if (is_known_ ? samples[n].is_zero() : !a.read && a.certain) continue;
            access_role& role = roles[n] = {n, 1, is_known_ && samples[n] == seeds[n]};
            for (int other = 0; other < n && is_known_ && role.leader == n; ++other)
                if (const double ratio = samples[n].ratio_to(samples[other]); roles[other].leader == other && ratio != 0)
                    role.leader = other, role.ratio = ratio;
            if (a.at != offset{} && !stage_.info.in_sweep()) roles[role.leader].part = access_role::at_offsets;
        }
    }

    /// Estimates the work of the adjoints of the leaders in some parts. If it `notes`, they get what they need.
    constexpr int cost_of_parts(unsigned parts, bool notes) {
        const auto is_wanted = [&](int n) { return roles[n].leader == n && (roles[n].part & parts) != 0; };
        // A trace without types may take two members of a struct for one, and so miss a branch.
        const bool needs_all = !is_known_ || stage_.info.work.branches;
        for (int n = 0; n < all_.size && notes && needs_all; ++n) {
            if (all_[n].read && all_[n].slot < active_.size) roles[n].value_for |= parts;
            if (all_[n].written) roles[n].seed_for |= parts;
        }
        if (!is_known_) return 3 * stage_.info.work.cost;
        const buffer<bool> depends(nodes_.size), has_adjoint(nodes_.size), is_needed(nodes_.size);
        for (int n = 0; n < nodes_.size; ++n) {
            const node& x = nodes_.first[n];
            depends.items[n] = x.what == opcode::load && is_wanted(access_at_[x.point()]);
            for (int operand = 0; operand < 3 && !depends.items[n]; ++operand)
                depends.items[n] = operand_of(x, operand) >= 0 && depends.items[operand_of(x, operand)] && passes_derivative(x, operand);
        }
        for (const node& store : graph_.results)
            if (const int n = access_at_[store.point()]; stage_.is_active(all_[n], active_) && depends[store.a]) {
                has_adjoint.items[store.a] = true;
                if (notes) roles[n].seed_for |= parts;
            }
        int cost = 0;
        for (int n = nodes_.size - 1; n >= 0; --n) {
            const node& x = nodes_.first[n];
            for (int operand = 0; operand < 3 && has_adjoint.items[n]; ++operand) {
                const int from = operand_of(x, operand);
                if (from < 0 || !depends.items[from] || !passes_derivative(x, operand)) continue;
                has_adjoint.items[from] = true;
                if (constant_partial(nodes_, x, operand) != 0) {
                    cost += int{x.what == opcode::multiply};
                    continue;
                }
                cost += 2 + cost_of(x);
                if (x.what == opcode::select)
                    is_needed.items[x.a] = true;
                else if (x.what == opcode::multiply || (x.what == opcode::divide && operand == 0))
                    is_needed.items[operand == 0 ? x.b : x.a] = true;
                else
                    is_needed.items[n] = true;
            }
            if (!is_needed.items[n]) continue;
            for (const int from : {x.a, x.b, x.c})
                if (from >= 0) is_needed.items[from] = true;
            if (x.what == opcode::load && notes) roles[access_at_[x.point()]].value_for |= parts;
            if (x.what > opcode::convert) cost += cost_of(x);
        }
        return cost;
    }

    const source_stage& stage_;
    slice<const access> all_;
    slice<const bool> active_;
    bool is_known_;
    open_graph graph_;
    slice<const node> nodes_;
    buffer<int> access_at_;  ///< Of each point of the graph.
};

}  // namespace stencil::detail
