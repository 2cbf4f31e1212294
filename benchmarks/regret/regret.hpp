// Regret is the time with no hints over that with the best of a sweep. The sweep only names some finalists. Each then
// takes turns with the default, so that the luckiest of many noisy times does not count as a gain.
#pragma once

#include <cstdio>
#include <string>

#include "programs/program.hpp"
#include "timing.hpp"

namespace regret {

namespace st = stencil;
using programs::tuning;
using st::home, st::index_t;

struct choice {
    tuning how{};
    home homes = home::automatic;

    std::string words() const {
        constexpr const char* names[] = {"", "all inlined, ", "all cached, ", "", "", "no fusion, "};
        const st::shape tile = how.blocks.steps > 1 ? how.blocks.tile : how.backend.tile;
        char text[128];
        std::snprintf(text, sizeof text, "%s%d at once, %td x %td x %td", names[static_cast<int>(homes)],
                      how.blocks.steps, tile.i, tile.j, tile.k);
        return text;
    }
};

/// Takes a program through some steps.
using runner = std::function<void(const choice&, int)>;

inline std::vector<choice> tiles_for(st::shape size) {
    const auto lengths = [](index_t whole, index_t shortest, index_t factor) {
        std::vector<index_t> all{whole};
        for (index_t n = shortest; n < whole; n *= factor) all.push_back(n);
        return all;
    };
    std::vector<choice> all;
    for (const index_t i : lengths(size.i, size.i > 400 ? 128 : size.i, 4))
        for (const index_t j : lengths(size.j, 8, size.i > 400 ? 4 : 2))
            for (const index_t k : lengths(size.k, 2, size.k > 100 ? 3 : 2))
                all.push_back({{{.tile = {i, j, k}, .denormals = st::denormals::flush}, {1}}});
    return all;
}

inline choice fastest(const runner& run, const std::vector<choice>& all, int steps) {
    std::vector<std::pair<double, choice>> timed;
    timed.reserve(all.size());
    const auto by_time = [](const auto& each) { return each.first; };
    for (const choice& each : all) timed.emplace_back(bench::seconds_for([&] { run(each, steps); }), each);
    // The best few get another try.
    std::ranges::sort(timed, {}, by_time);
    timed.resize(std::min<std::size_t>(timed.size(), (all.size() + 7) / 6 + 1));
    for (auto& each : timed) each.first += bench::seconds_for([&] { run(each.second, steps); });
    return std::ranges::min(timed, {}, by_time).second;
}

/// Prints a row of the table. The time levels are back in their arrays after `period` steps.
inline void report(const std::string& name, st::shape size, int period, bool has_temporaries, const runner& run) {
    const int scale = 1 + static_cast<int>(1'000'000 / (size.i * size.j * size.k)), steps = 12 * scale;
    run({}, period);
    std::vector<choice> finalists{fastest(run, tiles_for(size), period * scale)}, others;
    if (has_temporaries) {
        for (const home homes : {home::inlined, home::ij_cache, home::stored})
            for (const tuning& how : {tuning{}, finalists[0].how}) others.push_back({how, homes});
        finalists.push_back(fastest(run, std::exchange(others, {}), period * scale));
    }
    for (const int block : {4, 12})
        for (const index_t rows : {0, 32}) others.push_back({{.blocks = {block, {0, rows, 0}}}});
    finalists.push_back(fastest(run, others, steps));

    std::vector<double> defaults;
    std::vector<std::vector<double>> ratios(finalists.size());
    for (int round = 0; round < 5; ++round) {
        defaults.push_back(bench::seconds_for([&] { run({}, steps); }));
        for (std::size_t n = 0; n < finalists.size(); ++n)
            ratios[n].push_back(defaults.back() / bench::seconds_for([&] { run(finalists[n], steps); }));
    }
    const auto worst = std::ranges::max_element(ratios, {}, bench::median);
    const double lost = std::max(bench::median(*worst), 1.0);
    std::printf("| %s | %td x %td x %td | %.2f | %.2f | %s |\n", name.c_str(), size.i, size.j, size.k,
                1e3 * bench::median(defaults) / steps, lost,
                lost > 1 ? finalists.begin()[worst - ratios.begin()].words().c_str() : "-");
    std::fflush(stdout);
}

template <class Model, bool HasTemporaries>
void measure(const std::string& name, st::shape size, int period) {
    Model model{size};
    report(name, size, period, HasTemporaries, [&model](const choice& each, int steps) {
        if constexpr (HasTemporaries) {
            if (each.homes == home::inlined) return model.template advance<home::inlined>(each.how, steps);
            if (each.homes == home::ij_cache) return model.template advance<home::ij_cache>(each.how, steps);
            if (each.homes == home::stored) return model.template advance<home::stored>(each.how, steps);
        }
        model.advance(each.how, steps);
    });
}

}  // namespace regret
