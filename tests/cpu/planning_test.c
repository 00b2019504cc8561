/* The cpu back end's decisions, given made-up times: shapes, candidates, sharing and memory. */
#include "backend_cpu/history.h"
#include "backend_cpu/memory.h"
#include "backend_cpu/reduction.h"
#include "backend_cpu/shape.h"
#include "common/clock.h"
#include "common/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void a_large_range_gets_the_tile(void **state)
{
    (void)state;
    struct cpu_launch launch = {.global_size = {4000, 4001, 1}};
    shape_choose(&launch, &(struct cpu_candidate){.tile = {256, 16, 4}, .wave = {64, 4, 1}}, 16);
    assert_memory_equal(launch.group_size, ((uint64_t[]){256, 16, 1}), sizeof launch.group_size);
    assert_memory_equal(launch.group_count, ((uint64_t[]){16, 251, 1}), sizeof launch.group_count);
}

static void any_shape_covers_its_range_in_whole_waves_and_feeds_the_cores(void **state)
{
    (void)state;
    unsigned seed = 2;
    for (int round = 0; round < 2000; round++) {
        struct cpu_launch launch = {0};
        struct cpu_candidate candidate = {0};
        unsigned cores = 1 + rand_r(&seed) % 32;
        for (int d = 0; d < 3; d++) {
            launch.global_size[d] = 1 + rand_r(&seed) % (3000 >> 4 * d);
            candidate.wave[d] = 1 + rand_r(&seed) % (48 >> 2 * d);
            candidate.tile[d] = candidate.wave[d] * (1 + rand_r(&seed) % 40);
        }
        shape_choose(&launch, &candidate, cores);
        uint64_t groups = 1;
        bool smallest = true;
        for (int d = 0; d < 3; d++) {
            uint64_t size = launch.group_size[d], count = launch.group_count[d];
            assert_in_range(launch.global_size[d], (count - 1) * size + 1, count * size);
            assert_true(size % candidate.wave[d] == 0 || size == launch.global_size[d]);
            groups *= count;
            smallest &= size <= candidate.wave[d];
        }
        assert_true(groups >= cores || smallest);
    }
}

enum { CANDIDATES = 4, ITEMS = 1 << 20 };

/* Runs launches that take `costs[candidate]` microseconds, and counts each candidate's. */
static void launch_many(struct history *history, uint64_t items, const unsigned costs[CANDIDATES],
                        int launches, unsigned counts[CANDIDATES])
{
    memset(counts, 0, CANDIDATES * sizeof *counts);
    for (int i = 0; i < launches; i++) {
        const struct advice advice = history_advise(history, CANDIDATES, items);
        uint64_t ns = (uint64_t)costs[advice.candidate] * MICROSECOND;
        history_record(history, CANDIDATES, items, &advice, &(struct outcome){ns, ns, items});
        counts[advice.candidate]++;
    }
}

static void the_first_guess_goes_first_and_clear_losers_get_one_trial(void **state)
{
    (void)state;
    struct history history = {.lock = PTHREAD_MUTEX_INITIALIZER};
    unsigned costs[] = {10000, 30000, 4000, 9000}, counts[CANDIDATES];
    launch_many(&history, ITEMS, costs, 2, counts);
    assert_int_equal(counts[0], 2);
    const struct advice trial = history_advise(&history, CANDIDATES, ITEMS);
    assert_true(trial.candidate == 1 && trial.leader == 0);
    assert_int_equal(trial.give_up_ns, 20 * MILLISECOND);
    launch_many(&history, ITEMS, costs, 50, counts);
    assert_memory_equal(counts, ((unsigned[]){0, 1, 48, 1}), sizeof counts);
}

static void each_size_of_range_has_its_own_winner(void **state)
{
    (void)state;
    struct history history = {.lock = PTHREAD_MUTEX_INITIALIZER};
    unsigned large[] = {1000, 900, 1000, 1000}, small[] = {20, 20, 20, 15}, counts[CANDIDATES];
    launch_many(&history, ITEMS, large, 40, counts);
    launch_many(&history, ITEMS / 64, small, 40, counts);
    assert_int_equal(history_advise(&history, CANDIDATES, ITEMS).candidate, 1);
    assert_int_equal(history_advise(&history, CANDIDATES, ITEMS / 64).candidate, 3);
}

static void a_wrong_winner_is_overturned_and_racing_stays_rare(void **state)
{
    (void)state;
    struct history history = {.lock = PTHREAD_MUTEX_INITIALIZER};
    unsigned noisy[] = {1000, 5000, 5000, 5000}, real[] = {1000, 5000, 500, 5000};
    unsigned counts[CANDIDATES];
    launch_many(&history, ITEMS, noisy, 10, counts);
    launch_many(&history, ITEMS, real, 10000, counts);
    assert_in_range(counts[2], 9800, 10000);
    assert_in_range(counts[1], 1, 5);
}

