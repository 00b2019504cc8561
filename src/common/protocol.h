/* What the library asks of accel-compiler, and what it gets back.
 *
 * `accel-compiler --serve` reads one encoded request from standard input, up to its end, writes one
 * encoded reply to standard output and exits. A reply is also a cache entry and a program binary.
 * Members that hold an enum or a flag are uint32_t, so that any decoded value is a valid one. */
#ifndef ACCEL_COMMON_PROTOCOL_H
#define ACCEL_COMMON_PROTOCOL_H

#include "common/sections.h"

enum source_language { LANGUAGE_OPENCL, LANGUAGE_CUDA };
enum target_kind { TARGET_CPU, TARGET_PTX };
enum cpu_level { CPU_LEVEL_HOST, CPU_LEVEL_SSE2, CPU_LEVEL_AVX2, CPU_LEVEL_AVX512 };

struct compile_target {
    uint32_t kind;        /* enum target_kind */
    uint32_t sm;          /* ptx: 90 for sm_90 */
    uint32_t ptx_version; /* ptx: the newest that the driver accepts; 80 for 8.0 */
    uint32_t cpu_level;   /* enum cpu_level */
    uint32_t reference;   /* cpu: do not try the vector path */
    uint32_t check;       /* cpu, with `reference`: instrument the code for the check device */
    /* cpu, with `reference`: a plug-in's processor, as in accel_backend_target. */
    const char *triple;
    const char *processor;
    const char *features;
    const char **linker;
    size_t linker_count;
};

struct known_argument {
    uint64_t index;
    uint64_t value; /* of an integer parameter; bits past its width are ignored */
};

/* What the code may assume of its launches. All zero in a program's first build. */
struct compile_facts {
    uint32_t overlap; /* buffers may overlap */
    uint32_t large;   /* a buffer may pass 2 GiB - 1 MiB, or a global id 2^31 - 1 */
    uint32_t explore; /* emit more candidates */
    /* If set, the symbol of the only kernel to build. The members below are about that kernel. */
    const char *kernel;
    uint32_t group_size[3]; /* zeros if unknown */
    struct known_argument *arguments;
    size_t argument_count;
};

struct compile_request {
    struct bytes source;
    const char *name;  /* for messages; quoted includes are looked for in its directory too */
    uint32_t language; /* enum source_language */
    const char *options;
    const char **include_paths;
    size_t include_path_count;
    const char **instantiations; /* CUDA template kernels to make, such as "sum<float, 256>" */
    size_t instantiation_count;
    struct bytes ir; /* from a reply for the same target; replaces all of the above */
    struct compile_target target;
    struct compile_facts facts;
};

enum parameter_kind {
    PARAMETER_VALUE,  /* a number, vector or struct */
    PARAMETER_BUFFER, /* a global, constant or CUDA pointer */
    PARAMETER_LOCAL,  /* a local pointer, passed as a 64-bit offset */
};

enum scalar_type {
    SCALAR_UNKNOWN, /* void, a struct, a union or a pointer */
    SCALAR_BOOL,
    SCALAR_INT8,
    SCALAR_UINT8,
    SCALAR_INT16,
    SCALAR_UINT16,
    SCALAR_INT32,
    SCALAR_UINT32,
    SCALAR_INT64,
    SCALAR_UINT64,
    SCALAR_HALF,
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
};

struct parameter_info {
    const char *name;
    const char *type_name; /* as the source spells it, without qualifiers: "real4*" */
    uint32_t kind;         /* enum parameter_kind */
    uint32_t scalar;       /* enum scalar_type of the value or pointee, typedefs resolved */
    uint32_t lanes;        /* 4 for float4; 1 if it is no vector */
    uint32_t size;         /* in the argument block: 8 for a pointer */
    uint32_t offset;       /* in the argument block, a multiple of `alignment` */
    uint32_t alignment;
    uint32_t is_read; /* of a buffer: the kernel may load from it */
    uint32_t is_written;
};

/* A remark for `accel build --explain`. */
struct source_note {
    const char *file;
    uint32_t line; /* 0 if it is about the whole kernel */
    const char *text;
};

enum kernel_path { PATH_PTX, PATH_VECTOR, PATH_REFERENCE };

struct kernel_info {
    const char *name;   /* "ns::sum<float, 256>" */
    const char *symbol; /* in the code */
    struct parameter_info *parameters;
    size_t parameter_count;
    uint32_t argument_bytes;
    /* Static local memory. On cpu the dynamic part starts here, at a multiple of CPU_ALIGNMENT. */
    uint32_t local_bytes;
    uint32_t private_bytes;     /* of a work-item's arrays */
    uint32_t required_group[3]; /* zeros if the kernel requires none */
    uint32_t max_group_items;   /* from __launch_bounds__; 0 if it has none */
    uint32_t observes_groups;
    uint32_t path;           /* enum kernel_path */
    const char *path_reason; /* why the vector path was not taken */
    const char *refusal;     /* if set, why the target cannot run this kernel, which has no code */
    struct source_note *notes;
    size_t note_count;
};

/* A __device__ or __constant__ variable. */
struct variable_info {
    const char *name;
    const char *symbol;
    uint64_t offset; /* cpu: in cpu_launch.variables; the same in every variant */
    uint64_t size;
};

/* A file that the build read, or one that it would have read had it been there. */
struct included_file {
    const char *path;
    uint64_t hash; /* from included_file_hash() */
};

enum compile_status {
    COMPILE_OK,
    COMPILE_ERROR,       /* in the source */
    COMPILE_BAD_OPTIONS, /* in the build options */
    COMPILE_UNSUPPORTED, /* valid source that uses a feature which the target lacks */
    COMPILE_NEEDS_NVRTC, /* CUDA source that needs headers which only the toolkit has */
    COMPILE_INTERNAL,    /* a fault of the compiler or its installation */
};

struct compile_reply {
    uint32_t status; /* enum compile_status */
    const char *log;
    struct included_file *includes;
    size_t include_count;
    struct bytes ir;   /* opaque; empty in the reply to a request that brought its own */
    struct bytes code; /* a shared object or PTX text */
    struct kernel_info *kernels;
    size_t kernel_count;
    struct variable_info *variables;
    size_t variable_count;
    uint64_t variable_bytes; /* cpu: the size of cpu_launch.variables */
};

/* Encoding appends to `writer`, and is false if memory ran out. Equal requests give equal bytes. */
bool compile_request_encode(const struct compile_request *request, struct section_writer *writer);
bool compile_reply_encode(const struct compile_reply *reply, struct section_writer *writer);

/* Decoding is false for bytes that are cut short, fail their checksum or come from another version,
 * and then leaves nothing to free. Strings and bytes point into `encoded`, which must outlive them.
 * No decoded string is NULL: one that was is "". Decoded bytes are followed by a zero. */
bool compile_request_decode(struct bytes encoded, struct compile_request *request);
bool compile_reply_decode(struct bytes encoded, struct compile_reply *reply);

/* Free the arrays that decoding allocated. */
void compile_request_free(struct compile_request *request);
void compile_reply_free(struct compile_reply *reply);

/* The hash of a file's present contents; 0 if there is no such file to read. */
uint64_t included_file_hash(const char *path);

#endif
