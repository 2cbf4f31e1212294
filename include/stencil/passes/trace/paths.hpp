// The two ways to lead repeated calls of a functor through its branches.
#pragma once

#include <cstdint>

#include "stencil/ir/containers.hpp"
#include "stencil/ir/hash.hpp"
#include "stencil/language/extent.hpp"

namespace stencil::detail {

/// A branch on the current path.
struct fork_record {
    bool side = true;
    int condition = 0;
    int known = 0;    ///< The length of the builder's trail there.
    int stores = -1;  ///< What the true side gave, once it is done.
};

/// Takes every path, depth first.
struct path_search {
    buffer<fork_record> forks;
    int depth = 0;

    constexpr bool fork(int condition, int known) {
        if (depth == forks.count) forks.add({});
        fork_record& own = forks.items[depth++];
        own.condition = condition;
        own.known = known;
        return own.side;
    }

    /// Backs up to the last branch with an untried side, and returns false if there is none. On the way it merges the
    /// `stores` of the path into those of each branch that is done, with `merge(fork, stores)`.
    template <class Merge>
    constexpr bool next(int& stores, Merge merge) {
        depth = 0;
        for (; forks.count > 0; --forks.count) {
            fork_record& last = forks.items[forks.count - 1];
            if (last.side) {
                last.side = false;
                last.stores = stores;
                return true;
            }
            stores = merge(last, stores);
        }
        return false;
    }

    /// After a few dozen paths, guesses whether there are far more than `limit`, from the `length` of the last path and
    /// of the `longest`. Each side that waits is taken to hold as many as came after it, unless those were a mere
    /// chain.
    constexpr bool seems_beyond(int limit, int length, int longest) const {
        int waiting = 0;
        for (int n = 0; n < least(forks.count, length - 6); ++n) waiting += forks[n].side ? 1 : 0;
        return length >= longest - 12 && (waiting > 16 || 64 << waiting > limit);
    }
};

/// A place where the functor branches, with a path that leads there.
struct branch_site {
    std::uint64_t signature = 0;
    int sides = 0;  ///< A bit for each that has been taken.
    int path = 0;   ///< Its first word.
    int depth = 0;
};

/// Takes each side of each branch. A trace cannot see the program counter, so it knows a branch by what the functor did
/// since the one before it, and by how often that has happened on the path.
class branch_cover {
public:
    buffer<branch_site> sites;
    buffer<std::uint64_t> words;  ///< The sides that each path took, as bits.

    constexpr void note(std::uint64_t event) {
        event = (event + 1) * 0x9e3779b97f4a7c15;
        events_ = (events_ ^ events_ >> 29) * 31 + event;
        latest_ = latest_ << 21 | event >> 43;
    }

    /// Aims at a side that no path has taken. Returns false if there is none, and the path is then a random one.
    constexpr bool start(int path) {
        target_ = {};
        depth_ = 0;
        first_word_ = words.count;
        events_ = latest_ = earlier_ = 0;
        counts_.truncate(0);
        prefers_ = path % 2 == 0;
        random_ = 0x9e3779b97f4a7c15 * static_cast<std::uint64_t>(path + 1);
        random_ ^= random_ >> 31;
        for (const branch_site& site : sites)
            if (site.sides != 3) {
                target_ = site;
                return true;
            }
        return path == 0;
    }

    constexpr bool fork() {
        const std::uint64_t place = hashed(earlier_, events_);
        int seen = 0;
        while (seen < counts_.count && counts_.items[seen].place != place) ++seen;
        if (seen == counts_.count) counts_.add({place, 0});
        const std::uint64_t signature = hashed(place, counts_.items[seen].times++);
        branch_site& site = sites[find(signature)];

        bool side = site.sides == 0 ? prefers_ : site.sides == 3 ? coin() : site.sides == 1;
        if (depth_ < target_.depth) side = (words[target_.path + depth_ / 64] >> depth_ % 64 & 1) != 0;
        site.sides |= side ? 2 : 1;
        if (depth_ % 64 == 0) words.add(0);
        words[first_word_ + depth_ / 64] |= std::uint64_t{side} << depth_ % 64;
        ++depth_;
        earlier_ = hashed(latest_ << 1, side);
        events_ = latest_ = 0;
        return side;
    }

private:
    static constexpr unsigned buckets = 251;

    /// The top bit of a congruential generator, which starts from the path's number.
    constexpr bool coin() {
        random_ = random_ * 6364136223846793005 + 1442695040888963407;
        return random_ >> 63 != 0;
    }

    constexpr int find(std::uint64_t signature) {
        while (next_.count < sites.count) enter(next_.count);
        for (int n = heads_[signature % buckets] - 1; n >= 0; n = next_.items[n])
            if (sites.items[n].signature == signature) return n;
        sites.add({signature, 0, first_word_, depth_});
        return sites.count - 1;
    }
    constexpr void enter(int n) {
        int& head = heads_[sites.items[n].signature % buckets];
        next_.add(head - 1);
        head = n + 1;
    }

    struct count {
        std::uint64_t place;
        int times;
    };

    buffer<count> counts_;
    buffer<int> next_;
    int heads_[buckets]{};
    branch_site target_;
    /// Hashes of what has happened since the last branch, of the last three events, and of those before that branch.
    std::uint64_t events_ = 0, latest_ = 0, earlier_ = 0;
    std::uint64_t random_ = 0;
    int depth_ = 0, first_word_ = 0;
    bool prefers_ = true;
};

}  // namespace stencil::detail
