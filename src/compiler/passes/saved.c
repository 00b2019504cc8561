/* A saved program is two sections: a request, for its language, options and target, and a reply,
 * for its signatures and its bitcode. */
#include "compiler/passes/passes.h"

#include "compiler/front/front.h"

#include <llvm-c/BitWriter.h>

enum { SAVED_REQUEST, SAVED_REPLY };

bool pass_save(struct unit *unit)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(unit->module);
    struct compile_request request = {
        .language = unit->language,
        .options = unit->request->options,
        .target = unit->target,
    };
    struct compile_reply reply = {
        .ir = {LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode)},
        .kernels = unit_kernel_infos(unit),
        .kernel_count = unit->kernel_count,
        .variables = unit->reply.variables,
        .variable_count = unit->reply.variable_count,
    };
    struct section_writer writer = {0};
    size_t begun = section_begin(&writer, SAVED_REQUEST);
    compile_request_encode(&request, &writer);
    section_end(&writer, begun);
    begun = section_begin(&writer, SAVED_REPLY);
    compile_reply_encode(&reply, &writer);
    section_end(&writer, begun);
    LLVMDisposeMemoryBuffer(bitcode);
    unit->reply.ir = (struct bytes){writer.data, writer.size};
    return !writer.failed || unit_fail(unit, COMPILE_INTERNAL, NULL, "out of memory");
}

static void restore_kernel(struct unit *unit, const struct kernel_info *info)
{
    struct kernel kernel = {.info = *info};
    kernel.info.refusal = *info->refusal ? info->refusal : NULL;
    /* Later notes are pushed, which needs an array that has only been pushed to. */
    kernel.info.notes = NULL;
    kernel.info.note_count = 0;
    for (size_t i = 0; i < info->note_count; i++)
        ARENA_PUSH(&unit->arena, kernel.info.notes, kernel.info.note_count, info->notes[i]);
    ARENA_PUSH(&unit->arena, unit->kernels, unit->kernel_count, kernel);
}

bool pass_restore(struct unit *unit)
{
    struct bytes rest = unit->request->ir;
    struct bytes section;
    uint64_t tag;
    struct compile_request request;
    struct compile_reply reply;
    if (!section_read(&rest, &tag, &section) || !compile_request_decode(section, &request) ||
        !section_read(&rest, &tag, &section) || !compile_reply_decode(section, &reply) ||
        request.language > LANGUAGE_CUDA)
        return unit_fail(unit, COMPILE_INTERNAL, NULL,
                         "the program's IR is damaged, or comes from another version");
    if (request.target.kind != unit->target.kind)
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "the program's IR is for another target");

    unit->language = request.language;
    unit->reply.variables = reply.variables;
    unit->reply.variable_count = reply.variable_count;
    for (size_t i = 0; i < reply.kernel_count; i++)
        restore_kernel(unit, &reply.kernels[i]);
    return front_parse_options(unit, request.options) && unit_read_bitcode(unit, reply.ir);
}
