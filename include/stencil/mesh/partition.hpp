// Divides a mesh among ranks. A program includes it beside mesh.hpp and mpi.hpp.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>

#include "stencil/mesh/data.hpp"
#include "stencil/mesh/division.hpp"
#include "stencil/mesh/map.hpp"

namespace stencil::mesh {

/// A whole set, and the rank that owns each of its elements.
struct ownership {
    set whole;
    detail::integers owners;
};

namespace detail {

/// A parameter that takes a map of any arity.
struct any_map {
    template <int Arity, bool Partial>
    any_map(const map<Arity, Partial>& given) : state(inside::of(given)) {}

    shared_links state;
};

/// Where the nodes of a rank's own lie in the whole set. Throws `error` unless the two sets are alike there.
inline sequence<index_t> nodes_in_whole(const layout& part, const layout& whole, const group& ranks) {
    if (part.base->ranks.get() != &ranks || whole.shared)
        fail("'%s' must be a set of this partition, and '%s' one that is not divided.", part.name(), whole.name());
    sequence<index_t> all;
    for (int element = 0; element < part.base->own; ++element) {
        const column own = part[element],
                     same = whole[whole.checked(part.base->numbers.items[element], whole.base->own)];
        if (own.layers() != same.layers())
            fail("column %td has the layers [%d, %d) in '%s', but [%d, %d) in its part.",
                 part.base->numbers.items[element], same.first, same.last, whole.name(), own.first, own.last);
        for (int k = own.first; k < own.last; ++k) all.push_back(same.origin + k);
    }
    return all;
}

/// Calls `action(in part, in whole)` with the position of each number of those nodes.
void for_each_number(const sequence<index_t>& nodes, const layout& part, const layout& whole, index_t components,
                     auto action) {
    for (index_t n = 0; n < nodes.size(); ++n)
        for (index_t c = 0; c < components; ++c)
            if (part.extruded)
                action(c * part.nodes + n, c * whole.nodes + nodes[n]);
            else
                action(n * components + c, nodes[n] * components + c);
}

}  // namespace detail

/// The ranks among which sets are divided. All ranks make the same calls on it, on its sets and on their maps, in one
/// order. If one of those throws `error` on any rank, it does on all.
class partition {
public:
    /// Divides a mesh that each of the `mpi::ranks` has in whole. A rank's ghosts are what `maps` reach from its own
    /// elements. For a mesh that no rank has in whole, leave both out and use `make_set`.
    template <detail::any_ranks Ranks>
    explicit partition(const Ranks& ranks, const std::vector<ownership>& sets = {},
                       const std::vector<detail::any_map>& maps = {})
        : ranks_(std::make_shared<detail::group>(detail::connector<Ranks>::connect(ranks))) {
        detail::allocating("a partition", [&] { divide(sets, maps); });
    }

    int rank() const { return link().rank; }
    int ranks() const { return link().ranks; }

    /// This rank's part of a set: the elements with these numbers in the whole set, and then its ghosts. Throws `error`
    /// if a number is repeated, or a ghost's owner does not have it.
    set make_set(std::string name, const detail::integers& own, const std::vector<ghost>& ghosts) const {
        return detail::inside::make<set>(
            detail::selection{detail::divided_set(ranks_, std::move(name), own.all, ghosts)});
    }

    // These give this rank's part of what was made on the whole mesh. Only that of a set is always the same object.

    set local(const set& whole) const { return division_of(whole).part; }

    subset local(const subset& whole) const {
        const detail::selection& chosen = detail::inside::of(whole);
        const division& own = division_of(detail::inside::make<set>(detail::selection{chosen.whole}));
        std::vector<index_t> elements;
        detail::allocating("a subset", [&] {
            for (index_t item = chosen.items.lower; item < chosen.items.upper; ++item)
                if (const int n = own.positions[chosen.element(item)]; n >= 0 && n < own.part.size())
                    elements.push_back(n);
        });
        return {own.part, elements};
    }

    /// A set that has no owners stays whole, and loops may read its data.
    template <int Arity, bool Partial>
    map<Arity, Partial> local(const map<Arity, Partial>& whole) const {
        return detail::inside::make<map<Arity, Partial>>(local(*detail::inside::of(whole)));
    }

    /// Gives this rank's part its values from data on the whole set. Throws `error` if the sets do not match.
    template <class T, class Set>
    void scatter(data<T, Set>& part, const data<T, Set>& whole) const {
        const detail::layout &own = detail::layout_of(part.on()), &all = detail::layout_of(whole.on());
        data<T, Set> staged;
        detail::together(link(), detail::signature("scatter").add(own.token), [&] {
            const data<T, Set> source = whole.copied_to(data_place::host());
            staged = data<T, Set>(part.on());
            detail::for_each_number(
                detail::nodes_in_whole(own, all, *ranks_), own, all, detail::component_count<T>,
                [to = staged.view().data(), from = source.view().data()](index_t n, index_t m) { to[n] = from[m]; });
        });
        overwrite(part, staged.view().data());
    }

