/**
 * The interface of a back end: a module named backend_NAME.so that exports accel_backend_entry().
 *
 * The core validates everything first, so a back end sees no empty work, no range outside its
 * memory and no launch past the limits it declared. The core also keeps memory, programs and graphs
 * alive until the work that uses them is done. A back end's own objects are `void *` here.
 *
 * Any slot may be called from several threads at once, even for one stream, and the core holds no
 * lock meanwhile. A slot that fails calls host->fail() and leaves nothing behind. What a slot is
 * given is valid only during the call. No slot is called in the child of a fork.
 */
#ifndef ACCEL_BACKEND_H
#define ACCEL_BACKEND_H

#include <accel.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Changes whenever anything in this file does. The core refuses a module with another. */
#define ACCEL_BACKEND_ABI 1

/** What the core does for a back end. */
typedef struct accel_backend_host {
    /** Sets this thread's message and returns `status`. */
    accel_status (*fail)(accel_status status, const char *format, ...)
        __attribute__((format(printf, 2, 3)));
    const char *(*last_error)(void);
    /** Whether this thread is in a stream's callback, and so keeps a gate closed. */
    bool (*in_callback)(void);
    /** The disk cache. `key` is any bytes; the caller frees `*data`. False on a miss. */
    bool (*cache_load)(const void *key, size_t key_size, void **data, size_t *size);
    void (*cache_store)(const void *key, size_t key_size, const void *data, size_t size);
    /** Prints what a kernel gave to accel_services.print. `string_at` finds the text of a %s. */
    int32_t (*print)(const char *format, const void *arguments, size_t size,
                     const char *(*string_at)(const void *context, uint64_t address),
                     const void *context);
} accel_backend_host;

/** The same table, for a library that extends libaccel and is linked rather than loaded. */
ACCEL_API const accel_backend_host *accel_backend_get_host(void);

/* ---- Memory ---- */

typedef struct accel_backend_memory {
    void *handle;
    /** What a kernel's argument holds, and the native handle: a pointer, CUdeviceptr or cl_mem. */
    uint64_t address;
    size_t size;
    bool zeroed; /**< Set by `allocate` if the memory is known to hold zeros. */
} accel_backend_memory;

typedef struct accel_backend_memory_ops {
    /** On ACCEL_ERROR_OUT_OF_MEMORY the core empties its pool and tries again. */
    accel_status (*allocate)(void *device, size_t size, accel_backend_memory *out);
    void (*free)(void *device, const accel_backend_memory *memory);
    /** Optional: adopts a native handle. */
    accel_status (*wrap)(void *device, uintptr_t native, size_t size, accel_backend_memory *out);
    /** Only where an offset cannot be added to `address`. `offset` obeys view_alignment. */
    accel_status (*view)(void *device, const accel_backend_memory *memory, size_t offset,
                         size_t size, accel_backend_memory *out);
    /** Optional: undoes `wrap` or `view`. */
    void (*unwrap)(void *device, const accel_backend_memory *memory);
    /** Optional pair: pinned host memory, whose `address` is the host pointer. */
    accel_status (*pin)(void *device, size_t size, accel_backend_memory *out);
    void (*unpin)(void *device, const accel_backend_memory *memory);
    /** Optional, for a device that tracks contents. The first `size` bytes become a new buffer:
     * after the work on `stream`, or at once if that is NULL. This call zeroes them, but if
     * `uninitialized` no kernel may rely on that. */
    accel_status (*renew)(void *device, void *stream, const accel_backend_memory *memory,
                          size_t size, bool uninitialized);
} accel_backend_memory_ops;

/* ---- Programs ---- */

/** A program to build. The core has read the file, dropped any BOM and settled the language. */
typedef struct accel_backend_source {
    accel_language language;
    const char *text; /**< `size` bytes, then a NUL. */
    size_t size;
    const char *name;
    const char *options;              /**< Never NULL. */
    const char *const *include_paths; /**< Ends with NULL. A file's own folder is the first. */
    bool driver_compiler; /**< Asked for. Only a builder that passes the source on needs this. */
} accel_backend_source;

typedef struct accel_backend_kernel {
    accel_kernel_info info; /**< No string in it, or in what follows, is NULL. */
    const accel_parameter_info *parameters;
    const accel_note *notes;
    size_t argument_bytes; /**< The size of the packed arguments. */
    size_t local_base;     /**< The offset that the first byte of dynamic local memory has. */
    void *function;        /**< The builder's own. */
} accel_backend_kernel;

typedef struct accel_backend_launch accel_backend_launch;

