/* accel cache */
#include "cli/cli.h"
#include "cli/output.h"
#include "common/json.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_text(const accel_cache_info *cache)
{
    if (!cache->path[0]) {
        puts("There is no cache, because neither XDG_CACHE_HOME nor HOME is an absolute path.");
        return;
    }
    printf("%s: %" PRIu64 " files, %s of %s\n", cache->path, cache->files,
           amount_of_bytes((double)cache->bytes).text, amount_of_bytes((double)cache->limit).text);
    if (!cache->in_use)
        printf("It is not used, because %s.\n",
               cache->limit ? "another user owns it or can write to it" : "ACCEL_CACHE_MB is 0");
}

static void print_json(const accel_cache_info *cache)
{
    struct json json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "path", cache->path[0] ? cache->path : NULL);
    json_bool(&json, "in_use", cache->in_use);
    json_count(&json, "files", cache->files);
    json_count(&json, "bytes", cache->bytes);
    json_count(&json, "limit", cache->limit);
    json_end_object(&json);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    void (*print)(const accel_cache_info *) = print_text;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'j': print = print_json; break;
        case 'h': return cli_help(&cache_command);
        default: return cli_bad_option(&cache_command);
        }
    }
    const char *action = optind < argc ? argv[optind] : "show";
    bool clear = strcmp(action, "clear") == 0;
    if (argc - optind > 1 || (!clear && strcmp(action, "show") != 0))
        cli_refuse("expected 'show' or 'clear', got '%s'", argv[argc - 1]);
    if (clear)
        cli_check(accel_cache_clear());
    accel_cache_info cache;
    cli_check(accel_cache_inspect(&cache));
    print(&cache);
    return EXIT_SUCCESS;
}

const struct command cache_command = {
    .name = "cache",
    .summary = "show or clear the cache of compiled programs",
    .help = "Usage: accel cache [show | clear] [--json]\n"
            "Show where the cache is and how full. Clearing it is safe while programs run.\n"
            "\n"
            "Options:\n"
            "  --json       print JSON\n"
            "  -h, --help   show this help\n"
            "\n"
            "Example:\n"
            "  accel cache clear\n",
    .run = run,
};
