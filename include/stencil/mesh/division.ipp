// The part of division.hpp that is compiled once.
#pragma once

#include "stencil/mesh/division.hpp"

namespace stencil::mesh::detail {

/// Sends each list to its rank, and gives those that were sent to this one.
inline lists_by_rank deliver_lists(transport& link, const lists_by_rank& outgoing) {
    const auto bit = [&link](int from, int to) { return index_t{to} * link.ranks + from; };
    sequence<std::uint64_t> sends(divided_up(bit(0, link.ranks), 64));
    for (const auto& [to, list] : outgoing) set_bit(sends, bit(link.rank, to));
    unite(link, sends);

    constexpr index_t bytes = sizeof(index_t);
    std::map<int, index_t> sent_sizes, sizes;
    for (int from = 0; from < link.ranks; ++from)
        if ((sends[bit(from, link.rank) / 64] >> bit(from, link.rank) % 64 & 1) != 0)
            link.receive(from, reinterpret_cast<std::byte*>(&sizes[from]), bytes);
    for (const auto& [to, list] : outgoing)
        link.send(to, reinterpret_cast<const std::byte*>(&(sent_sizes[to] = list.size())), bytes);
    link.wait();

    lists_by_rank incoming;
    for (const auto& [from, size] : sizes)
        link.receive(from, reinterpret_cast<std::byte*>((incoming[from] = sequence<index_t>(size)).data()),
                     size * bytes);
    for (const auto& [to, list] : outgoing)
        link.send(to, reinterpret_cast<const std::byte*>(list.data()), list.size() * bytes);
    link.wait();
    return incoming;
}

/// From the elements that are shared with each rank.
inline border_side side_of(const lists_by_rank& shared) {
    sequence<index_t> nodes;
    for (const auto& [rank, list] : shared) nodes.insert(nodes.end(), list.begin(), list.end());
    nodes.sort_without_repeats();
    std::vector<peer> peers;
    for (const auto& [rank, list] : shared) {
        peer& other = peers.emplace_back(peer{rank});
        for (const index_t element : list)
            other.picks.push_back(std::ranges::lower_bound(nodes, element) - nodes.begin());
    }
    return {table<index_t>(std::move(nodes)), std::move(peers)};
}

STENCIL_DETAIL_RUNTIME std::shared_ptr<const layout> divided_set(const std::shared_ptr<group>& ranks, std::string name,
                                                                 sequence<index_t> numbers,
                                                                 const std::vector<ghost>& ghosts) {
    transport& link = *ranks->link;
    const index_t own = numbers.size();
    std::unordered_map<index_t, index_t> positions;
    lists_by_rank wanted, held;
    together(link, signature("make_set").add(name), [&] {
        for (const auto& [number, owner] : ghosts) {
            if (owner < 0 || owner >= link.ranks || owner == link.rank)
                fail("ghost %td of '%s' has the owner %d. It must be another of the ranks 0 to %d.", number,
                     name.c_str(), owner, link.ranks - 1);
            wanted[owner].push_back(number);
            held[owner].push_back(numbers.size());
            numbers.push_back(number);
        }
        if (numbers.size() > most_elements)
            fail("a rank cannot have %td elements of '%s'. The limit is 2^31 - 1.", numbers.size(), name.c_str());
        for (index_t n = 0; n < numbers.size(); ++n)
            if (numbers[n] < 0 || !positions.emplace(numbers[n], n).second)
                fail("the number %td in '%s' is %s. Give each element and ghost one of its own, from 0.", numbers[n],
                     name.c_str(), numbers[n] < 0 ? "negative" : "repeated");
    });
    lists_by_rank offered = deliver_lists(link, wanted);
    together(link, signature("ghosts"), [&] {
        for (auto& [rank, list] : offered)
            for (index_t& number : list) {
                const auto found = positions.find(number);
                if (found == positions.end() || found->second >= own)
                    fail("rank %d has element %td of '%s' as a ghost from rank %d, which does not own it.", rank,
                         number, name.c_str(), link.rank);
                number = found->second;
            }
    });
    const int all = static_cast<int>(numbers.size());
    const std::shared_ptr<layout> made(new layout{std::shared_ptr<const elements>(
        new elements{std::move(name), static_cast<int>(own), all, ranks, table<index_t>(std::move(numbers))})});
    // NOLINTNEXTLINE(*-make-unique): a table cannot be moved.
    made->shared.reset(new border{side_of(offered), side_of(held)});
    made->token = ++ranks->sets_made;
    return made;
}

}  // namespace stencil::mesh::detail
