// The regret of the random program of one SEED, on a small domain, a large one and an odd one.
#include "regret/random_program.hpp"
#include "regret/regret.hpp"

int main() try {
    using model = programs::random::model<SEED>;
    constexpr stencil::shape large[] = {{200, 200, 200}, {384, 320, 60}};
    constexpr stencil::shape odd[] = {{45, 701, 131}, {2050, 61, 47}, {531, 23, 377}};
    const std::string name = "Seed " + std::to_string(SEED) + (sizeof(model::real) == 4 ? ", float" : ", double");
    for (const stencil::shape size : {stencil::shape{72, 64, 40}, large[SEED / 2 % 2], odd[SEED % 3]})
        regret::measure<model, true>(name, size, 2);
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
