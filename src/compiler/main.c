/* accel-compiler: serves the library one request, or builds a file for a developer. */
#include "compiler/pipeline.h"
#include "compiler/tool.h"

#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: accel-compiler [OPTION]... FILE\n"
    "Builds OpenCL C, or CUDA C++ if FILE ends in .cu. Prints the assembly or PTX, and on\n"
    "standard error the log and each kernel's signature, path and notes.\n\n"
    "  --target NAME                   vector (the default), reference, check or ptx\n"
    "  --level sse2|avx2|avx512        default: this CPU\n"
    "  --sm N, --ptx N                 default: 90 and 80\n"
    "  --options TEXT                  build options\n"
    "  --instantiate NAME              a CUDA template kernel\n"
    "  --overlap, --large, --explore   facts\n"
    "  --kernel SYMBOL                 build only this one, with\n"
    "    --group X,Y,Z                 this group size and\n"
    "    --argument INDEX=VALUE        these integer arguments\n"
    "  --stop STAGE                    print the IR after STAGE instead\n"
    "  --binary                        print the shared object instead\n"
    "  --serve                         answer an encoded request on standard input\n";

static const struct option options[] = {
    {"target", required_argument, NULL, 't'},  {"level", required_argument, NULL, 'l'},
    {"sm", required_argument, NULL, 'm'},      {"ptx", required_argument, NULL, 'p'},
    {"options", required_argument, NULL, 'o'}, {"instantiate", required_argument, NULL, 'i'},
    {"overlap", no_argument, NULL, 'O'},       {"large", no_argument, NULL, 'L'},
    {"explore", no_argument, NULL, 'E'},       {"kernel", required_argument, NULL, 'k'},
    {"group", required_argument, NULL, 'g'},   {"argument", required_argument, NULL, 'a'},
    {"stop", required_argument, NULL, 's'},    {"binary", no_argument, NULL, 'b'},
    {"help", no_argument, NULL, 'h'},          {0},
};

struct command_line {
    struct arena arena;
    struct compile_request request;
    const char *stop;
    bool binary;
};

static _Noreturn void refuse(const char *problem, const char *text)
{
    fprintf(stderr, "accel-compiler: %s '%s'; see --help\n", problem, text);
    _Exit(EXIT_USAGE);
}

/* The position of `word` in a list that ends with NULL. */
static uint32_t choose(const char *word, const char *const *choices)
{
    for (uint32_t i = 0; choices[i]; i++)
        if (strcmp(word, choices[i]) == 0)
            return i;
    refuse("unknown value", word);
}

/* Takes a number, and the separator after it if there is one. */
static uint64_t take_number(char **text, char separator)
{
    char *end;
    uint64_t number = strtoull(*text, &end, 0);
    if (end == *text || (*end && *end != separator))
        refuse("expected a number at", *text);
    *text = end + (*end != 0);
    return number;
}

static void apply_option(struct command_line *line, int option, char *value)
{
    struct compile_request *request = &line->request;
    struct compile_facts *facts = &request->facts;
    switch (option) {
    case 't': {
        uint32_t path =
            choose(value, (const char *[]){"ptx", "vector", "reference", "check", NULL});
        request->target.kind = path == PATH_PTX ? TARGET_PTX : TARGET_CPU;
        request->target.reference = path >= PATH_REFERENCE;
        request->target.check = path > PATH_REFERENCE;
        break;
    }
    case 'l':
        request->target.cpu_level =
            choose(value, (const char *[]){"host", "sse2", "avx2", "avx512", NULL});
        break;
    case 'm': request->target.sm = take_number(&value, 0); break;
    case 'p': request->target.ptx_version = take_number(&value, 0); break;
    case 'o': request->options = value; break;
    case 'i':
        ARENA_PUSH(&line->arena, request->instantiations, request->instantiation_count, value);
        break;
    case 'O': facts->overlap = true; break;
    case 'L': facts->large = true; break;
    case 'E': facts->explore = true; break;
    case 'k': facts->kernel = value; break;
    case 'g':
        for (unsigned d = 0; d < 3; d++)
            facts->group_size[d] = *value ? take_number(&value, ',') : 1;
        break;
    case 'a': {
        uint64_t index = take_number(&value, '=');
        ARENA_PUSH(&line->arena, facts->arguments, facts->argument_count,
                   (struct known_argument){index, take_number(&value, 0)});
        break;
    }
    case 's': line->stop = value; break;
    case 'b': line->binary = true; break;
    case 'h': _Exit(write(STDOUT_FILENO, usage, strlen(usage)) < 0);
    default: _Exit(EXIT_USAGE); /* getopt has said why */
    }
}

