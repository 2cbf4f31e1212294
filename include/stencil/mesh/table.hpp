// What a mesh works out once and keeps: arrays that never change, and the results of earlier loops.
#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "stencil/places/transfer.hpp"

namespace stencil::mesh::detail {

using namespace stencil::detail;

/// A vector that takes the library's signed sizes and indices.
template <class T>
struct sequence : std::vector<T> {
    sequence() = default;
    explicit sequence(index_t count, const T& each = {}) : std::vector<T>(static_cast<std::size_t>(count), each) {}

    index_t size() const { return this->end() - this->begin(); }
    T& operator[](index_t n) { return this->begin()[n]; }
    const T& operator[](index_t n) const { return this->begin()[n]; }

    void sort_without_repeats() {
        std::ranges::sort(*this);
        this->erase(std::ranges::unique(*this).begin(), this->end());
    }
};

/// Stands for one table. A key that holds it keeps its address from being used again, so it needs no counter, of which
/// each shared library could have its own.
using table_id = std::shared_ptr<const void>;

/// An array on the host, with a copy at each place that has asked for one.
template <class T>
class table {
public:
    const table_id id = std::make_shared<char>();
    const sequence<T> items;

    explicit table(sequence<T> all = {}) : items(std::move(all)) {}

    /// Null if it is empty.
    const T* at(data_place place) const {
        if (items.empty()) return nullptr;
        return place == data_place::host() ? items.data() : copy_at(place);
    }

private:
    [[gnu::noinline]] const T* copy_at(data_place place) const {
        const std::lock_guard lock(mutex_);
        for (const auto& [where, block] : copies_)
            if (where == place) return reinterpret_cast<const T*>(block.data());
        const index_t bytes = items.size() * index_t{sizeof(T)};
        memory_block block(place, bytes, "a mesh's table");
        move_bytes(block.data(), place, items.data(), data_place::host(), bytes);
        return reinterpret_cast<const T*>(copies_.emplace_back(place, std::move(block)).second.data());
    }

    mutable std::mutex mutex_;
    mutable std::vector<std::pair<data_place, memory_block>> copies_;
};

/// All that a result depends on.
class memo_key {
public:
    memo_key& add(const auto&... parts) {
        (add_one(parts), ...);
        return *this;
    }

    bool operator==(const memo_key&) const = default;

private:
    void add_one(auto number) { numbers_.push_back(static_cast<index_t>(number)); }
    void add_one(const table_id& id) { tables_.push_back(id); }

    std::vector<index_t> numbers_;
    std::vector<table_id> tables_;
};

/// Keeps the results that were used last.
template <class Result>
class memo {
public:
    /// `make()` gives a shared pointer.
    std::shared_ptr<const Result> find(const memo_key& key, auto make) const {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find(kept_, key, &entry::first);
        if (found != kept_.end())
            kept_.splice(kept_.begin(), kept_, found);
        else
            kept_.emplace_front(key, make());
        if (kept_.size() > most) kept_.pop_back();
        return kept_.front().second;
    }

private:
    using entry = std::pair<memo_key, std::shared_ptr<const Result>>;
    static constexpr std::size_t most = 64;

    mutable std::mutex mutex_;
    mutable std::list<entry> kept_;
};

}  // namespace stencil::mesh::detail
