// Sets of elements, and parts of them.
#pragma once

#include <memory>

#include "stencil/mesh/integers.hpp"
#include "stencil/mesh/layout.hpp"

namespace stencil::mesh {

class set;

/// Some elements of a set, in rising order. Like a set it never changes, and is cheap to copy.
class subset {
public:
    /// `elements` is a range of integers in any order; repeats count once. Throws `error` if one is not in the set.
    subset(const set& whole, const detail::integers& elements);

    // A move copies the handle, so that none is left empty.
    subset(const subset&) = default;
    subset& operator=(const subset&) = default;

    /// Of a divided set, only this rank's own elements count.
    index_t size() const { return state_.items.size(); }

    /// The element at this position. Throws `error` if there is none.
    index_t operator[](index_t position) const {
        if (position < 0 || position >= size())
            detail::fail("there is no element at position %td among %td of '%s'.", position, size(),
                         state_.whole->name());
        return state_.element(state_.items.lower + position);
    }

    /// The elements from position `first` up to, but without, `last`. Throws `error` if they are not all there.
    subset range(index_t first, index_t last) const {
        detail::on_all_ranks(state_.base(), "range", [&] {
            if (first < 0 || last < first || last > size())
                detail::fail("there is no range [%td, %td) in %td elements of '%s'.", first, last, size(),
                             state_.whole->name());
        });
        subset part = *this;
        part.state_.items = detail::moved(detail::span{first, last}, state_.items.lower);
        return part;
    }

protected:
    friend struct detail::inside;
    subset(detail::inside /*tag*/, detail::selection state) : state_(std::move(state)) {}

    detail::selection state_;
};

/// Things of one kind, such as cells or vertices, numbered from 0. Copies of it are the same set.
class set : public subset {
public:
    /// The name is for messages. Throws `error` unless the size is from 0 to 2^31 - 1.
    set(std::string name, index_t size) : subset({}, {undivided(std::move(name), size)}) {}
    set() : set(nothing()) {}

    const std::string& name() const { return state_.base().name; }
    index_t size() const { return state_.base().own; }

    /// In a divided set, how many of other ranks' elements follow this rank's own.
    index_t ghosts() const { return state_.base().held - state_.base().own; }

    /// The number that an element or a ghost has in the whole set. Throws `error` if there is none.
    index_t number(index_t element) const {
        const detail::elements& all = state_.base();
        state_.whole->checked(element, all.held);
        return all.ranks ? all.numbers.items[element] : element;
    }

    friend bool operator==(const set& a, const set& b) { return a.state_.whole == b.state_.whole; }

private:
    friend struct detail::inside;
    set(detail::inside tag, detail::selection state) : subset(tag, std::move(state)) {}

    /// It is never destroyed, as static data may need it at any time.
    static const set& nothing() {
        static const auto* const only = new set("none (default or moved from)", 0);
        return *only;
    }

    static std::shared_ptr<const detail::layout> undivided(std::string name, index_t size) {
        if (size < 0 || size > detail::most_elements)
            detail::fail("'%s' cannot have %td elements. A set has from 0 to 2^31 - 1.", name.c_str(), size);
        const auto count = static_cast<int>(size);
        return std::shared_ptr<const detail::layout>(new detail::layout{
            std::shared_ptr<const detail::elements>(new detail::elements{std::move(name), count, count})});
    }
};

inline subset::subset(const set& whole, const detail::integers& elements) : subset(whole) {
    detail::on_all_ranks(state_.base(), "subset", [&] {
        detail::sequence<int> list;
        for (const index_t each : elements.all) list.push_back(state_.whole->checked(each, state_.base().own));
        list.sort_without_repeats();
        state_.items = {0, list.size()};
        state_.list = std::make_shared<detail::table<int>>(std::move(list));
    });
}

}  // namespace stencil::mesh
