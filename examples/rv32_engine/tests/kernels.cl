kernel void store_at(global int *x, long index) { x[index] = 1; }

kernel void store_misaligned(global char *x, int offset) { *(global int *)(x + offset) = 1; }

// Only one core gets to the cause, and the others must be stopped.
kernel void spin(volatile global int *x, int trapping)
{
    if (get_global_id(0) == trapping)
        __builtin_trap();
    while (*x == 0) {}
}

int descend(volatile global int *x, int depth)
{
    volatile int own[64];
    own[depth % 64] = depth;
    return depth ? descend(x, depth - 1) + own[depth % 64] : *x;
}

kernel void recurse(global int *x, int depth) { *x = descend(x, depth); }

kernel void contend(global int *words, global long *wide)
{
    local int count;
    int id = get_global_id(0);
    if (get_local_id(0) == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    atomic_add(&words[0], id);
    atomic_sub(&words[1], 2);
    atomic_max(&words[2], id);
    atomic_min(&words[3], -id);
    atomic_or(&words[4], 1 << id % 31);
    atomic_xor(&words[5], id + 1);
    atomic_and(&words[6], ~(1 << id % 30));
    atomic_add(&words[7], atomic_xchg(&words[8], 1));
    for (int seen = 0, old = 1; seen != old;)
        seen = atomic_cmpxchg(&words[9], old = seen, seen + 3);
    atom_add(&wide[0], 0xffffffffL);
    atom_max(&wide[1], (long)id << 33);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&words[10], count);
}

// Pointers in private, local and constant memory, each indexed at run time and at a known place.
typedef struct { char tag; global int *to; short after; } link;
constant int digits[] = {3, 5, 7};
constant struct { char tag; constant int *at; int after; } table[] = {{1, digits + 2, 20}, {2, digits, 30}};

kernel void follow(global int *x, int one)
{
    local link shared[2];
    link own[3];
    for (int i = 0; i < 3 * one; i++)
        own[i] = (link){i, x + i, 10 * i};
    shared[one] = own[2];
    shared[0] = own[one];
    barrier(CLK_LOCAL_MEM_FENCE);
    *own[one - 1].to = sizeof(link) + own[2].after;
    *shared[one - 1].to = *table[one].at + table[one].after + *table[0].at;
    *shared[1].to = shared[one].after + (((local ulong *)shared)[4 * one] == (ulong)(x + 2));
}

#define EXACT(real)                                                                                \
    kernel void exact_##real(global real *all)                                                     \
    {                                                                                              \
        global real *x = all + 12 * get_global_id(0);                                              \
        x[3] = fma(x[0], x[1], x[2]);                                                              \
        x[4] = sqrt(x[0]);                                                                         \
        x[5] = rint(x[0]);                                                                         \
        x[6] = floor(x[0]);                                                                        \
        x[7] = ceil(x[0]);                                                                         \
        x[8] = trunc(x[0]);                                                                        \
        x[9] = round(x[0]);                                                                        \
        x[10] = fmin(x[0], x[1]) + 0;                                                              \
        x[11] = fmax(x[0], x[1]) + 0;                                                              \
    }

EXACT(float)
EXACT(double)
