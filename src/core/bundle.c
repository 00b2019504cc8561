/* Compiles a program ahead of time, for each target and each variant that a launch may need. */
#include "core/bundle_format.h"
#include "core/compile.h"
#include "core/handle.h"
#include "core/source.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

static const char *const default_targets[] = {"sse2",  "avx2",  "avx512", "sm_70",
                                              "sm_80", "sm_90", NULL};

struct job {
    const accel_backend_source *source;
    const char *const *kernels;
    struct section_writer writer;
};

/* A kernel that a target refuses would otherwise be found out only on the customer's machine. */
static accel_status kernels_check(const struct job *job, const struct compile_reply *reply)
{
    size_t named = 0;
    while (job->kernels[named])
        named++;
    if (!reply->kernel_count)
        return error_set(ACCEL_ERROR_NOT_FOUND, "it has no kernel; name any template's instances");
    for (size_t i = 0; i < (named ? named : reply->kernel_count); i++) {
        const struct kernel_info *kernel =
            named ? reply_find_kernel(reply, job->kernels[i]) : &reply->kernels[i];
        if (!kernel)
            return error_set(ACCEL_ERROR_NOT_FOUND, "no kernel is named '%s'", job->kernels[i]);
        if (kernel->refusal[0])
            return error_set(ACCEL_ERROR_UNSUPPORTED, "kernel '%s' cannot run there: %s",
                             kernel->name, kernel->refusal);
    }
    return ACCEL_OK;
}

/* Leaves out what only a compiler could use, and the names of this machine's files. */
static accel_status keep_reply(const struct job *job, struct compile_reply reply,
                               struct section_writer *out)
{
    accel_status status = kernels_check(job, &reply);
    reply.ir.size = 0;
    reply.include_count = 0;
    if (status == ACCEL_OK && !compile_reply_encode(&reply, out))
        return error_no_memory();
    return status;
}

static accel_status compile_general(const struct job *job, struct compile_target target,
                                    struct compilation *out)
{
    size_t count = 0;
    while (job->kernels[count])
        count++;
    struct compile_request request = compile_request_of(job->source, target);
    if (!(request.instantiations = calloc(count + 1, sizeof *request.instantiations)))
        return error_no_memory();
    for (size_t i = 0; i < count; i++)
        if (strchr(job->kernels[i], '<'))
            request.instantiations[request.instantiation_count++] = job->kernels[i];
    accel_status status = compile(&request, "", NO_CANCEL, out);
    free(request.instantiations);
    return status;
}

static accel_status add_compiled(struct job *job, const char *name, struct compile_target target)
{
    struct compilation general = {0};
    struct section_writer replies[BUNDLE_VARIANTS] = {0};
    accel_status status = compile_general(job, target, &general);
    if (status == ACCEL_OK)
        status = keep_reply(job, general.reply, &replies[0]);
    for (unsigned i = 1; i < BUNDLE_VARIANTS && status == ACCEL_OK; i++) {
        const struct compile_request request = {
            .ir = general.reply.ir, .target = target, .facts = {.overlap = i & 1, .large = i >> 1}};
        struct compilation variant;
        status = compile(&request, "", NO_CANCEL, &variant);
        if (status == ACCEL_OK)
            status = keep_reply(job, variant.reply, &replies[i]);
        compilation_free(&variant);
    }
    struct bundle_entry entry = {.target = name};
    for (size_t i = 0; i < BUNDLE_VARIANTS; i++)
        entry.parts[i] = (struct bytes){replies[i].data, replies[i].size};
    bundle_add(&job->writer, &entry);
    for (size_t i = 0; i < BUNDLE_VARIANTS; i++)
        free(replies[i].data);
    compilation_free(&general);
    return status;
}

