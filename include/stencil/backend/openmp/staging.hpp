// The vector loops need rows that are contiguous in i. Any other array is copied, a tile at a time, to and from
// scratch in the cache.
#pragma once

#include <cstdint>
#include <cstring>

#include "stencil/backend/executor.hpp"
#include "stencil/codegen/simd/intrinsics.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

inline bool is_transposed(const bound_slot& slot) {
    const auto* const array = slot.find<bound_array>();
    return array != nullptr && has_axis(array->along, 0) && array->at.steps.i != array->element;
}

/// The axis with the shortest stride, of those that have one.
inline int fastest_axis(const strides& steps) {
    int fastest = 0;
    for (int axis = 1; axis < 3; ++axis) {
        const index_t length = greatest(along(steps, axis), -along(steps, axis));
        const index_t best = greatest(along(steps, fastest), -along(steps, fastest));
        if (length != 0 && (length < best || best == 0)) fastest = axis;
    }
    return fastest;
}

/// The axis along which a slot is read from memory.
inline int stream_axis(const bound_slot& slot) { return is_transposed(slot) ? fastest_axis(slot.array().at.steps) : 0; }

/// Some points of one component, from an array to scratch or back.
struct staged_copy {
    cursor array{}, scratch{};
    index_t element = 0;
    box points{};
    bool inwards = false;
    /// If not zero, the elements between the array's go along, to scratch so many bytes further on.
    index_t partner = 0;

    /// Takes over the copy of an array that fills its gaps, as the two parts of complex numbers do.
    bool absorb(const staged_copy& other) {
        const auto gap = static_cast<index_t>(other.array.origin - array.origin);
        if (partner != 0 || other.element != element || array.steps.i != 2 * element ||
            (gap != element && gap != -element) || other.array.steps != array.steps ||
            other.scratch.steps != scratch.steps || other.points != points)
            return false;
        const auto distance = static_cast<index_t>(other.scratch.origin - scratch.origin);
        if (gap < 0) *this = other;
        partner = gap < 0 ? -distance : distance;
        return true;
    }
};

/// Gathers the copies of a tile. On their way in, pairs take turns, a row at a time, as they are often the children of
/// coarse cells. The fine grid's memory is then passed in order.
class staged_copies {
public:
    explicit staged_copies(void (*copy)(slice<staged_copy>)) : copy_(copy) {}

    void add(const staged_copy& next) {
        if (count_ > 0 && waiting_[count_ - 1].absorb(next)) return;
        if (count_ == most || (count_ > 0 && waiting_[count_ - 1].partner == 0)) finish();
        waiting_[count_++] = next;
    }

    [[gnu::noinline]] void finish() {
        for (int first = 0, last = 1; first < count_; ++last) {
            if (last < count_ && take_turns(waiting_[first], waiting_[last])) continue;
            copy_({waiting_ + first, last - first});
            first = last;
        }
        count_ = 0;
    }

private:
    static constexpr int most = 4;

    static bool take_turns(const staged_copy& a, const staged_copy& b) {
        return a.inwards && a.partner != 0 && b.partner != 0 && a.points == b.points && a.element == b.element;
    }

    void (*copy_)(slice<staged_copy>);
    staged_copy waiting_[most];
    int count_ = 0;
};

