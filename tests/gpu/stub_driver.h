/* A stand-in for libcuda.so.1 whose memory is the host's and whose kernels do nothing. A test finds
 * its state with dlsym(). */
#ifndef ACCEL_TESTS_STUB_DRIVER_H
#define ACCEL_TESTS_STUB_DRIVER_H

#include "backend_cuda/driver.h"
#include "common/gpu_abi.h"

enum { STUB_MAX_LAUNCHES = 64 };

struct stub_launch {
    unsigned grid[3], block[3];
    struct gpu_launch record;
};

struct stub_state {
    int version;          /* of CUDA */
    unsigned ptx_version; /* the newest that it loads */
    CUresult fault;       /* what a wait returns */

    unsigned loaded_ptx_version;
    _Atomic int retained;    /* references to the primary context */
    _Atomic int live;        /* memory, streams, events and modules */
    _Atomic int misdirected; /* calls made while the primary context was not current */
    unsigned launch_count;
    struct stub_launch launches[STUB_MAX_LAUNCHES];
};

#endif
