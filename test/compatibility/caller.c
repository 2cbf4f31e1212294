/* Calls that export. */
#include <released.h>

int main(void) {
    const stencil_type types[] = {STENCIL_DOUBLE, STENCIL_FLOAT,  STENCIL_BOOL, STENCIL_INT64,
                                  STENCIL_INT32,  STENCIL_INT16,  STENCIL_INT8, STENCIL_UINT64,
                                  STENCIL_UINT32, STENCIL_UINT16, STENCIL_UINT8};
    const ptrdiff_t zero[] = {0}, one[] = {1}, two[] = {2};
    double in[] = {1, 2}, out[2], sum = 0;
    const stencil_array input = {
        .data = in, .type = types[0], .rank = 1, .size = {2}, .strides = one, .origin = zero, .on_device = false};
    const stencil_status done = released_scale((released_scale_arguments){
        .out = {out, STENCIL_DOUBLE, 1, {2}}, .in = input, .by = 3, .sum = &sum, .origin = zero, .domain = two});
    const stencil_status refused = released_scale((released_scale_arguments){.in = input});
    const stencil_code codes[] = {STENCIL_SUCCESS, STENCIL_ERROR};
    return done.code == (int)codes[0] && sum == 9 && refused.code == (int)codes[1] && refused.message[0] != 0 ? 0 : 1;
}
