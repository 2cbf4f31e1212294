// The regret of the whole programs.
#include "programs/acoustic.hpp"
#include "programs/atmosphere.hpp"
#include "programs/elastic.hpp"
#include "programs/lattice_boltzmann.hpp"
#include "programs/multigrid.hpp"
#include "programs/transport.hpp"
#include "programs/tti.hpp"
#include "regret/regret.hpp"

int main() try {
    using namespace programs;
    regret::measure<atmosphere::model, true>("Atmosphere", {1600, 800, 1}, 1);
    regret::measure<transport::model, true>("Transport", {192, 192, 79}, 2);
    regret::measure<acoustic::model<axes::ij>, false>("Acoustic", {4000, 4000, 1}, 3);
    regret::measure<acoustic::model<axes::ijk>, false>("Acoustic", {256, 256, 256}, 3);
    regret::measure<elastic::model, false>("Elastic", {224, 224, 224}, 1);
    regret::measure<tti::model, true>("TTI", {224, 224, 224}, 3);
    regret::measure<lattice_boltzmann::model, false>("Lattice Boltzmann", {128, 128, 128}, 2);
    regret::measure<multigrid::model, false>("Multigrid", {128, 128, 128}, 1);
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
