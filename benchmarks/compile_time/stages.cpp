// One run of STAGES stages.
#include "support/bind_all.hpp"
#include "support/many_stages.hpp"

#if !defined(STAGES)
#define STAGES 8
#endif

void run_many_stages(const test::inputs& arrays) {
    test::bind_and_run<st::backend::openmp, std::remove_const_t<decltype(many::stages<STAGES>)>>({}, arrays);
}
