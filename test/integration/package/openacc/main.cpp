// A file with OpenMP that knows nothing of OpenACC, and holds a field on its device.
#include <stencil/stencil.hpp>

namespace st = stencil;

void raise_on_device(st::field<float>& u);

int main() try {
    st::field<float> u({40, 9, 5}, {}, st::data_place::openacc(0));
    u.fill(2);
    raise_on_device(u);
    return u.copied_to(st::data_place::host())(39, 8, 4) == 3 ? 0 : 1;
} catch (const st::error&) {
    return 2;
}
