// For the benchmarks that time their own rounds.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace bench {

inline double seconds_for(const std::function<void()>& action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// The median of the time of `first` over that of `second`.
inline double ratio_of(const std::function<void()>& first, const std::function<void()>& second, int rounds) {
    first(), second();
    std::vector<double> ratios(static_cast<std::size_t>(rounds));
    for (double& ratio : ratios) ratio = seconds_for(first) / seconds_for(second);
    return median(ratios);
}

}  // namespace bench
