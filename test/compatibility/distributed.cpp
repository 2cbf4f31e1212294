// Fields in parts, on a grid and on one rank.
#include <stencil/mpi.hpp>

#include "expect.hpp"

namespace st = stencil;

namespace {

struct shift {
    STENCIL_FN void operator()(auto out, auto in) const { out() = in(1); }
};

constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};

void solve_on(const st::composite_place& place) {
    st::distributed_field<double> a(place, {1}), b = a;
    st::field<st::distributed_field<double>::element_type> whole(a.size());
    b.fill(1);
    a.generate([](st::index_t i, st::index_t, st::index_t) { return i; });
    a.for_each_part([](auto, const st::part& where) { expect(where.global_size.i == 8); });
    a.trust_halos();
    a.invalidate_halos();
    st::exchange_halos(a);
    st::run(st::backend::reference{}, st::computation(st::parallel(st::stage(shift{}, out, in))), out = b, in = a);
    place.wait();
    b.gather(whole, st::every_rank);
    a.scatter(whole);
    expect(a.gathered()(7) == 0 && a.owns({6}) && a(6, 0, 0) == 7 && a.components() == 1 && a.bounds().size.i == 10);
    expect(place.size().i == 8 && place.places().i > place.owner_of({7}) && place.rank() < place.ranks());
}

}  // namespace

int main() {
    const st::partitioner own = [](st::shape, st::shape) {
        return st::partition{.i = {3, 5}, .j = {}, .k = {}, .owner = [](st::position at) { return at.i == 0 ? 1 : 0; }};
    };
    for (const st::partitioner& cut :
         {own, st::partitioners::blocked(), st::partitioners::tiled({2}), st::partitioners::cyclic()}) {
        const st::composite_place place(
            st::place_grid::repeat({}, 2), {8},
            st::decomposition{
                .places = {2}, .partitioner = cut, .periodic = st::axes::i, .mode = st::exchange_mode::blocking});
        solve_on(place);
        const st::traffic sent = place.traffic();
        expect(sent.messages > 0 && sent.bytes > 0);
    }

    const st::mpi::session session;
    const st::mpi::ranks world{.communicator = MPI_COMM_WORLD, .place = {}, .gpu_aware = st::mpi::gpu_aware::off};
    for (const st::exchange_mode mode : {st::exchange_mode::overlapped, st::exchange_mode::polling})
        solve_on(st::composite_place(world, {8}, {.periodic = st::axes::i, .mode = mode}));
    expect(st::mpi::gpu_aware::automatic != st::mpi::gpu_aware::on);
    if (st::device_count() > 0) expect(!st::mpi::device(MPI_COMM_WORLD).is_host());
}