/** A compiler and what it makes. All that a slot returns lives until `destroy`. */
typedef struct accel_backend_builder {
    /** ACCEL_ERROR_BUILD has the log as its message; ACCEL_ERROR_UNSUPPORTED refuses a language. */
    accel_status (*build)(void *device, const accel_backend_source *source, void **program);
    void (*destroy)(void *program);
    const char *(*log)(void *program);
    /** NULL past the last. */
    const char *(*kernel_name)(void *program, size_t index);
    /** On ACCEL_ERROR_NOT_FOUND the core writes the message, with the names that do exist. */
    accel_status (*kernel)(void *program, const char *name, const accel_backend_kernel **out);
    /** Optional: bytes that `build` takes back as ACCEL_LANGUAGE_BINARY. */
    accel_status (*binary)(void *program, const void **data, size_t *size);
    /** Optional. The core neither frees nor unwraps the result. */
    accel_status (*variable)(void *program, const char *name, accel_backend_memory *out);
    /** Optional: before each launch, may replace launch->function with a variant of it. */
    accel_status (*choose)(void *program, accel_backend_launch *launch);
} accel_backend_builder;

/** The code that a device wants from libaccel's compiler. */
typedef struct accel_backend_target {
    /** "ptx"; "cpu", for a host shared object; "check", for one with hooks; or an LLVM triple. */
    const char *kind;
    /** "sm_90"; or "host", "sse2", "avx2", "avx512"; or an LLVM processor. */
    const char *processor;
    unsigned ptx_version; /**< The newest that the driver takes: 80 for 8.0. */
    bool reference;       /**< Use the reference path only. */
    /** Whatever else cached code depends on, such as the CPU's features or the driver's version. */
    const char *identity;
    /** If not zero, a launch whose work-items and buffer bytes add up to this many is specialized
     * at once: for a device that does not compete with the compiler for the host's cores. */
    size_t hot_launch_size;
    /** With a triple: LLVM's features, such as "+m". See accel_firmware.h for the code. */
    const char *features;
    /** With a triple: a program's path, its arguments and NULL. It is run with `-o IMAGE OBJECT`
     * before those arguments. If this is NULL, the image is the object file. */
    const char *const *linker;
} accel_backend_target;

/** What libaccel's compiler made. It lives until the module is unloaded. */
typedef struct accel_backend_image {
    const void *code; /**< PTX is followed by a NUL. */
    size_t size;
    const char *path; /**< A file that holds `code`, or NULL. */
    /** For a variant or a template's instance: the module whose variables it shares. It is
     * unloaded later. A variant may be loaded on any thread. */
    void *general_module;
    size_t variable_bytes; /**< Where the variables are kept outside the code. */
} accel_backend_image;

/** For a device that runs code from libaccel's compiler. The core caches and specializes it. */
typedef struct accel_backend_loader {
    void (*target)(void *device, accel_backend_target *out);
    accel_status (*load)(void *device, const accel_backend_image *image, void **module);
    void (*unload)(void *module);
    /** Sets kernel->function, valid until `unload`. May correct the limits and `local_base`. */
    accel_status (*function)(void *module, const char *symbol, accel_backend_kernel *kernel);
    /** Optional. `offset` is the variable's place among image->variable_bytes. */
    accel_status (*variable)(void *module, const char *symbol, size_t offset, size_t size,
                             accel_backend_memory *out);
    /** Optional: roughly how long the device has spent in `function`, to judge specializing by. */
    double (*seconds)(void *function);
} accel_backend_loader;

/* ---- Work ---- */

/** What a buffer or local parameter was given. Unset for other parameters. */
typedef struct accel_backend_binding {
    const accel_backend_memory *memory; /**< NULL for a null or empty buffer, and for local. */
    size_t offset;
    size_t size;
} accel_backend_binding;

/** Dimensions past `dims` have size 1 and offset 0. */
struct accel_backend_launch {
    const accel_backend_kernel *kernel;
    void *function; /**< kernel->function, or a variant of it. */
    unsigned dims;
    size_t items[3];
    size_t offset[3];
    size_t group[3];
    /** Rounded up. Only if the kernel does not observe its groups can the last be cut short; the
     * back end may then regroup as it likes. It splits a grid that is too large for the driver. */
    size_t groups[3];
    bool group_chosen;   /**< By the core: the caller gave none. */
    bool overlap;        /**< A buffer that may be written shares bytes with another. */
    bool large;          /**< A buffer is over 2 GiB - 1 MiB, or a global id reaches 2^31. */
    size_t local_bytes;  /**< Dynamic local memory: shared_bytes, then each local argument. */
    size_t buffer_bytes; /**< The sum of the buffers' sizes. */
    /** Packed. A buffer is its address; a local pointer is an offset, counted from local_base. */
    const void *arguments;
    const accel_backend_binding *bindings; /**< One for each parameter. */
};

typedef struct accel_backend_place {
    const accel_backend_memory *memory; /**< NULL for host memory. */
    void *device;                       /**< That owns `memory`. */
    void *host;
    size_t offset; /**< Into `memory`; already added to `host`. */
    size_t row_pitch;
    size_t slice_pitch;
} accel_backend_place;

