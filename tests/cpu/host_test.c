/* The limits of a container, read from made-up copies of /proc and /sys. */
#include "backend_cpu/host.h"
#include "cache/sandbox.h"

#include <sched.h>

static struct host describe(void)
{
    struct host host;
    host_describe(".", &host);
    return host;
}

static unsigned allowed_cpus(void)
{
    cpu_set_t mask;
    assert_int_equal(sched_getaffinity(0, sizeof mask, &mask), 0);
    return (unsigned)CPU_COUNT(&mask);
}

static void without_limits_every_allowed_cpu_counts(void **state)
{
    (void)state;
    assert_int_equal(describe().cores, allowed_cpus());
    sandbox_write("proc/self/cgroup", "1:cpu:/\n\nnonsense\n0::/\n");
    sandbox_write("sys/fs/cgroup/cpu.max", "max 100000\n");
    sandbox_write("sys/fs/cgroup/memory.max", "max\n");
    sandbox_write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    sandbox_write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(describe().cores, allowed_cpus());
    assert_true(describe().memory_bytes > 0);
}

static void an_ancestors_quota_and_memory_limit_apply(void **state)
{
    (void)state;
    sandbox_write("proc/self/cgroup", "0::/pod/container");
    sandbox_write("sys/fs/cgroup/pod/container/cpu.max", "800000 100000\n");
    sandbox_write("sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
    sandbox_write("sys/fs/cgroup/pod/memory.max", "1048576\n");
    assert_int_equal(describe().cores, 1);
    assert_int_equal(describe().memory_bytes, 1048576);
}

static void a_version_1_quota_applies_where_only_the_own_group_is_mounted(void **state)
{
    (void)state;
    sandbox_write("proc/self/cgroup", "5:cpu,cpuacct:/docker/0123\n");
    sandbox_write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
    sandbox_write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    assert_int_equal(describe().cores, 1);
}

static void the_last_cache_level_counts(void **state)
{
    (void)state;
    sandbox_write("sys/devices/system/cpu/cpu0/cache/index2/size", "1024K\n");
    sandbox_write("sys/devices/system/cpu/cpu0/cache/index3/size", "32768K\n");
    assert_int_equal(describe().cache_bytes, 32 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(without_limits_every_allowed_cpu_counts),
        SANDBOXED(an_ancestors_quota_and_memory_limit_apply),
        SANDBOXED(a_version_1_quota_applies_where_only_the_own_group_is_mounted),
        SANDBOXED(the_last_cache_level_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
