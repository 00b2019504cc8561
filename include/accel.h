/**
 * libaccel: run OpenCL C and CUDA C++ kernels on a GPU or the CPU. Valid as C11 and C++17.
 *
 * These rules hold for every call.
 *  - It is safe from any thread.
 *  - If it fails, `*out` is NULL and accel_last_error() tells this thread why.
 *  - Handles are counted and may be released in any order, even while queued work uses them.
 *    Retaining or releasing NULL does nothing.
 *  - A descriptor field left zero takes its default.
 *  - Where another argument names the device, a NULL stream is that device's default stream.
 *  - A `const` pointer that is returned lives as long as the handle it came from.
 *
 * Call the inline functions, not their `_sized` twins, which exist so that descriptors can grow.
 */
#ifndef ACCEL_H
#define ACCEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ACCEL_API __attribute__((visibility("default")))

typedef struct accel_device accel_device;
typedef struct accel_stream accel_stream;
typedef struct accel_event accel_event;
typedef struct accel_buffer accel_buffer;
typedef struct accel_pinned accel_pinned;
typedef struct accel_program accel_program;
typedef struct accel_kernel accel_kernel;
typedef struct accel_graph accel_graph;

enum {
    ACCEL_MAX_PARAMETERS = 128,
    ACCEL_MAX_ARGUMENT_BYTES = 4000,
    ACCEL_MAX_PATTERN_BYTES = 128,
    ACCEL_MAX_SOURCE_BYTES = 64 << 20,
    ACCEL_MAX_TRIALS = 4096,
};

/* ---- Errors ---- */

typedef enum accel_status {
    ACCEL_OK,
    ACCEL_ERROR_INVALID_ARGUMENT,
    ACCEL_ERROR_OUT_OF_RANGE, /**< Past the end of a buffer, or past a limit. */
    ACCEL_ERROR_OUT_OF_MEMORY,
    ACCEL_ERROR_NOT_FOUND,   /**< No such device, file, kernel or variable. */
    ACCEL_ERROR_UNSUPPORTED, /**< Valid, but not on this device or in this installation. */
    ACCEL_ERROR_BUILD,       /**< The program did not compile or load. */
    ACCEL_ERROR_KERNEL,      /**< A kernel faulted or failed an assertion. */
    ACCEL_ERROR_DEVICE,      /**< The driver failed. */
    ACCEL_ERROR_TIMEOUT,
    ACCEL_ERROR_IO,
    ACCEL_ERROR_FORKED, /**< Called in the child of a process that had started a back end. */
    ACCEL_ERROR_INTERNAL,
    ACCEL_ERROR_CHECK, /**< The check device found a bug in a kernel, or a race of streams. */
} accel_status;

/** Why this thread's latest failed call failed. Valid until its next call. Never NULL. */
ACCEL_API const char *accel_last_error(void);
/** A few words, such as "out of memory". */
ACCEL_API const char *accel_status_name(accel_status status);
/** The library's version, such as "0.1.0". */
ACCEL_API const char *accel_version(void);

/* ---- Element types ---- */

typedef enum accel_type {
    ACCEL_TYPE_UNKNOWN, /**< Not declared, or not a number. */
    ACCEL_TYPE_BOOL,
    ACCEL_TYPE_I8,
    ACCEL_TYPE_U8,
    ACCEL_TYPE_I16,
    ACCEL_TYPE_U16,
    ACCEL_TYPE_I32,
    ACCEL_TYPE_U32,
    ACCEL_TYPE_I64,
    ACCEL_TYPE_U64,
    ACCEL_TYPE_F16,
    ACCEL_TYPE_BF16,
    ACCEL_TYPE_F32,
    ACCEL_TYPE_F64,
} accel_type;

/** As OpenCL C spells it: "uint", "double". */
ACCEL_API const char *accel_type_name(accel_type type);
/** In bytes; 0 for ACCEL_TYPE_UNKNOWN. */
ACCEL_API size_t accel_type_size(accel_type type);

/* ---- Devices ---- */

typedef enum accel_device_kind {
    ACCEL_DEVICE_CPU,
    ACCEL_DEVICE_GPU,
    ACCEL_DEVICE_ACCELERATOR,
    ACCEL_DEVICE_SIMULATED,
} accel_device_kind;

