// The one check of these programs, which use nothing else of the tests.
#pragma once

#include <cstdio>
#include <cstdlib>

inline void expect(bool holds, int line = __builtin_LINE()) {
    if (holds) return;
    std::printf("The check on line %d has failed.\n", line);
    std::exit(1);
}
