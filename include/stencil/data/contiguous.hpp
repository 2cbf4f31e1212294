// What a binding or a clause keeps of the caller's range.
#pragma once

#include <span>
#include <type_traits>

#include "stencil/language/shape.hpp"

namespace stencil::detail {

/// It refers to a container itself, as an observer may give that other memory. Of a span, a list in braces and their
/// like, which may be temporaries, it refers to the elements.
template <class T>
class contiguous {
public:
    template <class Range>
        requires(!std::is_same_v<const Range, const contiguous>)
    constexpr explicit contiguous(Range& range) : elements_(elements_of(range)) {
        if constexpr (!std::is_trivially_copyable_v<Range>) {
            container_ = &range;
            find_ = [](const void* own) { return elements_of(*const_cast<Range*>(static_cast<const Range*>(own))); };
        }
    }

    T* data() const { return elements().data(); }
    index_t size() const { return std::ssize(elements()); }

private:
    template <class Range>
    static constexpr std::span<T> elements_of(Range& range) {
        return {std::data(range), static_cast<std::size_t>(std::size(range))};
    }
    std::span<T> elements() const { return find_ != nullptr ? find_(container_) : elements_; }

    std::span<T> elements_;
    const void* container_ = nullptr;
    std::span<T> (*find_)(const void*) = nullptr;
};

template <class Range>
using element_of_range = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

}  // namespace stencil::detail
