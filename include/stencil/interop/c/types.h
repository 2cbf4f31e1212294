/* The types in the headers that are generated for C. */
#ifndef STENCIL_INTEROP_C_TYPES_H
#define STENCIL_INTEROP_C_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum stencil_type {
    STENCIL_DOUBLE = 1,
    STENCIL_FLOAT,
    STENCIL_BOOL,
    STENCIL_INT64,
    STENCIL_INT32,
    STENCIL_INT16,
    STENCIL_INT8,
    STENCIL_UINT64,
    STENCIL_UINT32,
    STENCIL_UINT16,
    STENCIL_UINT8
} stencil_type;

/* An array, with its halo. With a rank of 0 it is one number. */
typedef struct stencil_array {
    const void* data; /* Its first element. It is written through if the argument is. */
    stencil_type type;
    int rank;
    ptrdiff_t size[7];        /* Along its axes, and then its data dimensions. */
    const ptrdiff_t* strides; /* In elements, for each dimension. Null for C's order, with the last index fastest. */
    const ptrdiff_t* origin;  /* The index of the domain's first point, for each axis. Null for that of the call. */
    bool on_device;           /* `data` is an address on the device where the function runs. */
} stencil_array;

typedef enum stencil_code {
    STENCIL_SUCCESS = 0,
    STENCIL_ERROR = 1 /* Later releases may add further codes for errors. */
} stencil_code;

typedef struct stencil_status {
    int code;
    char message[1020]; /* Empty on success. */
} stencil_status;

#endif