static accel_status add_source(struct job *job)
{
    const accel_backend_source *source = job->source;
    if (source->language != ACCEL_LANGUAGE_OPENCL_C)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "that target takes only OpenCL C");
    regex_t directive;
    if (regcomp(&directive, "^[ \t]*#[ \t]*include", REG_NEWLINE | REG_NOSUB) != 0)
        return error_no_memory();
    bool includes = regexec(&directive, source->text, 0, NULL, 0) == 0;
    regfree(&directive);
    if (includes)
        return error_set(ACCEL_ERROR_UNSUPPORTED,
                         "that target keeps the source alone, so it may have no #include");
    const struct bundle_entry entry = {
        "opencl", {{source->text, source->size}, {source->options, strlen(source->options)}}};
    bundle_add(&job->writer, &entry);
    return ACCEL_OK;
}

static accel_status add_target(struct job *job, const char *name)
{
    struct bundle_target target = bundle_target_named(name);
    const struct compile_target cpu = {.kind = TARGET_CPU, .cpu_level = target.level};
    const struct compile_target gpu = {
        .kind = TARGET_PTX, .sm = target.level, .ptx_version = BUNDLE_PTX_VERSION};
    accel_status status = target.family == BUNDLE_OPENCL
                              ? add_source(job)
                              : add_compiled(job, name, target.family == BUNDLE_CPU ? cpu : gpu);
    if (status == ACCEL_OK)
        return status;
    return error_set(status, "cannot build %s for %s: %s", job->source->name, name,
                     accel_last_error());
}

static accel_status targets_check(const char *const *targets)
{
    for (size_t i = 0; targets[i]; i++) {
        if (bundle_target_named(targets[i]).family == BUNDLE_UNKNOWN)
            return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                             "'%s' is no target; they are sse2, avx2, avx512, sm_NN and opencl",
                             targets[i]);
        if (i == BUNDLE_MAX_TARGETS)
            return error_set(ACCEL_ERROR_OUT_OF_RANGE, "a bundle has at most %d targets",
                             BUNDLE_MAX_TARGETS);
    }
    return ACCEL_OK;
}

static accel_status job_run(struct job *job, const char *const *targets)
{
    const char *name = job->source->name;
    if (job->source->language > ACCEL_LANGUAGE_CUDA)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s is compiled already", name);
    accel_status status = targets_check(targets);
    bundle_begin(&job->writer, job->source->language);
    for (size_t i = 0; targets[i] && status == ACCEL_OK; i++)
        status = add_target(job, targets[i]);
    if (status != ACCEL_OK)
        return status;
    if (job->writer.failed)
        return error_no_memory();
    if (job->writer.size > ACCEL_MAX_SOURCE_BYTES)
        return error_set(ACCEL_ERROR_OUT_OF_RANGE,
                         "the bundle of %s would be over the limit of %d bytes: use fewer targets",
                         name, ACCEL_MAX_SOURCE_BYTES);
    bundle_seal(job->writer.data, job->writer.size);
    return ACCEL_OK;
}

accel_status accel_bundle_create_sized(const accel_program_desc *desc, size_t desc_size,
                                       const char *const *targets, const char *const *kernels,
                                       void **data, size_t *size)
{
    TRACE_CALL();
    accel_program_desc wanted;
    accel_status status = require_out(size, "size", data);
    if (status == ACCEL_OK)
        status = descriptor_read(&wanted, sizeof wanted, desc, desc_size);
    if (status != ACCEL_OK)
        return status;
    if (wanted.driver_compiler)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "only libaccel's compiler makes bundles");
    struct source source;
    struct job job = {&source.view, kernels ? kernels : (const char *const[]){NULL}, {0}};
    status = source_load(&wanted, &source);
    if (status == ACCEL_OK)
        status = job_run(&job, targets && targets[0] ? targets : default_targets);
    source_free(&source);
    if (status != ACCEL_OK) {
        free(job.writer.data);
        return status;
    }
    *data = job.writer.data;
    *size = job.writer.size;
    return ACCEL_OK;
}
