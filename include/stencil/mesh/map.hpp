// Maps from each element of one set to a fixed number of elements of another.
#pragma once

#include <algorithm>
#include <memory>

#include "stencil/mesh/set.hpp"

namespace stencil::mesh {

/// In a `partial_map`, an entry that leads nowhere.
inline constexpr int missing = -1;

namespace detail {

/// A map of any arity. Those that differ only in their offsets share the entries.
struct links {
    set from, to;
    int arity = 0;
    bool partial = false;
    std::shared_ptr<const table<int>> entries{};
    sequence<int> offsets{arity};
    bool reaches_ghosts = false;

    int operator()(int element, int n) const { return entries->items[index_t{element} * arity + n]; }

    /// Whether all the entries have one offset.
    bool is_level() const { return std::ranges::count(offsets, offsets[0]) == arity; }

    std::string name() const { return "the map from '" + from.name() + "' to '" + to.name() + "'"; }

    void add_to(memo_key& key) const {
        key.add(entries->id, partial);
        for (const int offset : offsets) key.add(offset);
    }

    /// Sets each entry to `entry(element, n)`, which may throw.
    void fill(auto entry) {
        on_all_ranks(inside::of(from).base(), "map", [&] {
            const auto& ranks = layout_of(to).base->ranks;
            if (ranks && ranks != layout_of(from).base->ranks)
                fail("%s leads to a divided set from one that is not of its partition. Take both from one.",
                     name().c_str());
            sequence<int> all(from.size() * arity);
            for (int element = 0; element < from.size(); ++element)
                for (int n = 0; n < arity; ++n)
                    all[index_t{element} * arity + n] = checked(element, n, entry(element, n));
            reaches_ghosts = std::ranges::any_of(all, [own = to.size()](int target) { return target >= own; });
            entries = std::make_shared<table<int>>(std::move(all));
        });
    }

    void set_offset(int n, index_t offset) {
        if (offset < -most_layers || offset > most_layers)
            fail("entry %d of %s cannot have an offset of %td. The limit is 2^28.", n, name().c_str(), offset);
        offsets[n] = static_cast<int>(offset);
    }

private:
    int checked(int element, int n, index_t target) const {
        const index_t count = to.size() + to.ghosts();
        if (target < (partial ? missing : 0) || target >= count)
            fail("entry %d of element %d in %s is %td, but that set has %td elements, numbered from 0.%s", n, element,
                 name().c_str(), target, count,
                 target == missing ? " For missing entries, use a mesh::partial_map." : "");
        return static_cast<int>(target);
    }
};

/// The elements that an access reaches from one. Without a map it is direct.
inline int entries_of(const links* through) { return through != nullptr ? through->arity : 1; }

using shared_links = std::shared_ptr<const links>;

inline shared_links listed(links made, const integers& entries) {
    on_all_ranks(inside::of(made.from).base(), "entries",
                 [&] { entries.require(made.from.size(), made.arity, made.name()); });
    made.fill([&](int element, int n) { return entries.all[index_t{element} * made.arity + n]; });
    return std::make_shared<links>(std::move(made));
}

shared_links composed(const links& first, const links& second);

shared_links joined(const links& first, const links& second);

shared_links to_itself(const set& base, int arity);

}  // namespace detail

/// Gives each element of one set `Arity` elements of another, its entries. In a loop over columns, an entry is also
/// some layers above the loop's own, by its offset. It never changes, and is cheap to copy.
template <int Arity, bool Partial = false>
class map {
    static_assert(Arity >= 1, "stencil: a map has at least one entry for each element.");

public:
    static constexpr int arity = Arity;

    /// `entries` is a range of integers with one element's after another, or a range of rows. Throws `error` if their
    /// count is wrong, or one is not an element of `to`.
    map(const set& from, const set& to, const detail::integers& entries)
        : state_(detail::listed({from, to, Arity, Partial}, entries)) {}

    map() : map(set{}, set{}, {}) {}

    /// The same map, but it may lead above or below a column.
    template <bool Other>
        requires(Partial && !Other)
    map(const map<Arity, Other>& whole) : state_(changed(whole, [](detail::links& own) { own.partial = true; })) {}

    // A move copies the handle, so that none is left empty.
    map(const map&) = default;
    map& operator=(const map&) = default;

    const set& from() const { return state_->from; }
    const set& to() const { return state_->to; }

    // These two throw `error` if there is no such element or entry.

    index_t operator()(index_t element, int entry = 0) const {
        return (*state_)(detail::layout_of(from()).checked(element, static_cast<int>(from().size())), checked(entry));
    }
    int offset(int entry) const { return state_->offsets[checked(entry)]; }

    /// The same entries with these offsets, in place of zeros. Throws `error` for one beyond 2^28.
    template <std::size_t Count>
    map with_offsets(const int (&offsets)[Count]) const {
        static_assert(Count == Arity, "stencil: with_offsets takes one offset for each entry of the map.");
        return {{}, changed(*this, [&offsets](detail::links& own) {
                    for (int n = 0; n < Arity; ++n) own.set_offset(n, offsets[n]);
                })};
    }

private:
    friend struct detail::inside;
    map(detail::inside /*tag*/, detail::shared_links state) : state_(std::move(state)) {}

    static detail::shared_links changed(const auto& other, auto change) {
        const auto own = std::make_shared<detail::links>(*detail::inside::of(other));
        change(*own);
        return own;
    }

    int checked(int entry) const {
        if (entry < 0 || entry >= Arity)
            detail::fail("there is no entry %d in %s, which has %d.", entry, state_->name().c_str(), Arity);
        return entry;
    }

    detail::shared_links state_;
};

/// A map whose entries may be `missing`, or lead above or below a column. They read as zero, and take no writes.
template <int Arity>
using partial_map = map<Arity, true>;

/// Follows `first` and then `second`. Entry `a * M + b` is entry `b` of entry `a`, and their offsets add up. Throws
/// `error` unless `second` starts where `first` ends.
template <int N, bool P, int M, bool Q>
auto compose(const map<N, P>& first, const map<M, Q>& second) {
    return detail::inside::make<map<N * M, P || Q>>(
        detail::composed(*detail::inside::of(first), *detail::inside::of(second)));
}

/// The entries of `first`, and then those of `second`. Throws `error` unless they are between the same sets.
template <int N, bool P, int M, bool Q>
auto join(const map<N, P>& first, const map<M, Q>& second) {
    return detail::inside::make<map<N + M, P || Q>>(
        detail::joined(*detail::inside::of(first), *detail::inside::of(second)));
}

/// Leads from each layer to others of its own column, as `{-1, 1}` does to those below and above.
template <std::size_t Count>
map<int{Count}> vertical(const set& base, const int (&offsets)[Count]) {
    return detail::inside::make<map<int{Count}>>(detail::to_itself(base, int{Count})).with_offsets(offsets);
}

}  // namespace stencil::mesh

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/map.ipp"
#endif