/** Bits of accel_device_info.features. */
enum {
    ACCEL_FEATURE_OPENCL_C = 1 << 0,
    ACCEL_FEATURE_CUDA = 1 << 1,
    ACCEL_FEATURE_PTX = 1 << 2, /**< And cubin. */
    ACCEL_FEATURE_DOUBLE = 1 << 3,
    ACCEL_FEATURE_ATOMICS_64 = 1 << 4,
    ACCEL_FEATURE_HOST_MEMORY = 1 << 5, /**< A buffer's native handle is a host pointer. */
    ACCEL_FEATURE_NATIVE_BUFFERS = 1 << 6,
    ACCEL_FEATURE_NATIVE_STREAMS = 1 << 7,
    ACCEL_FEATURE_NATIVE_GRAPHS = 1 << 8, /**< Elsewhere a graph is replayed command by command. */
};

typedef struct accel_device_info {
    const char *name;    /**< What accel_device_open() takes: "cpu", "cuda:0". */
    const char *backend; /**< "cpu", "cuda", "opencl". */
    const char *model;
    const char *vendor;
    const char *driver_version;
    const char *architecture; /**< "avx512", "sm_90", "OpenCL 3.0". */
    accel_device_kind kind;
    bool remote;
    uint32_t features;
    uint32_t compute_units;
    uint32_t clock_mhz; /**< 0 if unknown. */
    uint32_t lanes;     /**< 32-bit work-items that run together: a warp or a SIMD register. */
    size_t memory_bytes;
    size_t max_buffer_bytes;
    size_t max_local_bytes;   /**< For one group: static and dynamic together. */
    size_t max_private_bytes; /**< For one work-item; 0 if unknown. */
    size_t max_group_items;
    size_t max_group[3];
    size_t view_alignment; /**< A view given to a kernel starts at a multiple of this. */
} accel_device_info;

typedef struct accel_backend_info {
    const char *name;
    const char *path;
    size_t device_count;
    const char *reason; /**< Why it has no device; "" if it has some. */
} accel_backend_info;

typedef enum accel_scope { ACCEL_SCOPE_ALL, ACCEL_SCOPE_LOCAL, ACCEL_SCOPE_REMOTE } accel_scope;

/** Lists devices, starting every back end. NULL past the last. Valid until the process ends. */
ACCEL_API const accel_device_info *accel_device_at(accel_scope scope, size_t index);
/** Lists back ends in the same way, including those that could not start. */
ACCEL_API const accel_backend_info *accel_backend_at(size_t index);

/**
 * Opens a device by name; "cuda" means "cuda:0". NULL or "" means $ACCEL_DEVICE, or else the
 * fastest device. A device that is open already gives the same handle, retained.
 */
ACCEL_API accel_status accel_device_open(const char *name, accel_device **out);
ACCEL_API accel_device *accel_device_retain(accel_device *device);
/** When nothing made from the device is left either, waits for its work and closes it. */
ACCEL_API void accel_device_release(accel_device *device);
ACCEL_API const accel_device_info *accel_device_get_info(const accel_device *device);
/** The default stream. The caller borrows it from the device. */
ACCEL_API accel_stream *accel_device_stream(accel_device *device);
/** Waits for every stream of the device, and returns the first failure among them. */
ACCEL_API accel_status accel_device_wait(accel_device *device);
/** The CUcontext or cl_context. */
ACCEL_API accel_status accel_device_native(accel_device *device, uintptr_t *out);

/** What the device's memory pool holds, in bytes. */
typedef struct accel_pool_usage {
    size_t used;    /**< By live buffers. */
    size_t pending; /**< Released, but queued work may still use it. */
    size_t cached;  /**< Ready for the next buffer. */
} accel_pool_usage;

ACCEL_API accel_pool_usage accel_device_pool_usage(accel_device *device);
/** Gives all cached memory back to the driver. Does not wait for pending memory. */
ACCEL_API void accel_device_pool_trim(accel_device *device);

/* ---- Streams and events ---- */

/** A stream runs its work in order, and independently of every other, the default one included. */
ACCEL_API accel_status accel_stream_create(accel_device *device, accel_stream **out);
/** Queues work on the caller's CUstream or cl_command_queue, which must outlive that work. */
ACCEL_API accel_status accel_stream_wrap(accel_device *device, uintptr_t native,
                                         accel_stream **out);
