#include "compiler/tool.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NOT_STARTED = 127 };

struct memory_file memory_file_create(struct unit *unit, struct bytes contents)
{
    int descriptor = memfd_create("accel-compiler", 0);
    if (descriptor < 0 || (contents.size && write(descriptor, contents.data, contents.size) !=
                                                (ssize_t)contents.size)) {
        perror("accel-compiler: cannot make a file in memory");
        _Exit(EXIT_FAILURE);
    }
    return (struct memory_file){descriptor,
                                arena_format(&unit->arena, "/proc/self/fd/%d", descriptor)};
}

struct bytes memory_file_read(struct unit *unit, struct memory_file file)
{
    lseek(file.descriptor, 0, SEEK_SET);
    struct bytes contents = read_descriptor(&unit->arena, file.descriptor);
    return contents.data ? contents : (struct bytes){"", 0};
}

struct bytes read_descriptor(struct arena *arena, int descriptor)
{
    size_t capacity = 16384;
    size_t size = 0;
    char *data = arena_allocate(arena, capacity, 1);
    for (;;) {
        ssize_t count = read(descriptor, data + size, capacity - size);
        if (count == 0)
            return (struct bytes){data, size};
        if (count < 0)
            return (struct bytes){0};
        size += (size_t)count;
        if (size == capacity) {
            capacity *= 4;
            data = memcpy(arena_allocate(arena, capacity, 1), data, size);
        }
    }
}

static _Noreturn void become_tool(const char **command, pid_t parent, int output, int errors)
{
    /* The library stops a build that takes too long by killing the compiler. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent && dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0)
        execvp(command[0], (char *const *)command);
    dprintf(errors, "%s: %s\n", command[0], strerror(errno));
    _exit(EXIT_NOT_STARTED);
}

bool tool_run(struct unit *unit, struct string_list command, enum compile_status failure,
              struct bytes *output)
{
    const char *name = command.items[0];
    unit_push_string(unit, &command, NULL);
    struct memory_file printed = memory_file_create(unit, (struct bytes){0});
    struct memory_file errors = memory_file_create(unit, (struct bytes){0});

    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0)
        become_tool(command.items, parent, printed.descriptor, errors.descriptor);
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "cannot run %s: %s", name, strerror(errno));

    unit_log(unit, "%s", (const char *)memory_file_read(unit, errors).data);
    if (WIFSIGNALED(status))
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "%s was ended by a signal: %s", name,
                         strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == EXIT_NOT_STARTED)
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "cannot run %s", name);
    if (WEXITSTATUS(status) != 0) {
        unit->reply.status = failure;
        return false;
    }
    if (output)
        *output = memory_file_read(unit, printed);
    return true;
}
