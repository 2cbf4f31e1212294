// What the adjoint of a stage computes, in which of its parts, and what each part reads.
#pragma once

#include "stencil/derivative/activity.hpp"

namespace stencil::detail {

/// With no graph that it can trust, it assumes the worst.
class role_finder {
public:
    buffer<access_role> roles;
    part_costs costs;

    /// `area` is where the stage runs.
    constexpr role_finder(const differentiation& asked, slice<const bool> active, const source_stage& stage,
                          const region& area, const trace_view& traced)
        : roles(stage.info.accesses.size),
          asked_(asked),
          stage_(stage),
          all_(stage.info.accesses),
          active_(active),
          within_domain_(!leaves_domain(area)),
          graph_(asked.code, stage, traced),
          nodes_(graph_.nodes) {
        form_groups();
        choose_parts();
        costs = {cost_of_parts(access_role::at_offsets, true), cost_of_parts(access_role::at_point, true),
                 cost_of_parts(access_role::direct, true)};
    }

private:
    constexpr void form_groups() {
        const buffer<adjoint_sample> at_nodes(nodes_.size), seeds(all_.size), samples(all_.size);
        for (const node& store : graph_.whole.results)
            if (const int n = graph_.access_of(store); stage_.is_active(all_[n], active_))
                at_nodes.items[store.a].add(seeds.items[n] = adjoint_sample::arbitrary(n, 3), 1);
        spread_samples(nodes_, at_nodes.items);
        for (int n = 0; n < nodes_.size; ++n)
            if (nodes_[n].what == opcode::load) samples.items[graph_.access_of(nodes_[n])] = at_nodes[n];
        for (int n = 0; n < all_.size; ++n) {
            const access& a = all_[n];
            if (!stage_.is_active(a, active_) || asked_.code.slots[a.slot % active_.size].gives != summary::none)
                continue;
            if (graph_.is_known ? samples[n].is_zero() : !a.read && a.certain) continue;
            access_role& role = roles[n] = {n, 1, graph_.is_known && samples[n] == seeds[n]};
            for (int other = 0; other < n && graph_.is_known && role.leader == n; ++other)
                if (const double ratio = samples[n].ratio_to(samples[other]);
                    roles[other].leader == other && ratio != 0)
                    role.leader = other, role.ratio = ratio;
        }
    }

    constexpr void choose_parts() {
        unsigned used = 0;
        for (int n = 0; n < all_.size; ++n) {
            const int slot = all_[n].slot % active_.size;
            // An argument that also gathers from offsets takes its own point's term with those.
            const bool is_direct = within_domain_ && asked_.is_input(slot) && !asked_.code.slots[slot].flat &&
                                   all_[n].at == offset{} &&
                                   (all_[n].written || !leaves_domain(asked_.flow.slots[slot].read));
            if (stage_.info.in_sweep() || is_direct) {
                roles[n].part = access_role::direct;
            } else {
                for (int other = 0; other < all_.size; ++other)
                    if (roles[other].leader == roles[n].leader && all_[other].at != offset{})
                        roles[n].part = access_role::at_offsets;
            }
            if (roles[n].leader >= 0) used |= roles[n].part;
        }
        if ((used & (used - 1)) == 0) return;
        const int apart = cost_of_parts(access_role::at_offsets, false) + cost_of_parts(access_role::at_point, false) +
                          cost_of_parts(access_role::direct, false);
        if (apart > cost_of_parts(used, false) + 48)
            for (access_role& role : roles) role.part = access_role::at_point;
    }

    /// Estimates the work of the adjoints of the leaders in some parts. If it `notes`, they get what they need.
    constexpr int cost_of_parts(unsigned parts, bool notes) {
        const buffer<bool> is_wanted(all_.size);
        bool has_work = false;
        for (const access_role& role : roles)
            if (role.leader >= 0 && (role.part & parts) != 0 && (!role.keeps_seed || !within_domain_))
                has_work = is_wanted.items[role.leader] = true;
        if (!has_work) return 0;
        // A trace without types may take two members of a struct for one, and so miss a branch.
        const bool needs_all = !graph_.is_known || stage_.info.work.branches;
        for (int n = 0; n < all_.size && notes && needs_all; ++n) {
            if (all_[n].read && all_[n].slot < active_.size) roles[n].value_for |= parts;
            if (all_[n].written) roles[n].seed_for |= parts;
        }
        if (!graph_.is_known) return 3 * stage_.info.work.cost;
        const buffer<bool> depends(nodes_.size), has_adjoint(nodes_.size);
        for (int n = 0; n < nodes_.size; ++n) {
            const node& x = nodes_.first[n];
            depends.items[n] = x.what == opcode::load && is_wanted[graph_.access_of(x)];
            for (int operand = 0; operand < 3 && !depends.items[n]; ++operand)
                depends.items[n] = operand_of(x, operand) >= 0 && depends.items[operand_of(x, operand)] &&
                                   passes_derivative(x, operand);
        }
        for (const node& store : graph_.whole.results)
            if (const int n = graph_.access_of(store); stage_.is_active(all_[n], active_) && depends[store.a]) {
                has_adjoint.items[store.a] = true;
                if (notes) roles[n].seed_for |= parts;
            }
        return cost_backwards(depends, has_adjoint, notes ? parts : 0);
    }

    /// Follows the adjoints from the stores to the loads. The values that they need are noted for `parts`.
    constexpr int cost_backwards(const buffer<bool>& depends, const buffer<bool>& has_adjoint, unsigned parts) {
        const buffer<bool> is_needed(nodes_.size);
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
            if (x.what == opcode::load) roles[graph_.access_of(x)].value_for |= parts;
            if (x.what > opcode::convert) cost += cost_of(x);
        }
        return cost;
    }

    const differentiation& asked_;
    const source_stage& stage_;
    slice<const access> all_;
    slice<const bool> active_;
    bool within_domain_;
    untyped_graph graph_;
    slice<const node> nodes_;
};

}  // namespace stencil::detail