/** At least one side is the stream's device. A contiguous copy has one row and one slice. */
typedef struct accel_backend_copy {
    accel_backend_place to;
    accel_backend_place from;
    size_t size[3];
    bool blocking; /**< The core will wait for the stream next, so the call may block. */
} accel_backend_copy;

/** `pattern_size` is a power of two that divides `offset` and `size`. */
typedef struct accel_backend_fill {
    const accel_backend_memory *memory;
    size_t offset;
    size_t size;
    size_t pattern_size;
    unsigned char pattern[ACCEL_MAX_PATTERN_BYTES];
} accel_backend_fill;

typedef struct accel_backend_stream_ops {
    /** Streams are in order, and none waits for another. */
    accel_status (*create)(void *device, void **stream);
    /** The stream is idle. Its events live on. */
    void (*destroy)(void *stream);
    accel_status (*launch)(void *stream, const accel_backend_launch *launch);
    accel_status (*copy)(void *stream, const accel_backend_copy *copy);
    accel_status (*fill)(void *stream, const accel_backend_fill *fill);
    /** Returns once the stream's work has stopped, even on failure, which it reports once. */
    accel_status (*wait)(void *stream);
    /** Holds back later work until `gate_open`, which frees the gate, and may come from another
     * thread at any time. Neither blocks. Callbacks and waits across devices are built on these. */
    accel_status (*gate_close)(void *stream, void **gate);
    void (*gate_open)(void *gate);
    /** Optional pair. */
    accel_status (*wrap)(void *device, uintptr_t native, void **stream);
    uintptr_t (*native)(void *stream);
} accel_backend_stream_ops;

/** An event is recorded once. It must complete even if nobody waits for it. */
typedef struct accel_backend_event_ops {
    accel_status (*record)(void *stream, bool timed, void **event);
    /** May come before the event completes, and while a stream waits for it. */
    void (*destroy)(void *event);
    /** These two report a failure of the work before the event, and leave it for stream.wait. */
    accel_status (*query)(void *event, bool *done);
    accel_status (*wait)(void *event);
    /** Makes a stream of the same device wait for the event. */
    accel_status (*join)(void *stream, void *event);
    /** Both are timed and complete. The result is negative if `end` came first. */
    accel_status (*elapsed)(void *start, void *end, double *seconds);
} accel_backend_event_ops;

typedef enum accel_backend_command_kind {
    ACCEL_COMMAND_LAUNCH,
    ACCEL_COMMAND_COPY,
    ACCEL_COMMAND_FILL,
} accel_backend_command_kind;

typedef struct accel_backend_command {
    accel_backend_command_kind kind;
    union {
        accel_backend_launch launch;
        accel_backend_copy copy;
        accel_backend_fill fill;
    };
} accel_backend_command;

typedef struct accel_backend_graph_ops {
    /** On ACCEL_ERROR_UNSUPPORTED the core replays the commands itself. They outlive the graph. */
    accel_status (*create)(void *device, const accel_backend_command *commands, size_t count,
                           void **graph);
    void (*destroy)(void *graph);
    accel_status (*launch)(void *stream, void *graph);
} accel_backend_graph_ops;

/* ---- The module ---- */

/** The default device is the one of highest rank. */
enum {
    ACCEL_RANK_NEVER = 0,
    ACCEL_RANK_DRIVER_CPU = 50,
    ACCEL_RANK_CPU = 100,
    ACCEL_RANK_DRIVER_GPU = 200,
    ACCEL_RANK_GPU = 300,
};

typedef struct accel_backend_device {
    /** No string is NULL. The core fills in `backend` and the ACCEL_FEATURE_NATIVE_* bits. */
    accel_device_info info;
    int rank;
    size_t preferred_group_items; /**< What the core aims for when it chooses a group. */
} accel_backend_device;

typedef struct accel_backend {
    uint32_t abi; /**< ACCEL_BACKEND_ABI. */
    /** No device's rank is higher. Must be cheap: it saves starting a driver that cannot win. */
    int (*best_rank)(void);
    /** Called once. Lists the devices, for the life of the process, or fails saying why none. */
    accel_status (*start)(const accel_backend_device **devices, size_t *count);
    accel_status (*open)(size_t index, void **device);
    /** Everything made from the device is gone. It may be opened again. */
    void (*close)(void *device);
    uintptr_t (*native)(void *device); /**< Optional. */
    bool peer_copies;                  /**< `copy` takes memory of this module's other devices. */

    accel_backend_memory_ops memory;
    accel_backend_stream_ops stream;
    accel_backend_event_ops event;
    accel_backend_graph_ops graph; /**< Optional. */
    /* One of these or both. With both, source goes to libaccel's compiler first. */
    accel_backend_loader loader;
    accel_backend_builder builder;
} accel_backend;

/** The module's one export. It keeps `host`, and does nothing slow: that is for `start`. */
ACCEL_API const accel_backend *accel_backend_entry(const accel_backend_host *host);

#ifdef __cplusplus
}
#endif

#endif
