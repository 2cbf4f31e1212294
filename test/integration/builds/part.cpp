// One file of a mixed build. PART is the name of its function.
#include <mutex>
#include <set>
#include <thread>

#include "work.hpp"

namespace {

using namespace work;
using st::index_t;

/// In rows of every length and alignment, and in transposed ones.
int wrong_in_views(const st::backend::openmp& cpu) {
    int wrong = 0;
    for (index_t n = 1; n <= 40; ++n)
        for (const st::strides steps : {st::strides{1, n}, {9, 1}}) {
            std::vector<float> from(400, 0), to(400, -5);
            const index_t start = 16 + n % 8;
            st::run(cpu, adding, out = st::view(to.data() + start, {n, 9}, steps),
                    in = st::view(from.data(), {n, 9}, steps));
            for (index_t i = 0; i < 400; ++i)
                if (to.begin()[i] != (i >= start && i < start + 9 * n ? 1.0F : -5.0F)) ++wrong;
        }
    return wrong;
}

/// With a barrier between two kernels, and in blocks of steps.
int wrong_in_steps(const st::backend::openmp& cpu, st::field<double>& u) {
    u.fill(0);
    st::run(cpu, in_place, out = u);
    st::field<double> spare = u;
    st::iterate(cpu, adding, 7, st::rotate(out, in), out = spare, in = u, st::hint::time_blocks{3, {0, 8}});
    int wrong = 0;
    for (index_t j = 0; j < u.size().j; ++j)
        for (index_t i = 0; i < u.size().i; ++i)
            if (u(i, j) != 8) ++wrong;
    return wrong;
}

int wrong_on_mesh(const st::backend::openmp& cpu) {
    constexpr int size = 20'000;
    const mesh::set cells("cells", size), pairs("pairs", size / 2);
    std::vector<int> entries(size);
    for (int n = 0; n < size; ++n) entries.begin()[n] = n % (size / 2);
    mesh::data<double> sums(pairs);
    mesh::for_each(cpu, cells, count{}, mesh::increment(sums, mesh::map<1>(cells, pairs, entries)));
    int wrong = 0;
    for (int n = 0; n < size / 2; ++n)
        if (sums(n) != 2) ++wrong;
    return wrong;
}

int threads_in_fill(const st::backend::openmp& cpu, st::field<double>& u) {
    std::mutex mutex;
    std::set<std::thread::id> all;
    st::fill_halo(
        cpu, u, st::side::i = [&](auto /*inner*/, index_t /*depth*/, st::position /*at*/) {
            const std::lock_guard lock(mutex);
            return all.insert(std::this_thread::get_id()).second;
        });
    return static_cast<int>(all.size());
}

}  // namespace

findings PART(const st::backend::openmp& cpu, st::field<double>& u) {
    return {wrong_in_views(cpu) + wrong_in_steps(cpu, u) + wrong_on_mesh(cpu), threads_in_fill(cpu, u),
            st::detail::isa::vector_bytes};
}
