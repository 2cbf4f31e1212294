// OpenACC's back end and mappings.
#include <stencil/stencil.hpp>

#include "expect.hpp"

namespace st = stencil;

namespace {

struct twice {
    STENCIL_FN void operator()(auto u) const { u() *= 2; }
};

constexpr st::arg<"u"> u{};
constexpr auto doubling = st::computation(st::parallel(st::stage(twice{}, u)));

}  // namespace

int main() {
    constexpr st::backend::openacc acc{.place = st::execution_place::openacc(0).queue(1),
                                       .vector_length = 0,
                                       .tile = {},
                                       .unmapped = st::unmapped::error,
                                       .asynchronous = false};
    st::field<double> a({8}), b({8}, {}, st::data_place::openacc(0));
    const st::mapping scope(acc, a);
    a.fill(1);
    st::update_device(acc, a);
    st::run(acc, doubling, u = a);
    st::copy(b, st::device_view(acc, a));
    st::update_host(acc, a);
    expect(a(7) == 2 && b.copied_to({})(7) == 2 && acc.unmapped != st::unmapped::map);
}
