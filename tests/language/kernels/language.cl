#include "check.h"

#if __OPENCL_VERSION__ != 120 || __OPENCL_C_VERSION__ != CL_VERSION_1_2 || !__ENDIAN_LITTLE__
#error "the version or the byte order is not announced"
#endif
#if defined(__IMAGE_SUPPORT__) || defined(cl_khr_fp16) || defined(__FAST_RELAXED_MATH__)
#error "something that is absent is announced"
#endif
#if !defined(cl_khr_fp64) || !defined(cl_khr_int64_extended_atomics) ||                            \
    !defined(cl_khr_local_int32_extended_atomics) || !defined(cl_khr_byte_addressable_store)
#error "an extension is not announced"
#endif

typedef union {
    float real;
    uchar bytes[4];
} pun;

typedef struct {
    char tag;
    float3 position;
    pun parts[2];
} particle;

typedef struct __attribute__((packed)) {
    char tag;
    long value;
} tight;

constant particle prototypes[] = {{'a', (float3)(1, 2, 3), {{1}, {2}}}, {'b', 4, {{-1}, {-2}}}};
constant char *constant names[] = {"even", "odd"};

particle moved(particle p, float by)
{
    p.position += by;
    return p;
}

TEST(structs_and_unions_pass_through_each_address_space)
{
    local particle shared[32];
    global particle *stored = (global particle *)memory;
    particle own = prototypes[ITEM & 1];
    shared[LOCAL_ITEM] = moved(own, LOCAL_ITEM);
    barrier(CLK_LOCAL_MEM_FENCE);
    stored[ITEM] = shared[LOCAL_ITEM ^ 2];
    CHECK(sizeof own == 48 && own.position.z == (ITEM & 1 ? 4 : 3));
    CHECK(stored[ITEM].position.z == own.position.z + (LOCAL_ITEM ^ 2));
    CHECK(stored[ITEM].tag == 'a' + (ITEM & 1));
    CHECK(stored[ITEM].parts[0].bytes[3] == (ITEM & 1 ? 0xbf : 0x3f));
    CHECK(names[ITEM & 1][1] == (ITEM & 1 ? 'd' : 'v'));
}

TEST(packed_members_need_no_alignment)
{
    global tight *records = (global tight *)memory;
    records[ITEM] = (tight){1, (long)ITEM << 40};
    CHECK(sizeof(tight) == 9 && memory[9 * ITEM] == 1 && memory[9 * ITEM + 6] == ITEM);
}

TEST(vectors_follow_the_language_rules)
{
    int16 v = HIDE((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    CHECK(all(v.odd.hi == (int4)(9, 11, 13, 15)) && all(v.sF0a == (int3)(15, 0, 10)));
    v.even.lo = -1;
    CHECK(v.s6 == -1 && v.s7 == 7 && v.s8 == 8);
    CHECK(all((v.s13 > 2 ? (int2)10 : (int2)20) == (int2)(20, 10)) && all(!v.s13 == 0));
    CHECK(all((uchar2)1 << HIDE((uchar2)(9, 3)) == (uchar2)(2, 8)) && 1 << HIDE(33) == 2);
    CHECK(as_uint(HIDE((uchar4)(1, 2, 3, 4))) == 0x04030201 && vec_step(char3) == 4);
}

/* Two ways into one loop. */
TEST(goto_can_enter_a_loop)
{
    int steps = 0, left = ITEM;
    if (ITEM & 1)
        goto middle;
top:
    steps += 100;
middle:
    steps++;
    if (left-- > 0)
        goto top;
    CHECK(steps == 101 * (ITEM + 1) - (ITEM & 1) * 100);
}

TEST(callee)
{
    ((global int *)memory)[ITEM] += ITEM;
}

TEST(a_kernel_can_call_a_kernel)
{
    callee(failed_line, zeros, memory);
    callee(failed_line, zeros, memory);
    CHECK(((global int *)memory)[ITEM] == 2 * ITEM);
}

__attribute__((reqd_work_group_size(16, 2, 1), work_group_size_hint(16, 2, 1), vec_type_hint(float4)))
TEST(queries_take_any_dimension)
{
    uint d = ITEM % 5;
    CHECK(get_work_dim() == 2 && get_global_offset(d) == 0);
    CHECK(get_global_size(d) == (d == 0 ? 64 : d == 1 ? 2 : 1));
    CHECK(get_local_size(d) == (d == 0 ? 16 : d == 1 ? 2 : 1));
    CHECK(get_num_groups(d) == (d == 0 ? 4 : 1));
    CHECK(get_global_id(d) == get_group_id(d) * get_local_size(d) + get_local_id(d));
    CHECK(get_global_id(3) == 0 && get_local_size(1000) == 1);
}
