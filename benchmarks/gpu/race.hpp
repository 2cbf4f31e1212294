// Checks and times implementations that queue their work. `wait` returns when all of it is done.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <stencil/language/error.hpp>
#include <string>
#include <vector>

#include "contender.hpp"

namespace bench {

using action = std::function<void()>;

/// The one that the arguments give, or the usual two.
inline std::vector<grid> sizes_from(int argc, char** argv) {
    if (argc == 4) return {{std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3])}};
    return {{1024, 1024, 80}, {256, 256, 80}};
}

template <class T>
std::string name_of(grid size) {
    return std::to_string(size.ni) + "x" + std::to_string(size.nj) + "x" + std::to_string(size.nk) +
           (sizeof(T) == 8 ? " double" : " float");
}

template <class T>
void check_agreement(const std::vector<contender*>& all, const kernel_info& what, grid size, const action& wait) {
    if (all.size() == 1) return;
    for (contender* each : all) {
        each->reset(out);
        each->run(what.which);
    }
    wait();
    for (int k = 0; k < size.nk; ++k)
        for (int j = k % 13; j < size.nj; j += 13)
            for (int i = 0; i < size.ni; ++i)
                for (contender* each : all)
                    if (!(std::abs(each->result(i, j, k) - all[0]->result(i, j, k)) <= (sizeof(T) == 8 ? 1e-11 : 1e-3)))
                        stencil::detail::fail("the results of %s at %s differ at (%d, %d, %d).", what.name,
                                              name_of<T>(size).c_str(), i, j, k);
}

inline double seconds_for(const action& run, int calls, const action& wait) {
    wait();
    const auto start = std::chrono::steady_clock::now();
    for (int n = 0; n < calls; ++n) run();
    wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

/// The median time of each, from rounds in which they take turns. A turn is a queue of calls of 3 ms or more.
inline std::vector<double> race(const std::vector<action>& runs, std::size_t rounds, const action& wait) {
    std::vector<int> calls;
    for (const action& run : runs) {
        run();
        calls.push_back(1 + static_cast<int>(3e-3 / seconds_for(run, 1, wait)));
    }
    std::vector<std::vector<double>> times(runs.size());
    for (std::size_t round = 0; round < rounds; ++round)
        for (std::size_t n = 0; n < runs.size(); ++n) times[n].push_back(seconds_for(runs[n], calls[n], wait));
    std::vector<double> medians;
    for (std::vector<double>& own : times) {
        std::sort(own.begin(), own.end());
        medians.push_back(own[rounds / 2]);
    }
    return medians;
}

}  // namespace bench
