/* Atomics. They order nothing else: that takes a fence. */

/* clang-format off */
#define ATOMIC(name, space, T, operation)                                                          \
    OVERLOAD T name(volatile space T *p, T value)                                                  \
    {                                                                                              \
        return operation((space T *)p, value, __ATOMIC_RELAXED);                                   \
    }

#define ATOMICS(prefix, space, T)                                                                  \
    ATOMIC(prefix##_add, space, T, __atomic_fetch_add)                                             \
    ATOMIC(prefix##_sub, space, T, __atomic_fetch_sub)                                             \
    ATOMIC(prefix##_and, space, T, __atomic_fetch_and)                                             \
    ATOMIC(prefix##_or, space, T, __atomic_fetch_or)                                               \
    ATOMIC(prefix##_xor, space, T, __atomic_fetch_xor)                                             \
    ATOMIC(prefix##_min, space, T, __atomic_fetch_min)                                             \
    ATOMIC(prefix##_max, space, T, __atomic_fetch_max)                                             \
    ATOMIC(prefix##_xchg, space, T, __atomic_exchange_n)                                           \
    OVERLOAD T prefix##_inc(volatile space T *p) { return prefix##_add(p, (T)1); }                 \
    OVERLOAD T prefix##_dec(volatile space T *p) { return prefix##_add(p, (T)-1); }                \
    OVERLOAD T prefix##_cmpxchg(volatile space T *p, T expected, T value)                          \
    {                                                                                              \
        __atomic_compare_exchange_n((space T *)p, &expected, value, false, __ATOMIC_RELAXED,       \
                                    __ATOMIC_RELAXED);                                             \
        return expected;                                                                           \
    }

#define ATOMICS_IN(space)                                                                          \
    ATOMICS(atomic, space, int) ATOMICS(atomic, space, uint)                                       \
    ATOMICS(atom, space, int) ATOMICS(atom, space, uint)                                           \
    ATOMICS(atom, space, long) ATOMICS(atom, space, ulong)                                         \
    OVERLOAD float atomic_xchg(volatile space float *p, float value)                               \
    {                                                                                              \
        return as_float(atomic_xchg((volatile space uint *)p, as_uint(value)));                    \
    }

ATOMICS_IN(global)
ATOMICS_IN(local)