ACCEL_API accel_status accel_stream_native(accel_stream *stream, uintptr_t *out);
ACCEL_API accel_stream *accel_stream_retain(accel_stream *stream);
/** Does not wait. If the stream's work then fails, accel_device_wait() says so. */
ACCEL_API void accel_stream_release(accel_stream *stream);
/** The caller borrows the device from the stream. */
ACCEL_API accel_device *accel_stream_device(const accel_stream *stream);
/** Waits for the work queued so far, and returns its first failure since the last wait. */
ACCEL_API accel_status accel_stream_wait(accel_stream *stream);
/** Makes later work on `stream` wait for `event`, which may be another device's. */
ACCEL_API accel_status accel_stream_wait_event(accel_stream *stream, accel_event *event);

/** `status` is that of the work before the callback; accel_last_error() explains a failure. */
typedef void accel_callback(accel_status status, void *data);

/**
 * Runs `callback` exactly once, on a thread of the library, after the work queued so far and
 * before the work queued later. It may call libaccel, but not wait for its own stream.
 */
ACCEL_API accel_status accel_stream_callback(accel_stream *stream, accel_callback *callback,
                                             void *data);

/** Makes an event that completes when the work queued on `stream` so far has. */
ACCEL_API accel_status accel_event_record(accel_stream *stream, accel_event **out);
ACCEL_API accel_event *accel_event_retain(accel_event *event);
ACCEL_API void accel_event_release(accel_event *event);
ACCEL_API accel_status accel_event_query(accel_event *event, bool *done);
ACCEL_API accel_status accel_event_wait(accel_event *event);
/** Waits for two events of one device and gives the device's time from `start` to `end`. */
ACCEL_API accel_status accel_event_elapsed(accel_event *start, accel_event *end, double *seconds);

/* ---- Buffers ---- */

typedef struct accel_buffer_desc {
    size_t size;        /**< In bytes. Zero makes a valid, empty buffer. */
    const void *data;   /**< Copied before the call returns. Default: zeros. */
    accel_type type;    /**< If set, kernels must take the buffer as elements of this type. */
    bool uninitialized; /**< Skips the zeros. */
    /** The stream that will use the buffer first. It may then be given released memory that this
     * stream is still working on. Default: only memory that nothing uses. */
    accel_stream *stream;
} accel_buffer_desc;

ACCEL_API accel_status accel_buffer_create_sized(accel_device *device,
                                                 const accel_buffer_desc *desc, size_t desc_size,
                                                 accel_buffer **out);
/** Takes memory from the device's pool. Every stream sees the first contents. */
static inline accel_status accel_buffer_create(accel_device *device, const accel_buffer_desc *desc,
                                               accel_buffer **out)
{
    return accel_buffer_create_sized(device, desc, sizeof *desc, out);
}

/** Makes a buffer that shares `size` bytes of `buffer`, and its element type. */
ACCEL_API accel_status accel_buffer_view(accel_buffer *buffer, size_t offset, size_t size,
                                         accel_buffer **out);
/** Uses the caller's host pointer, CUdeviceptr or cl_mem, which must outlive the work on it. */
ACCEL_API accel_status accel_buffer_wrap(accel_device *device, uintptr_t native, size_t size,
                                         accel_buffer **out);
/** The host pointer, CUdeviceptr or cl_mem of the buffer's first byte. Valid until release. */
ACCEL_API accel_status accel_buffer_native(accel_buffer *buffer, uintptr_t *out);
ACCEL_API accel_buffer *accel_buffer_retain(accel_buffer *buffer);
ACCEL_API void accel_buffer_release(accel_buffer *buffer);
ACCEL_API size_t accel_buffer_size(const accel_buffer *buffer);

/** These two wait for the stream, so `data` is free to use when they return. */
ACCEL_API accel_status accel_buffer_write(accel_buffer *buffer, accel_stream *stream, size_t offset,
                                          size_t size, const void *data);
ACCEL_API accel_status accel_buffer_read(accel_buffer *buffer, accel_stream *stream, size_t offset,
                                         size_t size, void *data);
/** These two do not: leave `data` alone until the stream has passed them. */
ACCEL_API accel_status accel_buffer_write_async(accel_buffer *buffer, accel_stream *stream,
                                                size_t offset, size_t size, const void *data);
