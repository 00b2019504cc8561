/* Copies and fills that the driver does by itself. */
#include "backend.h"

#include "common/arithmetic.h"

#include <string.h>

static CUdeviceptr address_of(const accel_backend_place *place)
{
    return place->memory ? place->memory->address + place->offset : (uintptr_t)place->host;
}

static struct cuda_copy_side side_of(const accel_backend_place *place)
{
    return (struct cuda_copy_side){
        .memory_type = place->memory ? CU_MEMORYTYPE_UNIFIED : CU_MEMORYTYPE_HOST,
        .host = place->memory ? NULL : place->host,
        .device = place->memory ? address_of(place) : 0,
        .pitch = place->row_pitch,
        .height = place->slice_pitch / place->row_pitch,
    };
}

CUresult enqueue_copy(CUstream stream, const accel_backend_copy *copy)
{
    const accel_backend_place *to = &copy->to, *from = &copy->from;
    size_t rows = copy->size[1] * copy->size[2];
    if (rows > 1 && to->row_pitch <= INT32_MAX && from->row_pitch <= INT32_MAX) {
        struct cuda_copy rectangle = {side_of(from), side_of(to), copy->size[0], copy->size[1],
                                      copy->size[2]};
        return driver.cuMemcpy3DAsync(&rectangle, stream);
    }

    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0; i < rows && result == CUDA_SUCCESS; i++) {
        size_t row = i % copy->size[1], slice = i / copy->size[1];
        result = driver.cuMemcpyAsync(
            address_of(to) + row * to->row_pitch + slice * to->slice_pitch,
            address_of(from) + row * from->row_pitch + slice * from->slice_pitch, copy->size[0],
            stream);
    }
    return result;
}

/* Stores each word or byte of the pattern in a pass of its own. */
static CUresult fill_by_columns(CUstream stream, CUdeviceptr start, size_t size,
                                const unsigned char *pattern, size_t period)
{
    size_t unit = period >= 4 && start % 4 == 0 ? 4 : 1;
    CUresult result = CUDA_SUCCESS;
    for (size_t at = 0; at < period && result == CUDA_SUCCESS; at += unit) {
        unsigned word = 0;
        memcpy(&word, pattern + at, unit);
        result = unit == 4
                     ? driver.cuMemsetD2D32Async(start + at, period, word, 1, size / period, stream)
                     : driver.cuMemsetD2D8Async(start + at, period, pattern[at], 1, size / period,
                                                stream);
    }
    return result;
}

CUresult enqueue_fill(CUstream stream, const accel_backend_fill *fill)
{
    enum { SEED_BYTES = 1 << 20 };
    CUdeviceptr start = fill->memory->address + fill->offset;
    size_t period = fill->pattern_size;
    while (period > 1 && memcmp(fill->pattern, fill->pattern + period / 2, period / 2) == 0)
        period /= 2;
    if (period == 1)
        return driver.cuMemsetD8Async(start, fill->pattern[0], fill->size, stream);
    if (period <= 4 && start % 4 == 0 && fill->size % 4 == 0) {
        unsigned word = 0;
        for (size_t i = 0; i < 4; i++)
            word |= (unsigned)fill->pattern[i % period] << 8 * i;
        return driver.cuMemsetD32Async(start, word, fill->size / 4, stream);
    }

    /* Columns are slow to store, so only the start is made of them, and then doubled. */
    size_t done = smaller(fill->size, SEED_BYTES);
    CUresult result = fill_by_columns(stream, start, done, fill->pattern, period);
    for (; done < fill->size && result == CUDA_SUCCESS; done *= 2)
        result =
            driver.cuMemcpyAsync(start + done, start, smaller(done, fill->size - done), stream);
    return result;
}

accel_status stream_fill(void *handle, const accel_backend_fill *fill)
{
    struct stream *stream = handle;
    USE_CONTEXT(stream->device);
    return cuda_check(stream->device, enqueue_fill(stream->handle, fill), "queue a fill");
}