    /// The other way: every rank gets the values of all the parts.
    template <class T, class Set>
    void gather(data<T, Set>& whole, const data<T, Set>& part) const {
        constexpr index_t bytes = sizeof(detail::element_in<T>), count = detail::component_count<T>;
        const detail::layout &own = detail::layout_of(part.on()), &all = detail::layout_of(whole.on());
        detail::sequence<std::uint64_t> words;
        detail::together(link(), detail::signature("gather").add(own.token, all.nodes, bytes, count), [&] {
            const data<T, Set> source = part.copied_to(data_place::host());
            words.resize(static_cast<std::size_t>(detail::divided_up(all.nodes * count * bytes, 8)));
            detail::for_each_number(
                detail::nodes_in_whole(own, all, *ranks_), own, all, count,
                [to = reinterpret_cast<std::byte*>(words.data()), from = source.view().data()](index_t n, index_t m) {
                    std::memcpy(to + m * index_t{sizeof *from}, from + n, sizeof *from);
                });
        });
        check_covers(own, all);
        detail::unite(link(), words);
        overwrite(whole, words.data());
    }

private:
    struct division {
        set whole, part;
        detail::sequence<int> positions;  ///< Of each element in the part, or -1.
    };

    detail::transport& link() const { return *ranks_->link; }

    const division* find(const set& whole) const {
        const auto found = std::ranges::find(divisions_, whole, &division::whole);
        return found == divisions_.end() ? nullptr : &*found;
    }
    const division& division_of(const set& whole) const {
        const division* const found = find(whole);
        if (found == nullptr)
            detail::fail("'%s' was not given to the partition. List it there, with its owners.", whole.name().c_str());
        return *found;
    }

    template <class T, class Set>
    static void overwrite(data<T, Set>& target, const void* numbers) {
        const auto& state = detail::inside::of(target);
        detail::synchronize(target.place());
        detail::move_bytes(state.nodes.data(), target.place(), numbers, data_place::host(),
                           detail::layout_of(state.on).nodes * index_t{sizeof(T)});
        state.ghosts.are_current = false;
    }

    /// The part's numbers must be in the whole set.
    void check_covers(const detail::layout& part, const detail::layout& whole) const {
        double count = part.base->own;
        link().add_up(&count, 1);
        detail::sequence<std::uint64_t> owned(detail::divided_up(whole.base->own, 64));
        for (int n = 0; n < part.base->own; ++n) detail::set_bit(owned, part.base->numbers.items[n]);
        detail::unite(link(), owned);
        index_t distinct = 0;
        for (const std::uint64_t word : owned) distinct += std::popcount(word);
        if (count != whole.base->own || distinct != whole.base->own)
            detail::fail(
                "the parts of '%s' have %.0f elements with %td different numbers, but the whole set has %d. Give each "
                "one owner.",
                part.name(), count, distinct, whole.base->own);
    }

    void check(const std::vector<ownership>& sets) const {
        detail::signature owners("owners");
        detail::together(link(), detail::signature("partition").add(sets.size()), [&] {
            for (const ownership& each : sets) {
                const char* const name = each.whole.name().c_str();
                if (detail::layout_of(each.whole).shared || std::ranges::count(sets, each.whole, &ownership::whole) > 1)
                    detail::fail("'%s' is already divided. Give a partition each whole set once.", name);
                each.owners.require(each.whole.size(), 1, "the ownership of '" + each.whole.name() + "'");
                for (const index_t owner : each.owners.all) {
                    if (owner < 0 || owner >= ranks())
                        detail::fail("an element of '%s' has the owner %td, but the ranks are 0 to %d.", name, owner,
                                     ranks() - 1);
                    owners.add(owner);
                }
            }
        });
        for (const std::uint64_t other : detail::from_all_ranks(link(), owners.bits))
            if (other != owners.bits)
                detail::fail("the ranks gave the partition different owners. All must give the same.");
    }

    void divide(const std::vector<ownership>& sets, const std::vector<detail::any_map>& maps) {
        check(sets);
        for (const ownership& target : sets) {
            const detail::sequence<index_t>& owners = target.owners.all;
            detail::sequence<char> reached(owners.size());
            for (const auto& [map] : maps) {
                const auto source = std::ranges::find(sets, map->from, &ownership::whole);
                for (int element = 0; map->to == target.whole && source != sets.end() && element < map->from.size();
                     ++element)
                    for (int n = 0; source->owners.all[element] == rank() && n < map->arity; ++n)
                        if ((*map)(element, n) >= 0) reached[(*map)(element, n)] = 1;
            }
            std::vector<index_t> own;
            std::vector<ghost> ghosts;
            for (index_t n = 0; n < owners.size(); ++n)
                if (owners[n] == rank())
                    own.push_back(n);
                else if (reached[n] != 0)
                    ghosts.push_back({n, static_cast<int>(owners[n])});
            division made{target.whole, make_set(target.whole.name(), own, ghosts),
                          detail::sequence<int>(owners.size(), -1)};
            for (int n = 0; n < made.part.size() + made.part.ghosts(); ++n) made.positions[made.part.number(n)] = n;
            divisions_.push_back(std::move(made));
        }
    }

    detail::shared_links local(const detail::links& whole) const {
        const division* const target = find(whole.to);
        detail::links part{
            local(whole.from), target != nullptr ? target->part : whole.to, whole.arity, whole.partial, {},
            whole.offsets};
        part.fill([&](int element, int n) {
            const int entry = whole(static_cast<int>(part.from.number(element)), n);
            if (entry < 0 || target == nullptr) return entry;
            if (target->positions[entry] < 0)
                detail::fail(
                    "%s reaches elements that are not among a rank's ghosts. List it among the partition's maps.",
                    whole.name().c_str());
            return target->positions[entry];
        });
        return std::make_shared<detail::links>(std::move(part));
    }

    std::shared_ptr<detail::group> ranks_;
    std::vector<division> divisions_;
};

}  // namespace stencil::mesh
