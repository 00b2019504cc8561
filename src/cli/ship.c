#include "cli/ship.h"

#include "cli/cli.h"
#include "cli/output.h"
#include "common/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void check_request(const struct shipment *shipment, const char *source_path)
{
    struct stat source, output;
    if (stat(source_path, &source) == 0 && stat(shipment->output, &output) == 0 &&
        source.st_dev == output.st_dev && source.st_ino == output.st_ino)
        cli_refuse("the output '%s' is the source", shipment->output);
    const char *name = shipment->array_name;
    bool valid = !name || (*name && !isdigit((unsigned char)*name));
    for (const char *at = name; at && *at; at++)
        valid &= isalnum((unsigned char)*at) || *at == '_';
    if (!valid)
        cli_refuse("--c-array: '%s' is not a name in C", name);
    output_check(shipment->output);
}

/* The declarations give the arrays external linkage in C++ too. */
static void write_c(FILE *file, const char *name, const unsigned char *data, size_t size)
{
    fprintf(file,
            "/* A libaccel bundle, made by `accel build`. Load it with\n"
            " * (accel_program_desc){.binary = %1$s, .size = %1$s_size}. */\n"
            "#include <stddef.h>\n\n"
            "extern const size_t %1$s_size;\n"
            "extern const unsigned char %1$s[];\n\n"
            "const size_t %1$s_size = %2$zu;\n"
            "const unsigned char %1$s[] = {",
            name, size);
    for (size_t i = 0; i < size; i++)
        fprintf(file, "%s%u,", i % 24 ? "" : "\n", data[i]);
    fputs("\n};\n", file);
}

void ship(const struct shipment *shipment, const accel_program_desc *program,
          const struct word_list *kernels, bool json)
{
    check_request(shipment, program->path);
    void *data;
    size_t size;
    cli_check(accel_bundle_create(program, shipment->targets.words, kernels->words, &data, &size));
    struct output output = output_open(shipment->output);
    if (shipment->array_name)
        write_c(output.file, shipment->array_name, data, size);
    else
        fwrite(data, 1, size, output.file);
    output_close(&output);
    free(data);
    if (!json) {
        printf("%s: a bundle of %s\n", shipment->output, amount_of_bytes((double)size).text);
        return;
    }
    struct json summary = {.file = stdout};
    json_begin_object(&summary, NULL);
    json_string(&summary, "file", program->path);
    json_string(&summary, "output", shipment->output);
    json_count(&summary, "bytes", size);
    json_end_object(&summary);
}
