#include "places.hpp"

void test::on_places(std::initializer_list<int> counts, st::shape size, const st::decomposition& how,
                     const std::function<void(const st::composite_place&)>& action, const place_choice& choose) {
    for (const int count : counts) {
        INFO(count, " places");
        std::vector<st::execution_place> places(static_cast<std::size_t>(count));
        for (int n = 0; st::execution_place & place : places) place = choose(n++);
        action(st::composite_place(st::place_grid(places), size, how));
    }
}

st::traffic test::all_traffic(const st::composite_place& place) { return place.traffic(); }