ACCEL_API accel_status accel_buffer_read_async(accel_buffer *buffer, accel_stream *stream,
                                               size_t offset, size_t size, void *data);
/** Queues a copy into `buffer`. `from` may be on another device, and `stream` on either. */
ACCEL_API accel_status accel_buffer_copy(accel_buffer *buffer, accel_stream *stream, size_t offset,
                                         size_t size, accel_buffer *from, size_t from_offset);
/** Queues a fill. `pattern_size` is a power of two that divides `offset` and `size`. */
ACCEL_API accel_status accel_buffer_fill(accel_buffer *buffer, accel_stream *stream, size_t offset,
                                         size_t size, const void *pattern, size_t pattern_size);

/** Where a rectangle lies: in a buffer or in host memory. All in bytes. */
typedef struct accel_place {
    accel_buffer *buffer;
    const void *host; /**< Written to, if this is a destination. */
    size_t offset;
    size_t row_pitch;   /**< Default: the length of a row. */
    size_t slice_pitch; /**< A multiple of row_pitch. Default: row_pitch times the rows. */
} accel_place;

/** A copy or a fill of a rectangle: set `from` or `pattern`. */
typedef struct accel_rect_desc {
    unsigned dims;  /**< 1 to 3. Default: 1. */
    size_t size[3]; /**< Bytes in a row, rows in a slice, slices. */
    accel_place to;
    accel_place from;
    const void *pattern;
    size_t pattern_size;
    bool async; /**< Do not wait, even if one side is host memory. */
} accel_rect_desc;

ACCEL_API accel_status accel_rect_copy_sized(accel_stream *stream, const accel_rect_desc *desc,
                                             size_t desc_size);
ACCEL_API accel_status accel_rect_fill_sized(accel_stream *stream, const accel_rect_desc *desc,
                                             size_t desc_size);
/** Reads, writes or copies a rectangle. The two sides must not share a byte. */
static inline accel_status accel_rect_copy(accel_stream *stream, const accel_rect_desc *desc)
{
    return accel_rect_copy_sized(stream, desc, sizeof *desc);
}
static inline accel_status accel_rect_fill(accel_stream *stream, const accel_rect_desc *desc)
{
    return accel_rect_fill_sized(stream, desc, sizeof *desc);
}

typedef enum accel_map_access {
    ACCEL_MAP_READ_WRITE,
    ACCEL_MAP_READ,
    ACCEL_MAP_OVERWRITE, /**< The caller will write every byte, and read none before that. */
} accel_map_access;

/** Waits for the stream and shows a range to the host; with no copy, if it is in host memory. */
ACCEL_API accel_status accel_buffer_map(accel_buffer *buffer, accel_stream *stream, size_t offset,
                                        size_t size, accel_map_access access, void **out);
/** Ends a mapping. When it returns, the buffer holds what the host wrote. */
ACCEL_API accel_status accel_buffer_unmap(accel_buffer *buffer, accel_stream *stream, void *mapped);

/** Host memory that the device copies at full speed and beside its kernels. Not zeroed. */
ACCEL_API accel_status accel_pinned_create(accel_device *device, size_t size, accel_pinned **out);
ACCEL_API void *accel_pinned_data(const accel_pinned *pinned);
ACCEL_API accel_pinned *accel_pinned_retain(accel_pinned *pinned);
/** If other devices have copied to or from the memory, waits for their streams. */
ACCEL_API void accel_pinned_release(accel_pinned *pinned);

/* ---- Programs ---- */

typedef enum accel_language {
    ACCEL_LANGUAGE_DETECT, /**< By the file's extension, else by the text. */
    ACCEL_LANGUAGE_OPENCL_C,
    ACCEL_LANGUAGE_CUDA,
    ACCEL_LANGUAGE_PTX,
    ACCEL_LANGUAGE_CUBIN,
    ACCEL_LANGUAGE_BINARY, /**< From accel_program_binary(), or a bundle. */
} accel_language;

/** Set exactly one of `source`, `path` and `binary`. */
typedef struct accel_program_desc {
    const char *source;
    const char *path;
    const void *binary;
    size_t size;      /**< Of `binary`, or of a `source` that does not end in NUL. */
    const char *name; /**< For messages. Default: the path, or "<source>". */
    accel_language language;
    const char *options; /**< As for the language's compiler: "-DN=4 -cl-fast-relaxed-math". */
    const char *const *include_paths; /**< Ends with NULL. A file's own folder comes first. */
    bool driver_compiler;             /**< Use the vendor's compiler, such as NVRTC, not ours. */
} accel_program_desc;

