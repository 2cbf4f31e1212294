// As std::shared_ptr, whose header brings the streams, and a twentieth more time for each file to compile.
#pragma once

#include <atomic>
#include <utility>

namespace stencil::detail {

/// Owns a `T` together with its copies, or nothing.
template <class T>
class shared {
public:
    shared() = default;
    explicit shared(T&& given) : held_(new counted{std::move(given)}) {}
    template <class... Given>
    explicit shared(std::in_place_t /*made*/, const Given&... given) : held_(new counted{T(given...)}) {}
    shared(const shared& other) noexcept : held_(other.held_) {
        if (held_ != nullptr) ++held_->owners;
    }
    shared(shared&& other) noexcept : held_(std::exchange(other.held_, nullptr)) {}
    shared& operator=(shared other) noexcept {
        std::swap(held_, other.held_);
        return *this;
    }
    [[gnu::noinline]] ~shared() {
        if (held_ != nullptr && --held_->owners == 0) delete held_;
    }

    explicit operator bool() const { return held_ != nullptr; }
    T& operator*() const { return held_->value; }
    T* operator->() const { return &held_->value; }

private:
    struct counted {
        T value;
        std::atomic<long> owners = 1;
    };

    counted* held_ = nullptr;
};

}  // namespace stencil::detail
