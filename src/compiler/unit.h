/* One compilation: the module, what it is for, and what has been learned about it. */
#ifndef ACCEL_COMPILER_UNIT_H
#define ACCEL_COMPILER_UNIT_H

#include "common/cpu_abi.h"
#include "common/protocol.h"
#include "compiler/arena.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

/* Starts zeroed; grows by ARENA_PUSH or unit_push_string(). */
struct string_list {
    const char **items;
    size_t count;
};

/* The user's build options. */
struct build_options {
    struct string_list clang;         /* their translation for clang -cc1 */
    struct string_list include_paths; /* from -I and from the request */
    bool fast_math;                   /* -cl-fast-relaxed-math, --use_fast_math */
    bool flush_denormals;             /* -cl-denorms-are-zero, --ftz=true: a permission */
    bool rounded_divide_sqrt;         /* of floats; CUDA's default, but not OpenCL's */
    bool no_contraction;              /* --fmad=false, -ffp-contract=off */
    bool no_optimization;             /* -cl-opt-disable, -O0 */
};

/* The CPU that the code is for. */
struct cpu_traits {
    const char *name;     /* LLVM's: "znver4" */
    const char *features; /* LLVM's: "+avx2,+fma,..." */
    unsigned vector_bits; /* 128, 256 or 512 */
    bool has_fma;
    bool is_x86;
};

/* A cpu_candidate, with its entry's name, which outlives the module that the entry was made in. */
struct kernel_candidate {
    const char *entry;
    uint64_t scratch_bytes;
    uint32_t tile[3];
    uint32_t wave[3];
};

struct kernel {
    struct kernel_info info; /* goes into the reply; parameters match the function's one to one */
    uint32_t group_size[3];  /* from the facts or the kernel's attribute; zeros if unknown */
    struct kernel_candidate candidates[CPU_MAX_CANDIDATES];
    uint32_t candidate_count;
    struct cpu_reduction reductions[CPU_MAX_REDUCTIONS];
    uint32_t reduction_count;
};

struct unit {
    struct arena arena;
    const struct compile_request *request;
    enum source_language language;
    struct compile_target target;
    struct compile_facts facts; /* `kernel` is NULL if all kernels are wanted */
    struct build_options options;
    struct cpu_traits cpu;

    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;       /* anyone's: position it before use */
    LLVMTargetMachineRef machine; /* what passes tune for; NULL until a target sets it */

    struct kernel *kernels;
    size_t kernel_count;
    const char *data_directory;
    /* The last stage sets `code`. The kernels above are copied in at the end. */
    struct compile_reply reply;

    const char *dump;   /* $ACCEL_DUMP: stage names between commas, or "all" */
    const char *stop;   /* the command line's: print the IR after this stage, and exit */
    bool verify;        /* $ACCEL_VERIFY: check the IR after each stage */
    bool time_stages;   /* $ACCEL_TIME_STAGES */
    bool emit_assembly; /* the command line's: cpu code as text */
    uint64_t stage_began;
};

/* A stage of a pipeline. It returns false after reporting an error. */
struct pass {
    const char *name;
    bool (*run)(struct unit *unit);
};

/* The unit lasts as long as the process does. */
void unit_init(struct unit *unit, const struct compile_request *request);

/* Replaces `machine`, which then makes position-independent code. */
bool unit_set_machine(struct unit *unit, const char *triple, const char *cpu, const char *features);

/* Replaces `module`. */
bool unit_read_bitcode(struct unit *unit, struct bytes bitcode);

/* Runs each pass and then its checkpoint, up to the first failure. */
bool unit_run_table(struct unit *unit, const struct pass *passes, size_t count);

/* Ends a stage: dumps `function` (the module, if NULL) when asked to, and verifies it likewise. */
bool unit_checkpoint(struct unit *unit, const char *stage, LLVMValueRef function);

/* Runs LLVM passes, written as for `opt -passes=`, on the module. What is in brackets, as in
 * "sroa,[gvn,]adce", is left out if a function is past IR_LARGE_FUNCTION. */
bool unit_run_passes(struct unit *unit, const char *passes);

/* The same, with the bodies of all other functions left as they are. A module pass in `passes` may
 * still delete what is internal and unused. */
bool unit_run_function_passes(struct unit *unit, LLVMValueRef function, const char *passes);

/* Adds "file:line: error: ..." to the log, sets the reply's status, and returns false. `at` is an
 * instruction, a function, or NULL. */
bool unit_fail(struct unit *unit, enum compile_status status, LLVMValueRef at, const char *format,
               ...) PRINTF_LIKE(4);

/* Adds text to the log. */
void unit_log(struct unit *unit, const char *format, ...) PRINTF_LIKE(2);

/* Adds a remark for --explain at the line of `at` (which may be NULL), unless it is there. */
void kernel_note(struct unit *unit, struct kernel *kernel, LLVMValueRef at, const char *format, ...)
    PRINTF_LIKE(4);

struct source_place {
    const char *file;
    unsigned line; /* 0 if unknown */
};

/* Where the user's source has `at`: for code inlined from a built-in, where it was called. */
struct source_place unit_place(struct unit *unit, LLVMValueRef at);

/* The kernel's function in the present module; NULL if the kernel was refused. */
LLVMValueRef kernel_function(const struct unit *unit, const struct kernel *kernel);

/* The kernel that `function` is; NULL if it is none. */
struct kernel *unit_kernel_of(struct unit *unit, LLVMValueRef function);

/* A copy of each kernel's info, as a reply holds them. */
struct kernel_info *unit_kernel_infos(struct unit *unit);

/* The path of a file that is installed beside accel-compiler. */
const char *unit_data_path(struct unit *unit, const char *name);

/* Links in the definitions that the module needs from a bitcode file, which is read lazily. */
bool unit_link_bitcode(struct unit *unit, const char *path);

void unit_push_string(struct unit *unit, struct string_list *list, const char *string);

static inline LLVMTargetDataRef unit_layout(const struct unit *unit)
{
    return LLVMGetModuleDataLayout(unit->module);
}

#endif