ACCEL_API accel_status accel_program_build_sized(accel_device *device,
                                                 const accel_program_desc *desc, size_t desc_size,
                                                 accel_program **out);
/** Compiles, or loads from the cache. On ACCEL_ERROR_BUILD, accel_last_error() holds the log. */
static inline accel_status accel_program_build(accel_device *device, const accel_program_desc *desc,
                                               accel_program **out)
{
    return accel_program_build_sized(device, desc, sizeof *desc, out);
}

ACCEL_API accel_program *accel_program_retain(accel_program *program);
ACCEL_API void accel_program_release(accel_program *program);
/** The compiler's warnings; "" if there were none. */
ACCEL_API const char *accel_program_log(const accel_program *program);
/** Lists the kernels. NULL past the last. */
ACCEL_API const char *accel_program_kernel_name(const accel_program *program, size_t index);
/** Bytes for accel_program_desc.binary, on a device of the same kind. */
ACCEL_API accel_status accel_program_binary(accel_program *program, const void **data,
                                            size_t *size);
/** Makes a buffer over a `__device__` or `__constant__` variable. */
ACCEL_API accel_status accel_program_variable(accel_program *program, const char *name,
                                              accel_buffer **out);

ACCEL_API accel_status accel_bundle_create_sized(const accel_program_desc *desc, size_t desc_size,
                                                 const char *const *targets,
                                                 const char *const *kernels, void **data,
                                                 size_t *size);
/**
 * Compiles ahead of time, with no device, into bytes that accel_program_build() loads with no
 * compiler. The caller gives `*data` to free(). Both lists end with NULL, and may be NULL.
 * `targets`: "sse2", "avx2", "avx512", "sm_NN", "opencl". Default: the first three and three GPUs.
 * `kernels`: those that must run on every target, and templates' instances. Default: all.
 */
static inline accel_status accel_bundle_create(const accel_program_desc *desc,
                                               const char *const *targets,
                                               const char *const *kernels, void **data,
                                               size_t *size)
{
    return accel_bundle_create_sized(desc, sizeof *desc, targets, kernels, data, size);
}

/** The disk cache of compiled programs. */
typedef struct accel_cache_info {
    char path[4096]; /**< "" if the environment names no home. */
    bool in_use;     /**< False if it is turned off, or if others can write to its folder. */
    uint64_t files;
    uint64_t bytes;
    uint64_t limit;
} accel_cache_info;

ACCEL_API accel_status accel_cache_inspect(accel_cache_info *out);
/** Safe while programs run. Files that the cache did not make stay. */
ACCEL_API accel_status accel_cache_clear(void);

/* ---- Kernels ---- */

typedef enum accel_parameter_kind {
    ACCEL_PARAMETER_NUMBER,
    ACCEL_PARAMETER_BYTES, /**< A struct or a vector, by value. */
    ACCEL_PARAMETER_BUFFER,
    ACCEL_PARAMETER_LOCAL,
    /** Only the size is known, as in PTX, and nothing is converted. With an unsigned `type`, it is
     * an integer of that width whose sign is unknown. */
    ACCEL_PARAMETER_OPAQUE,
} accel_parameter_kind;

typedef struct accel_parameter_info {
    const char *name;
    const char *type_name; /**< As the source spells it: "float4*". */
    accel_parameter_kind kind;
    accel_type type; /**< Of the number, the vector's lanes, or what the pointer points to. */
    uint32_t lanes;  /**< Of a vector or a pointer to one; otherwise 0 or 1. */
    uint32_t size;   /**< Of the argument itself. */
    uint32_t offset; /**< In the kernel's packed arguments. */
    bool read;       /**< A buffer that the kernel may read. */
    bool written;    /**< A buffer that the kernel may write. */
} accel_parameter_info;

/** How a kernel was compiled. */
typedef enum accel_path {
    ACCEL_PATH_DRIVER,    /**< By the vendor's compiler, or loaded as it was. */
    ACCEL_PATH_PTX,       /**< By our compiler, for an NVIDIA GPU. */
    ACCEL_PATH_VECTOR,    /**< By our compiler, with work-items in SIMD lanes. */
    ACCEL_PATH_REFERENCE, /**< By our compiler, one work-item at a time. */
} accel_path;

