// A file that knows nothing of CUDA, in a program that runs with no device to be seen.
#include <cstdio>
#include <stencil/stencil.hpp>
#include <string>

namespace st = stencil;

void raise_on_host(st::field<float>& u);
void raise_on_device(st::field<float>& u);

namespace {

bool finds_no_device(auto action) {
    try {
        action();
    } catch (const st::error& fault) {
        std::puts(fault.what());
        return std::string(fault.what()).find("there is no device 0, as CUDA finds none") != std::string::npos;
    }
    return false;
}

}  // namespace

int main() try {
    st::field<float> u({40, 9, 5});
    raise_on_host(u);
    const bool right = u(39, 8, 4) == 1 && st::device_count() == 0 && finds_no_device([&] { raise_on_device(u); }) &&
                       finds_no_device([&] { u.copied_to(st::data_place::device(0)); }) &&
                       finds_no_device([&] { u.copied_to(st::data_place::pinned_host()); }) &&
                       finds_no_device([] { st::execution_place::automatic().wait(); }) &&
                       finds_no_device([] { st::execution_place::green_context(0, 8).wait(); });
    return right ? 0 : 1;
} catch (const st::error&) {
    return 2;
}