inline namespace STENCIL_DETAIL_TARGET {

/// Copies a box whose axes are ordered so that the scratch is contiguous along the first, and the array, if at all,
/// along the second.
template <class T>
class box_copier {
    static constexpr index_t element = sizeof(T);
    static constexpr int side = least(8, isa::vector_bytes / int{sizeof(T)});
    using line = isa::vector<T, side* int{sizeof(T)}>;

public:
    /// Each has its origins at its first point. Only pairs come several at a time.
    [[gnu::noinline]] static void copy(slice<staged_copy> all, const shape size) {
        if (all[0].partner != 0) return copy_pairs(all, size);
        const cursor array = all[0].array, scratch = all[0].scratch;
        const bool inwards = all[0].inwards;
        if (array.steps.j != sizeof(T) || size.i < side || size.j < side)
            return copy_rows(array, scratch, size, inwards);
        // Square blocks, in the order of the array's memory. The last along each axis overlaps the one before it.
        for (index_t i = 0; i < size.i; i += side)
            for (index_t k = 0; k < size.k; ++k) {
                const index_t ahead = k + 1 < size.k ? array.steps.k : side * array.steps.i - k * array.steps.k;
                for (index_t j = 0; j < size.j; j += side) {
                    const position at{least(i, size.i - side), least(j, size.j - side), k};
                    // NOLINTNEXTLINE(misc-const-correctness): g++ would keep them in memory.
                    lines outer{array.address(at.i, at.j, k), array.steps.i},
                        inner{scratch.address(at.i, at.j, k), scratch.steps.j};
                    for (int n = 0; n < side; ++n) __builtin_prefetch(outer.at(n, ahead));
                    transpose(inwards ? inner : outer, inwards ? outer : inner, indices<side>{});
                }
            }
    }

private:
    static void* pointer(std::uintptr_t address) { return reinterpret_cast<void*>(address); }

    /// Vectors that are evenly spaced.
    struct lines {
        std::uintptr_t first;
        index_t step;

        void* at(int n, index_t shift = 0) const {
            return pointer(first + static_cast<std::uintptr_t>(n * step + shift));
        }
    };

    [[gnu::noinline]] static void copy_rows(const cursor& array, const cursor& scratch, shape size, bool inwards) {
        const index_t step = array.steps.i;
        for (index_t k = 0; k < size.k; ++k)
            for (index_t j = 0; j < size.j; ++j) {
                const std::uintptr_t outer = array.address(0, j, k), inner = scratch.address(0, j, k);
                const std::uintptr_t next = j + 1 < size.j ? array.address(0, j + 1, k) : array.address(0, 0, k + 1);
                index_t i = 0;
                if (step == 2 * element)
                    i = copy_alternate(outer, inner, next, size.i, inwards, indices<isa::vector_bytes / sizeof(T)>{});
                copy_singly(inwards ? inner : outer, inwards ? element : step, inwards ? outer : inner,
                            inwards ? step : element, {i, size.i});
            }
    }

    template <bool Inwards, int... N>
    STENCIL_DETAIL_SIMD static void shuffle_pair(lines to, lines from, std::integer_sequence<int, N...> /*lanes*/) {
        using vector = isa::vector<T>;
        constexpr int lanes = sizeof...(N);
        vector a, b, first, second;
        std::memcpy(&a, from.at(0), sizeof a);
        std::memcpy(&b, from.at(1), sizeof b);
        if constexpr (Inwards) {
            first = vector{(2 * N < lanes ? a : b)[2 * N % lanes]...};
            second = vector{(2 * N < lanes ? a : b)[2 * N % lanes + 1]...};
        } else {
            first = vector{(N % 2 == 0 ? a : b)[N / 2]...};
            second = vector{(N % 2 == 0 ? a : b)[(lanes + N) / 2]...};
        }
        std::memcpy(to.at(0), &first, sizeof first);
        std::memcpy(to.at(1), &second, sizeof second);
    }

    /// The two `inner` lines are the rows of the two arrays.
    static void copy_pair_of_rows(lines outer, lines inner, index_t count, index_t ahead, bool inwards) {
        constexpr int lanes = isa::vector_bytes / sizeof(T);
        for (; count >= lanes; count -= lanes, outer.first += sizeof(T) * lanes * 2, inner.first += sizeof(T) * lanes) {
            for (index_t byte = 0; inwards && byte < 2 * element * lanes; byte += cache_line)
                __builtin_prefetch(outer.at(0, ahead + byte));
            if (inwards)
                shuffle_pair<true>(inner, outer, indices<lanes>{});
            else
                shuffle_pair<false>(outer, inner, indices<lanes>{});
        }
        for (int n = 0; n < 2 * count; ++n) {
            void *const own = outer.at(0, n * element), *const kept = inner.at(n % 2, n / 2 * element);
            std::memcpy(inwards ? kept : own, inwards ? own : kept, sizeof(T));
        }
    }

    /// It prefetches the next row, which after the last is the next tile's.
    [[gnu::noinline]] static void copy_pairs(slice<staged_copy> all, shape size) {
        for (index_t k = 0; k < size.k; ++k)
            for (index_t j = 0; j < size.j; ++j)
                for (const staged_copy& each : all)
                    copy_pair_of_rows({each.array.address(0, j, k), isa::vector_bytes},
                                      {each.scratch.address(0, j, k), each.partner}, size.i, each.array.steps.j,
                                      each.inwards);
    }

    static void copy_singly(std::uintptr_t to, index_t to_step, std::uintptr_t from, index_t from_step, span points) {
        for (index_t i = points.lower; i < points.upper; ++i)
            std::memcpy(pointer(to + static_cast<std::uintptr_t>(i * to_step)),
                        pointer(from + static_cast<std::uintptr_t>(i * from_step)), sizeof(T));
    }

    /// For every second element, as of complex numbers or a finer grid. Those between may be another thread's, so they
    /// are not touched. Returns how many it has copied.
    template <int... N>
    static index_t copy_alternate(std::uintptr_t outer, std::uintptr_t inner, std::uintptr_t next, index_t count,
                                  bool inwards, std::integer_sequence<int, N...> /*lanes*/) {
        using vector = isa::vector<T>;
        constexpr int lanes = sizeof...(N);
        constexpr unsigned even = 0x5555;
        for (index_t n = count / lanes; n > 0; --n) {
            for (std::size_t byte = 0; byte < 2 * sizeof(vector); byte += cache_line)
                __builtin_prefetch(pointer(next + byte));
            vector low{}, high{}, dense{};
            if (!inwards) {
                std::memcpy(&dense, pointer(inner), sizeof dense);
                if (!isa::store_masked(pointer(outer), vector{dense[N / 2]...}, even) ||
                    !isa::store_masked(pointer(outer + sizeof dense), vector{dense[(lanes + N) / 2]...}, even))
                    copy_singly(outer, 2 * element, inner, element, {0, lanes});
            } else if (isa::load_masked(pointer(outer), low, even) &&
                       isa::load_masked(pointer(outer + sizeof dense), high, even)) {
                dense = vector{(2 * N < lanes ? low[2 * N % lanes] : high[2 * N % lanes])...};
                std::memcpy(pointer(inner), &dense, sizeof dense);
            } else {
                copy_singly(inner, element, outer, 2 * element, {0, lanes});
            }
            outer += 2 * sizeof dense, next += 2 * sizeof dense, inner += sizeof dense;
        }
        return count / lanes * lanes;
    }

    template <int Half, int... N>
    STENCIL_DETAIL_SIMD static line interleave(line a, line b, std::integer_sequence<int, N...> /*lanes*/) {
        return line{(N % 2 == 0 ? a[Half * side / 2 + N / 2] : b[Half * side / 2 + N / 2])...};
    }

    template <int... N>
    STENCIL_DETAIL_SIMD static void transpose(lines to, lines from, std::integer_sequence<int, N...> lanes) {
        line block[sizeof...(N)];
        (std::memcpy(&block[N], from.at(N), sizeof(line)), ...);
        for (int done = 1; done < side; done *= 2) {
            const line mixed[] = {interleave<N % 2>(block[N / 2], block[N / 2 + side / 2], lanes)...};
            ((block[N] = mixed[N]), ...);
        }
        (std::memcpy(to.at(N), &block[N], sizeof(line)), ...);
    }
};

/// Null unless `Sizes` has the bit of that size.
template <unsigned Sizes, class T>
constexpr auto copier_for() -> void (*)(slice<staged_copy>, shape) {
    if constexpr ((Sizes & sizeof(T)) != 0)
        return box_copier<T>::copy;
    else
        return nullptr;
}

/// Makes copies that have the same points and size of element, and spoils them. `Sizes` has a bit for each size that an
/// element may have.
template <unsigned Sizes>
[[gnu::noinline]] void copy_staged(slice<staged_copy> all) {
    const box points = all[0].points;
    const index_t element = all[0].element;
    const int fast = fastest_axis(all[0].array.steps) == 2 ? 2 : 1;
    const int slow = 3 - fast;
    const auto copy = element == 8   ? copier_for<Sizes, std::uint64_t>()
                      : element == 4 ? copier_for<Sizes, std::uint32_t>()
                      : element == 2 ? copier_for<Sizes, std::uint16_t>()
                                     : copier_for<Sizes, std::uint8_t>();
    const auto transposed = [&](const cursor& whole) {
        return cursor{whole.address(points.i.lower, points.j.lower, points.k.lower),
                      {whole.steps.i, along(whole.steps, fast), along(whole.steps, slow)}};
    };
    for (staged_copy& each : all) each.array = transposed(each.array), each.scratch = transposed(each.scratch);
    copy(all, {points.i.size(), along(points, fast).size(), along(points, slow).size()});
}

}  // namespace STENCIL_DETAIL_TARGET
}  // namespace stencil::detail