/** What the compiler did with one line of the source. */
typedef struct accel_note {
    const char *file;
    uint32_t line;
    const char *text;
} accel_note;

typedef struct accel_kernel_info {
    const char *name;
    size_t parameter_count;
    size_t note_count;
    size_t local_bytes;   /**< Static local memory, for each group. */
    size_t private_bytes; /**< For each work-item; 0 if unknown. */
    size_t max_group_items;
    size_t required_group[3]; /**< Zeros if any will do. */
    bool observes_groups;     /**< Its result may depend on how work-items are grouped. */
    accel_path path;
    const char *path_reason; /**< Why not the faster path; otherwise "". */
} accel_kernel_info;

/**
 * Finds a kernel by its name in the source: "saxpy", "ns::scan", "reduce<float, 256>". NULL means
 * the program's only kernel.
 */
ACCEL_API accel_status accel_kernel_create(accel_program *program, const char *name,
                                           accel_kernel **out);
ACCEL_API accel_kernel *accel_kernel_retain(accel_kernel *kernel);
ACCEL_API void accel_kernel_release(accel_kernel *kernel);
ACCEL_API const accel_kernel_info *accel_kernel_get_info(const accel_kernel *kernel);
/** These two give NULL past the last. */
ACCEL_API const accel_parameter_info *accel_kernel_parameter(const accel_kernel *kernel,
                                                             size_t index);
ACCEL_API const accel_note *accel_kernel_note(const accel_kernel *kernel, size_t index);

/** The work-items of a launch: `items`, `items` and `group`, or `groups` and `group`. */
typedef struct accel_range {
    unsigned dims;       /**< 1 to 3. Default: 1. */
    size_t items[3];     /**< Exactly this many run. With `group`, a multiple of it. */
    size_t group[3];     /**< Work-items in a group: CUDA's block. Default: chosen for you. */
    size_t groups[3];    /**< CUDA's grid. */
    size_t offset[3];    /**< Added to each global id. */
    size_t shared_bytes; /**< CUDA's dynamic shared memory. */
} accel_range;

typedef enum accel_arg_kind {
    ACCEL_ARG_INVALID, /**< Never set, or a host pointer. */
    ACCEL_ARG_INT,
    ACCEL_ARG_UINT,
    ACCEL_ARG_REAL,
    ACCEL_ARG_BUFFER,
    ACCEL_ARG_LOCAL,
    ACCEL_ARG_BYTES,
    ACCEL_ARG_ZERO, /**< In C++, where NULL and a literal 0 cannot be told apart. */
} accel_arg_kind;

/** One argument. Make it with ACCEL_ARGS() or an accel_arg_*() function. */
typedef struct accel_arg {
    accel_arg_kind kind;
    size_t size; /**< Of the bytes, the local memory, or a number's C type. */
    union {
        int64_t i;
        uint64_t u;
        double real;
        accel_buffer *buffer;
        const void *bytes;
    } value;
} accel_arg;

ACCEL_API accel_status accel_kernel_launch_sized(accel_kernel *kernel, accel_stream *stream,
                                                 const accel_range *range, size_t range_size,
                                                 size_t count, const accel_arg *args);
/**
 * Checks the arguments against the kernel's parameters, copies them, and queues the kernel.
 *
 *     accel_kernel_launch(saxpy, NULL, &(accel_range){.items = {n}}, ACCEL_ARGS(2.0, x, y));
 *
 * A number converts to its parameter's type if it fits. For no arguments, pass `0, NULL`.
 */
static inline accel_status accel_kernel_launch(accel_kernel *kernel, accel_stream *stream,
                                               const accel_range *range, size_t count,
                                               const accel_arg *args)
{
    return accel_kernel_launch_sized(kernel, stream, range, sizeof *range, count, args);
}

ACCEL_API accel_status accel_kernel_time_sized(accel_kernel *kernel, accel_stream *stream,
                                               const accel_range *range, size_t range_size,
                                               size_t count, const accel_arg *args,
                                               double *seconds);
/** Launches, waits for the stream, and gives the device's time for the launch. */
static inline accel_status accel_kernel_time(accel_kernel *kernel, accel_stream *stream,
                                             const accel_range *range, size_t count,
                                             const accel_arg *args, double *seconds)
{
    return accel_kernel_time_sized(kernel, stream, range, sizeof *range, count, args, seconds);
}

