// Built with a trace that is left in the order of first touch, which differs between g++ and nvcc.
#include "device.hpp"

/// The CUDA back end, without its check of the fingerprint.
struct unchecked : st::backend::cuda {};

template <>
struct st::detail::executor<unchecked> : executor<backend::cuda> {
    template <class Job>
    static void run(const backend::cuda& options, const invocation& call) {
        device own(options, call.place);
        run_job<Job>(own, call);
    }
};

TEST_CASE("the fingerprint refuses arrays in two orders, with which the kernel would overwrite its input") {
    st::field<double> result({40}, {}, st::data_place::pinned_host()), source = result;
    source.fill(1);
    CHECK_REFUSED(st::run(st::backend::cuda{}, only(copy{}, out, in), out = result, in = source), "another plan");
    CHECK(result(7) == 0);
    CHECK(source(7) == 1);

    st::run(unchecked{}, only(copy{}, out, in), out = result, in = source);
    CHECK(result(7) == 0);
    CHECK(source(7) == 0);
}
