// Places, CUDA's back end and launches. The tests compile it for the simulator.
#include <stencil/backend/cuda.hpp>
#include <stencil/launch.hpp>
#include <stencil/stencil.hpp>

#include "expect.hpp"

namespace st = stencil;

namespace {

struct twice {
    STENCIL_FN void operator()(auto u) const { u() *= 2; }
};

struct number_items {
    int* items;

    STENCIL_FN void operator()(auto self) const {
        self.barrier(1);
        for (const st::index_t n : self.share(self.size())) items[n] = self.scratch(1) != nullptr && self.rank() == n;
    }
};

constexpr st::arg<"u"> u{};

void places() {
    using place = st::execution_place;
    expect(st::device_count() > 0 && place::host().is_host() && place::cores(0, 1) != place::numa_node(0));
    const auto active = place::device(0).activate();
    expect(place::current_device().resolved() == place::device(0) &&
           place::automatic().reaches(st::data_place::affine()));
    expect(place::green_context(0, 8, 0).affine_data_place() == st::data_place::device(0));
    expect(!place::stream(place::device(0).native_stream()).name().empty() && !st::data_place::host().name().empty());
}

void runs() {
    constexpr st::execution_place compute = st::execution_place::device(0).compute_stream(1);
    constexpr st::backend::cuda queued{.place = compute,
                                       .block = {},
                                       .levels = 0,
                                       .shared_memory = st::shared_memory::automatic,
                                       .asynchronous = true,
                                       .graphs = true};
    st::field<int> a({64}, {}, st::data_place::pinned_host()), b({64}, {}, st::data_place::managed());
    st::launch(st::backend::cuda{}, {{.width = 2}, st::tier{.width = 32, .scratch = 8, .barrier = true}},
               number_items{a.data()});
    st::copy_async(compute.transfer_stream(), b, a);
    compute.wait_for(compute.transfer_stream());
    st::run(queued, st::computation(st::parallel(st::stage(twice{}, u))), u = b);
    compute.wait();
    expect(b(63) == 2 && st::shared_memory::on != st::shared_memory::off);
}

void grids() {
    const st::place_grid grid = st::place_grid::repeat({}, 8).reshaped(st::grid_shape{.x = 4, .y = 2, .z = 1, .t = 1});
    expect(grid.index_of(st::grid_position{.x = 1, .y = 1, .z = 0, .t = 0}) == 5 && grid.position_of(5).y == 1);
    expect(grid.tiled({2, 2}, {1, 0}).shape() == grid.cyclic({2, 1}, {1, 0}).shape() && grid[0] == grid({0, 0}));
    expect(grid.end() - grid.begin() == grid.size() && !grid.name().empty());
    expect(st::place_grid::devices(1)[0] == st::place_grid::all_devices()[0]);
    expect(st::place_grid::core_groups(1).size() <= st::place_grid::numa_nodes().size());
}

}  // namespace

int main() {
    places();
    runs();
    grids();
}