/* ---- Tuning ---- */

typedef struct accel_tuning accel_tuning;

typedef enum accel_tune_outcome {
    ACCEL_TUNE_PASSED,
    ACCEL_TUNE_DIFFERS, /**< Its output is not the reference's. */
    ACCEL_TUNE_FAILED,  /**< To build, to launch or to run. */
} accel_tune_outcome;

/** One combination of macros and group shape. */
typedef struct accel_tune_trial {
    size_t index; /**< In the order of trying. */
    size_t total;
    const char *const *definitions; /**< Such as "TILE=16", one for each macro. Ends with NULL. */
    size_t definition_count;
    size_t group_index;
    size_t group[3]; /**< Zeros if libaccel chose. */
    accel_tune_outcome outcome;
    bool is_reference;  /**< The first that ran. The others must give its output. */
    double seconds;     /**< Its best launch, if it passed. */
    const char *reason; /**< Why it did not pass; otherwise "". */
} accel_tune_trial;

/** What a trial is about to launch. */
typedef struct accel_tune_launch {
    accel_kernel *kernel;
    accel_range *range;
    size_t arg_count;
    accel_arg *args; /**< Has room for ACCEL_MAX_PARAMETERS. */
} accel_tune_launch;

typedef struct accel_tune_desc {
    const char *kernel; /**< Default: the program's only kernel. */
    size_t arg_count;
    const accel_arg *args;
    size_t group_count;
    const size_t (*groups)[3];  /**< Zeros let libaccel choose. Default: the range's group. */
    const char *const *defines; /**< Such as "TILE=8,16,32". Ends with NULL. */
    double tolerance;           /**< For reals, relative. Default: they must be equal. */
    unsigned repeat;            /**< Timed launches. Default: 3 to 40, for about 0.25 s. */
    /** Optional. May change the range and the arguments, but must give every trial the same
     * buffers. If it returns false the trial is not run, and keeps the outcome, seconds and reason
     * that this call set; by default, it failed. */
    bool (*before)(accel_tune_trial *trial, accel_tune_launch *launch, void *data);
    /** Optional: for showing progress. */
    void (*after)(const accel_tune_trial *trial, void *data);
    void *data;
} accel_tune_desc;

ACCEL_API accel_status accel_tune_sized(accel_device *device, const accel_program_desc *program,
                                        size_t program_size, const accel_range *range,
                                        size_t range_size, const accel_tune_desc *desc,
                                        size_t desc_size, accel_tuning **out);
/**
 * Tries every combination on the device's default stream. Each launch starts from what the buffers
 * held at the call, and they hold that again afterwards. It succeeds even if no trial passes.
 */
static inline accel_status accel_tune(accel_device *device, const accel_program_desc *program,
                                      const accel_range *range, const accel_tune_desc *desc,
                                      accel_tuning **out)
{
    return accel_tune_sized(device, program, sizeof *program, range, sizeof *range, desc,
                            sizeof *desc, out);
}

/** Those that passed come first, from the fastest. NULL past the last. */
ACCEL_API const accel_tune_trial *accel_tuning_trial(const accel_tuning *tuning, size_t rank);
ACCEL_API void accel_tuning_release(accel_tuning *tuning);

/* ---- Graphs ---- */

/** From now on, `stream` keeps its launches, fills and queued copies instead of running them. */
ACCEL_API accel_status accel_graph_begin(accel_stream *stream);
/** Ends the recording. The graph retains the kernels, buffers and pinned memory that it uses. */
ACCEL_API accel_status accel_graph_end(accel_stream *stream, accel_graph **out);
/** Queues the recorded work on any stream of the same device. */
ACCEL_API accel_status accel_graph_launch(accel_graph *graph, accel_stream *stream);
ACCEL_API accel_graph *accel_graph_retain(accel_graph *graph);
ACCEL_API void accel_graph_release(accel_graph *graph);

/* ---- Tracing ---- */

/** With $ACCEL_TRACE set, names what this thread does until accel_region_end(). Regions nest. */
ACCEL_API void accel_region_begin(const char *name);
ACCEL_API void accel_region_end(void);

#ifdef __cplusplus
}
#endif

#include "accel_args.h"

#endif
