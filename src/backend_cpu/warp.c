#include "backend_cpu/warp.h"

#include "backend_cpu/fibers.h"

int warp_shuffle_source(uint32_t operation, int self, uint32_t operand, uint32_t clamp)
{
    int step = (int)(operand % CPU_WARP_SIZE);
    int segment_bits = (int)(clamp >> 8) % CPU_WARP_SIZE;
    int first = self & segment_bits;
    int bound = first | ((int)(clamp % CPU_WARP_SIZE) & ~segment_bits);
    if (operation == CPU_WARP_SHUFFLE_UP)
        return self - step >= bound ? self - step : self;

    int source = operation == CPU_WARP_SHUFFLE_DOWN  ? self + step
                 : operation == CPU_WARP_SHUFFLE_XOR ? self ^ step
                                                     : first | (step & ~segment_bits);
    return source <= bound ? source : self;
}

static uint32_t lanes_holding(const struct warp_exchange *exchange, uint64_t value)
{
    uint32_t lanes = 0;
    for (unsigned lane = 0; lane < CPU_WARP_SIZE; lane++) {
        if (exchange->present >> lane & 1)
            lanes |= (uint32_t)(exchange->values[lane] == value) << lane;
    }
    return lanes;
}

uint32_t warp_operate(struct cpu_worker *worker, uint32_t operation, uint32_t mask, uint64_t value,
                      uint32_t lane, uint32_t clamp)
{
    struct warp_exchange exchange = fibers_exchange(worker, mask, value);
    switch (operation) {
    case CPU_WARP_SYNC: return 0;
    case CPU_WARP_BALLOT: return exchange.present & ~lanes_holding(&exchange, 0);
    case CPU_WARP_MATCH_ANY: return lanes_holding(&exchange, value);
    default: break;
    }
    int source = warp_shuffle_source(operation, (int)exchange.lane, lane, clamp);
    /* CUDA leaves an absent lane's value undefined. Both cpu paths give 0. */
    return exchange.present >> source & 1 ? (uint32_t)exchange.values[source] : 0;
}
