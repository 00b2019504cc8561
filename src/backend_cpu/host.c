#include "host.h"

#include "common/arithmetic.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <sys/platform/x86.h>
#else
#include <sys/auxv.h>
#endif

enum { MOST_CPUS = 8192, CACHE_LEVELS = 5, ASSUMED_CACHE_BYTES = 8 << 20 };

/* Reads the first two numbers of a file. One that is missing, negative or "max" reads as zero. */
static void read_numbers(const char *directory, const char *name, uint64_t numbers[2])
{
    char path[PATH_MAX + 64], line[64] = "", *next = line;
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    for (int i = 0; i < 2; i++) {
        long long number = strtoll(next, &next, 10);
        numbers[i] = number > 0 ? (uint64_t)number : 0;
    }
}

static uint64_t read_number(const char *directory, const char *name)
{
    uint64_t numbers[2];
    read_numbers(directory, name, numbers);
    return numbers[0];
}

static void apply_quota(struct host *host, uint64_t quota, uint64_t period)
{
    if (quota && period)
        host->cores = (unsigned)smaller(host->cores, divide_up(quota, period));
}

static void apply_memory_limit(struct host *host, uint64_t bytes)
{
    if (bytes)
        host->memory_bytes = smaller(host->memory_bytes, bytes);
}

/* The two versions of control groups use different file names, so both can be tried anywhere. */
static void apply_group(struct host *host, const char *directory)
{
    uint64_t bandwidth[2];
    read_numbers(directory, "cpu.max", bandwidth);
    apply_quota(host, bandwidth[0], bandwidth[1]);
    apply_quota(host, read_number(directory, "cpu.cfs_quota_us"),
                read_number(directory, "cpu.cfs_period_us"));
    apply_memory_limit(host, read_number(directory, "memory.max"));
    apply_memory_limit(host, read_number(directory, "memory.limit_in_bytes"));
}

/* A group is bound by its ancestors. The walk also serves a container that is told its full path
 * but has its own group mounted at the top. */
static void apply_hierarchy(struct host *host, const char *root, const char *controllers,
                            char *group)
{
    for (;;) {
        char directory[PATH_MAX];
        snprintf(directory, sizeof directory, "%s/sys/fs/cgroup/%s%s", root, controllers, group);
        apply_group(host, directory);
        char *slash = strrchr(group, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

static void apply_control_groups(struct host *host, const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return;
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        if (group && (!*controllers || strstr(controllers, "cpu") || strstr(controllers, "memory")))
            apply_hierarchy(host, root, controllers, group);
    }
    fclose(file);
}

/* sysconf() would report the sum over all of an AMD package's separate caches. */
static uint64_t last_level_cache(const char *root)
{
    char directory[PATH_MAX];
    for (int index = CACHE_LEVELS - 1; index >= 0; index--) {
        snprintf(directory, sizeof directory, "%s/sys/devices/system/cpu/cpu0/cache/index%d", root,
                 index);
        uint64_t kibibytes = read_number(directory, "size");
        if (kibibytes)
            return kibibytes << 10;
    }
    return ASSUMED_CACHE_BYTES;
}

/* Each cpuid is a trap in a virtual machine, so this reads the C library's copies. */
static void list_features(struct host *host)
{
#if defined(__x86_64__)
    const struct cpuid_feature *basic = __x86_get_cpuid_feature_leaf(CPUID_INDEX_1);
    int length = snprintf(host->features, sizeof host->features, "%x", basic->cpuid_array[0]);
    for (unsigned leaf = CPUID_INDEX_1; leaf <= CPUID_INDEX_7_ECX_1; leaf++) {
        const unsigned *usable = __x86_get_cpuid_feature_leaf(leaf)->active_array;
        length += snprintf(host->features + length, sizeof host->features - (size_t)length,
                           " %x.%x.%x.%x", usable[0], usable[1], usable[2], usable[3]);
    }
#else
    snprintf(host->features, sizeof host->features, "%lx %lx", getauxval(AT_HWCAP),
             getauxval(AT_HWCAP2));
#endif
}

static void name_processor(struct host *host)
{
    snprintf(host->name, sizeof host->name, "CPU");
#if defined(__x86_64__)
    unsigned highest, vendor[3], brand[3][4];
    __cpuid(0, highest, vendor[0], vendor[2], vendor[1]);
    snprintf(host->vendor, sizeof host->vendor, "%.12s", (const char *)vendor);
    for (unsigned i = 0; i < 3; i++)
        __cpuid(0x80000002 + i, brand[i][0], brand[i][1], brand[i][2], brand[i][3]);
    snprintf(host->name, sizeof host->name, "%.48s", (const char *)brand);
    for (size_t length = strlen(host->name); length && host->name[length - 1] == ' ';)
        host->name[--length] = '\0';
#endif
}

void host_describe(const char *root, struct host *host)
{
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
    bool known = sched_getaffinity(0, sizeof mask, mask) == 0;
    *host = (struct host){
        .cores = known ? (unsigned)CPU_COUNT_S(sizeof mask, mask) : 1,
        .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
        .cache_bytes = last_level_cache(root),
    };
    apply_control_groups(host, root);
    name_processor(host);
    list_features(host);
}