static void print_kernel(const struct kernel_info *kernel)
{
    static const char *const paths[] = {"ptx", "vector", "reference"};
    fprintf(stderr, "%s(", kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        fprintf(stderr, "%s%s %s", i ? ", " : "", kernel->parameters[i].type_name,
                kernel->parameters[i].name);
    const char *reason = kernel->refusal ? kernel->refusal : kernel->path_reason;
    fprintf(stderr, "): %s%s%s\n", kernel->refusal ? "refused" : paths[kernel->path],
            reason && *reason ? ": " : "", reason ? reason : "");
    for (size_t i = 0; i < kernel->note_count; i++)
        fprintf(stderr, "  %s:%u: %s\n", kernel->notes[i].file, kernel->notes[i].line,
                kernel->notes[i].text);
}

static bool print_bytes(const void *data, size_t size)
{
    return (size == 0 || fwrite(data, size, 1, stdout) == 1) && fflush(stdout) == 0;
}

static bool build_file(int count, char **arguments)
{
    struct command_line line = {.request.target = {.sm = 90, .ptx_version = 80}};
    for (int option; (option = getopt_long(count, arguments, "", options, NULL)) != -1;)
        apply_option(&line, option, optarg);
    if (optind != count - 1) {
        fputs(usage, stderr);
        _Exit(EXIT_USAGE);
    }
    const char *path = line.request.name = arguments[optind];
    const char *extension = strrchr(path, '.');
    line.request.language =
        extension && !strcasecmp(extension, ".cu") ? LANGUAGE_CUDA : LANGUAGE_OPENCL;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || !(line.request.source = read_descriptor(&line.arena, file)).data) {
        perror(path);
        return false;
    }

    struct unit unit;
    unit_init(&unit, &line.request);
    unit.stop = line.stop;
    unit.emit_assembly = !line.binary;
    bool built = pipeline_run(&unit);
    fputs(unit.reply.log, stderr);
    if (built && line.stop)
        refuse("no stage is named", line.stop);
    for (size_t i = 0; i < unit.reply.kernel_count; i++)
        print_kernel(&unit.reply.kernels[i]);
    return built && print_bytes(unit.reply.code.data, unit.reply.code.size);
}

static bool serve(void)
{
    struct arena arena = {0};
    struct compile_request request;
    struct unit unit;
    bool understood = compile_request_decode(read_descriptor(&arena, STDIN_FILENO), &request);
    unit_init(&unit, &request);
    if (understood)
        pipeline_run(&unit);
    else
        unit_fail(&unit, COMPILE_INTERNAL, NULL,
                  "the request is damaged, or the library and accel-compiler differ in version");
    struct section_writer writer = {0};
    return compile_reply_encode(&unit.reply, &writer) && print_bytes(writer.data, writer.size);
}

int main(int count, char **arguments)
{
    /* If the host ignores this signal we inherit that, and could not wait for Clang. */
    signal(SIGCHLD, SIG_DFL);
    bool serving = count == 2 && strcmp(arguments[1], "--serve") == 0;
    bool succeeded = serving ? serve() : build_file(count, arguments);
    /* Taking LLVM apart would only keep the caller waiting. */
    _Exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}
