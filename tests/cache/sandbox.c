#include "sandbox.h"

#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[PATH_MAX];

int sandbox_enter(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/accel test XXXXXX", temporary ? temporary : "/tmp");
    unsetenv("ACCEL_CACHE_MB");
    unsetenv("ACCEL_SPECIALIZE");
    return !mkdtemp(folder) || chdir(folder) || setenv("XDG_CACHE_HOME", folder, 1);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

int sandbox_leave(void **state)
{
    (void)state;
    return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void sandbox_write(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char *parent = strndup(path, (size_t)(slash - path));
        mkdir(parent, 0700);
        free(parent);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static size_t visit_matches(const char *pattern, void (*visit)(const char *path))
{
    glob_t matches = {0};
    glob(pattern, 0, NULL, &matches);
    size_t count = matches.gl_pathc;
    for (size_t i = 0; visit && i < count; i++)
        visit(matches.gl_pathv[i]);
    globfree(&matches);
    return count;
}

size_t sandbox_count(const char *pattern)
{
    return visit_matches(pattern, NULL);
}

void sandbox_for_each(const char *pattern, void (*visit)(const char *path))
{
    assert_int_not_equal(visit_matches(pattern, visit), 0);
}

pid_t child_start(void (*body)(void))
{
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        /* Otherwise cmocka would catch the failure and run the remaining tests in this copy. */
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        signal(SIGSEGV, SIG_DFL);
        signal(SIGBUS, SIG_DFL);
        signal(SIGILL, SIG_DFL);
        body();
        exit(EXIT_SUCCESS);
    }
    return child;
}

bool child_passes(pid_t child)
{
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    return ending == 0;
}