static void only_brief_launches_run_alone(void **state)
{
    (void)state;
    struct history history = {.lock = PTHREAD_MUTEX_INITIALIZER};
    unsigned brief[] = {1, 1, 1, 1}, longer[] = {10, 10, 10, 10}, counts[CANDIDATES];
    assert_false(history_advise(&history, CANDIDATES, 64).alone_ns);
    launch_many(&history, 64, brief, 1, counts);
    assert_true(history_advise(&history, CANDIDATES, 64).alone_ns);
    assert_false(history_advise(&history, CANDIDATES, ITEMS).alone_ns);
    launch_many(&history, 64, longer, 1, counts);
    launch_many(&history, 64, brief, 5, counts);
    assert_false(history_advise(&history, CANDIDATES, 64).alone_ns);
    launch_many(&history, 64, brief, 50, counts);
    assert_true(history_advise(&history, CANDIDATES, 64).alone_ns);
}

static unsigned count_alone(uint64_t alone_ns, uint64_t shared_ns)
{
    struct history history = {.lock = PTHREAD_MUTEX_INITIALIZER};
    unsigned count = 0;
    for (int i = 0; i < 1000; i++) {
        const struct advice advice = history_advise(&history, 1, ITEMS);
        uint64_t ns = advice.alone_ns ? alone_ns : shared_ns;
        history_record(&history, 1, ITEMS, &advice, &(struct outcome){ns, ns, ITEMS});
        count += advice.alone_ns != 0;
    }
    return count;
}

static void a_close_call_goes_to_whichever_way_is_faster(void **state)
{
    (void)state;
    assert_in_range(count_alone(5000, 7000), 900, 1000);
    assert_in_range(count_alone(5000, 3000), 1, 40);
}

static void merging_a_copy_applies_its_operation_and_leaves_the_rest(void **state)
{
    (void)state;
    static const int64_t results[] = {
        [CPU_REDUCE_ADD] = -6 + 12,     [CPU_REDUCE_AND] = -6 & 12,     [CPU_REDUCE_OR] = -6 | 12,
        [CPU_REDUCE_XOR] = -6 ^ 12,     [CPU_REDUCE_MIN] = -6,          [CPU_REDUCE_MAX] = 12,
        [CPU_REDUCE_UNSIGNED_MIN] = 12, [CPU_REDUCE_UNSIGNED_MAX] = -6,
    };
    for (size_t operation = 0; operation < ARRAY_LEN(results); operation++) {
        struct cpu_reduction reduction = {.element_bytes = 8, .operation = (uint16_t)operation};
        int64_t copy[3], wide[] = {-6, INT64_MIN, INT64_MAX};
        reduction_start(&reduction, copy, sizeof wide);
        copy[0] = 12;
        reduction_merge(&reduction, wide, copy, sizeof wide);
        assert_memory_equal(wide, ((int64_t[]){results[operation], INT64_MIN, INT64_MAX}), 24);

        int32_t narrow[] = {12, INT32_MIN, INT32_MAX};
        reduction.element_bytes = 4;
        reduction_start(&reduction, copy, sizeof narrow);
        memcpy(copy, &(int32_t){-6}, sizeof(int32_t));
        reduction_merge(&reduction, narrow, copy, sizeof narrow);
        assert_memory_equal(narrow, ((int32_t[]){results[operation], INT32_MIN, INT32_MAX}), 12);
    }
}

static void large_buffers_start_in_different_cache_sets(void **state)
{
    (void)state;
    enum { SIZE = 4 << 20 };
    char *buffers[8];
    for (size_t i = 0; i < ARRAY_LEN(buffers); i++) {
        bool zeroed;
        buffers[i] = memory_allocate(SIZE, &zeroed);
        assert_true(zeroed && buffers[i][0] == 0 && buffers[i][SIZE - 1] == 0);
        assert_int_equal((uintptr_t)buffers[i] % CPU_ALIGNMENT, 0);
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal((uintptr_t)buffers[i] % 4096, (uintptr_t)buffers[j] % 4096);
    }
    for (size_t i = 0; i < ARRAY_LEN(buffers); i++)
        memory_free(buffers[i], SIZE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_range_gets_the_tile),
        cmocka_unit_test(any_shape_covers_its_range_in_whole_waves_and_feeds_the_cores),
        cmocka_unit_test(the_first_guess_goes_first_and_clear_losers_get_one_trial),
        cmocka_unit_test(each_size_of_range_has_its_own_winner),
        cmocka_unit_test(a_wrong_winner_is_overturned_and_racing_stays_rare),
        cmocka_unit_test(only_brief_launches_run_alone),
        cmocka_unit_test(a_close_call_goes_to_whichever_way_is_faster),
        cmocka_unit_test(merging_a_copy_applies_its_operation_and_leaves_the_rest),
        cmocka_unit_test(large_buffers_start_in_different_cache_sets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
