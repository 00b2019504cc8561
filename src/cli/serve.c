#include "cli/cli.h"

#include <accel.h>
#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The server is a program of its own, beside the back ends, because it links MPI. */
static int become_server(void)
{
    Dl_info library;
    char path[PATH_MAX] = "", server[PATH_MAX + 32] = "accel-serve";
    if (dladdr(accel_version(), &library) && realpath(library.dli_fname, path)) {
        snprintf(server, sizeof server, "%s/accel/accel-serve", dirname(path));
        execl(server, server, NULL);
    }
    fprintf(stderr, "accel serve: cannot run %s, which is built only with Open MPI: %s\n", server,
            strerror(errno));
    return EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, "h", options, NULL);
    if (option != -1)
        return option == 'h' ? cli_help(&serve_command) : cli_bad_option(&serve_command);
    if (optind < argc)
        return cli_misuse(&serve_command, "unexpected argument '%s'", argv[optind]);
    if (!getenv("OMPI_COMM_WORLD_SIZE"))
        return cli_misuse(&serve_command, "it must be started by mpirun, beside a program");
    return become_server();
}

const struct command serve_command = {
    .name = "serve",
    .summary = "lend this node's devices to the other ranks of an MPI job",
    .help = "Usage: mpirun -n 1 PROGRAM : -n COUNT accel serve\n"
            "Lend this node's devices to the programs of an MPI job, and leave when they do.\n"
            "They see the device NAME of the server with rank N as rankN/NAME.\n"
            "\n"
            "Options:\n"
            "  -h, --help   show this help\n"
            "\n"
            "Example:\n"
            "  ACCEL_DEVICE=rank1/cpu mpirun -n 1 ./program : -n 1 accel serve\n",
    .run = run,
};
