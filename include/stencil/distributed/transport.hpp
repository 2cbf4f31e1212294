// Communication between ranks, and the all-reduce by which they all go on or all fail.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <exception>
#include <string_view>
#include <vector>

#include "stencil/ir/hash.hpp"
#include "stencil/language/error.hpp"
#include "stencil/language/shape.hpp"
#include "stencil/places/execution_place.hpp"

namespace stencil::detail {

/// This one is for a process that is alone. No function throws while the ranks can still talk.
class transport {
public:
    int rank = 0, ranks = 1;
    bool reaches_devices = false;  ///< It takes buffers in a device's memory.
    execution_place place{};       ///< Where a rank has those buffers.

    /// What has failed on this rank since the last all-reduce, in a call that did not end with one.
    first_exception untold{};
    std::array<std::uint64_t, 256> known_calls{};  ///< The signatures of some that have succeeded.

    virtual ~transport() = default;

    // All ranks call these four.
    virtual void unite_bits(std::uint64_t* /*words*/, int /*count*/) {}
    virtual void add_up(double* /*numbers*/, index_t /*count*/) {}
    virtual void broadcast(void* /*data*/, int /*bytes*/, int /*root*/) {}
    virtual void gather_all(const void* own, void* all, int bytes) {
        std::memcpy(all, own, static_cast<std::size_t>(bytes));
    }

    // Messages between two ranks arrive in order. Their buffers are in use until `wait` returns.
    virtual void send(int /*to*/, const std::byte* /*data*/, index_t /*bytes*/) {}
    virtual void receive(int /*from*/, std::byte* /*data*/, index_t /*bytes*/) {}
    virtual void poll() {}
    virtual void wait() {}
};

/// A specialisation has `connect(ranks)`, which gives a transport.
template <class Ranks>
struct connector;

template <class Ranks>
concept any_ranks = requires { connector<Ranks>::connect; };

template <class T>
std::vector<T> from_all_ranks(transport& link, const T& own) {
    std::vector<T> all(static_cast<std::size_t>(link.ranks));
    link.gather_all(&own, all.data(), sizeof own);
    return all;
}

/// Holds back the first failure, so that a rank can go on taking part until all know of it.
class deferred_error : public first_exception {
public:
    using first_exception::first_exception;

    /// Does nothing once there is a failure.
    void attempt(auto action) noexcept {
        unless_failed([&] { allocating("the tables of this call", action); });
    }

    /// All ranks call it, and some have failed. Each throws the message of the first of those.
    [[noreturn, gnu::cold]] void raise(transport& link) const {
        if (link.ranks == 1) rethrow();
        int first = 0;
        for (const std::vector<int> all = from_all_ranks(link, int{failed()}); all.begin()[first] == 0;) ++first;
        char message[1024]{};
        try {
            if (link.rank == first) rethrow();
        } catch (const std::exception& fault) {
            std::snprintf(message, sizeof message, "%s", fault.what());
        } catch (...) {
            std::snprintf(message, sizeof message, "stencil: an exception of an unknown type was thrown.");
        }
        link.broadcast(message, sizeof message, first);
        const char* const stop = std::string_view(message).ends_with('.') ? "" : ".";
        throw error(
            std::string(message).append(stop).append(" Found on rank ").append(std::to_string(first)).append("."));
    }
};

/// A hash of what must be the same on all ranks in one call.
struct signature {
    std::uint64_t bits = 0;

    explicit signature(std::string_view call) { add(call); }

    signature& add(std::integral auto... numbers) {
        bits = hashed(bits, numbers...);
        return *this;
    }
    signature& add(std::string_view text) {
        for (const char letter : text) add(letter);
        return *this;
    }
    signature& add(const box& b) { return add(b.i.lower, b.i.upper, b.j.lower, b.j.upper, b.k.lower, b.k.upper); }
};

/// What the ranks learn of each other in one all-reduce.
class all_reduce {
public:
    all_reduce(transport& link, const deferred_error& own, const signature& call, std::uint64_t flags)
        : words_({own.failed() ? 1U : 0U, call.bits, ~call.bits, flags, ~flags}) {
        link.unite_bits(words_.data(), static_cast<int>(words_.size()));
    }

    bool is_one_call() const { return (words_[1] & words_[2]) == 0; }
    /// Those that any rank has set.
    std::uint64_t flags() const { return words_[3]; }
    bool has_same_flags() const { return (words_[3] & words_[4]) == 0; }

    /// Throws on all ranks if any has failed, or if they are not in the same call.
    void check(transport& link, const deferred_error& own) const {
        if (words_[0] != 0) own.raise(link);
        if (!is_one_call())
            fail(
                "the ranks are not in the same call. All must make the same calls on a composite place and its fields, "
                "in one order, with the same sizes, options and fields.");
    }

private:
    std::array<std::uint64_t, 5> words_;
};

/// Throws as `all_reduce::check`. Otherwise sets each of `flags` that any rank has set, and returns whether all had the
/// same.
inline bool agree(transport& link, deferred_error own, const signature& call, std::uint64_t& flags) {
    own.add(std::exchange(link.untold, {}));
    const all_reduce all(link, own, call, flags);
    all.check(link, own);
    flags = all.flags();
    return all.has_same_flags();
}

/// As `agree`, after the caller's code, which some ranks may have left early. Those make each call of the others fail,
/// until all have come here.
inline void meet(transport& link, deferred_error own, const signature& call, std::uint64_t& flags) {
    own.add(std::exchange(link.untold, {}));
    for (;;) {
        const all_reduce all(link, own, call, flags);
        if (all.is_one_call()) {
            all.check(link, own);
            flags = all.flags();
            return;
        }
        deferred_error found;
        found.attempt([&] { all.check(link, own); });
        own.add(found);
    }
}

inline void agree(transport& link, const deferred_error& own, const signature& call) {
    std::uint64_t none = 0;
    agree(link, own, call, none);
}

/// Ends a call on which the ranks have agreed, and throws on all if any has failed since. A call that has succeeded
/// before has its memory, so unless it `may_fail` for another reason, it leaves that to the next call's all-reduce.
inline void end_call(transport& link, const deferred_error& own, const signature& call, bool may_fail) {
    std::uint64_t& known = link.known_calls[(call.bits ^ call.bits >> 32) % link.known_calls.size()];
    if (known == call.bits && !may_fail && link.ranks > 1) return link.untold.add(own);
    agree(link, own, call);
    known = call.bits;
}

/// Each rank does `action` by itself, and then all agree.
void together(transport& link, const signature& call, auto action) {
    deferred_error own;
    own.attempt(action);
    agree(link, own, call);
}

}  // namespace stencil::detail
