/* Cooperative groups: the block, its tiles, sets of lanes, and the grid's indices. */
#pragma once
#pragma clang system_header

namespace cooperative_groups
{
// clang-format off

/* Tiles of several warps meet at counters: one for each tile of each size from 64 to 512. */
__ACCEL_MEMBER unsigned *__tile_counters()
{
    __shared__ unsigned __counters[32];
    return __counters;
}

/* Any group within a block. The classes below know more, and hide its members with faster ones. */
class thread_group {
  public:
    /* `lanes` is 0 for a group of whole warps. */
    __ACCEL_MEMBER thread_group(unsigned __count, unsigned __position, unsigned __members, bool __whole = false)
        : __size(__count), __rank(__position), __lanes(__members), __is_block(__whole) {}

    __ACCEL_MEMBER unsigned thread_rank() const { return __rank; }
    __ACCEL_MEMBER unsigned num_threads() const { return __size; }
    __ACCEL_MEMBER unsigned size() const { return __size; }
    __ACCEL_MEMBER void sync() const
    {
        if (__is_block)
            __syncthreads();
        else
            __syncwarp(__lanes);
    }

    unsigned __size, __rank, __lanes;
    bool __is_block;
};

class thread_block : public thread_group {
  public:
    __ACCEL_MEMBER thread_block() : thread_group(size(), thread_rank(), 0, true) {}

    __ACCEL_DEVICE void sync() { __syncthreads(); }
    __ACCEL_DEVICE unsigned thread_rank() { return __accel_thread_rank(); }
    __ACCEL_DEVICE unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    __ACCEL_DEVICE unsigned size() { return num_threads(); }
    __ACCEL_DEVICE dim3 group_index() { return blockIdx; }
    __ACCEL_DEVICE dim3 thread_index() { return threadIdx; }
    __ACCEL_DEVICE dim3 dim_threads() { return blockDim; }
    __ACCEL_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group {
  public:
    __ACCEL_DEVICE bool is_valid() { return false; }
    __ACCEL_DEVICE void sync() { __accel_refuse_grid_sync(); }
    __ACCEL_DEVICE unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
    __ACCEL_DEVICE unsigned long long block_rank() { return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    __ACCEL_DEVICE unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    __ACCEL_DEVICE unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
    __ACCEL_DEVICE unsigned long long size() { return num_threads(); }
    __ACCEL_DEVICE dim3 block_index() { return blockIdx; }
    __ACCEL_DEVICE dim3 dim_blocks() { return gridDim; }
    __ACCEL_DEVICE dim3 group_dim() { return gridDim; }
};

/* A group that is one of several which its parent was cut into. */
class __part : public thread_group {
  public:
    __ACCEL_MEMBER __part(thread_group __group, unsigned __index, unsigned __count)
        : thread_group(__group), __meta_rank(__index), __meta_size(__count) {}

    __ACCEL_MEMBER unsigned meta_group_rank() const { return __meta_rank; }
    __ACCEL_MEMBER unsigned meta_group_size() const { return __meta_size; }

    unsigned __meta_rank, __meta_size;
};

/* What groups inside one warp share. `_Group::__ranks` turns a mask of lanes into one of ranks. */
template <class _Group> class __lane_group : public __part {
    __ACCEL_MEMBER unsigned __ranked(unsigned __mask) const { return static_cast<const _Group *>(this)->__ranks(__mask); }

  public:
    __ACCEL_MEMBER __lane_group(__part __self) : __part(__self) {}

    __ACCEL_MEMBER void sync() const { __syncwarp(__lanes); }
    __ACCEL_MEMBER int any(int __vote) const { return __any_sync(__lanes, __vote); }
    __ACCEL_MEMBER int all(int __vote) const { return __all_sync(__lanes, __vote); }
    __ACCEL_MEMBER unsigned ballot(int __vote) const { return __ranked(__ballot_sync(__lanes, __vote)); }
    template <class _Type> __ACCEL_MEMBER unsigned match_any(_Type __value) const { return __ranked(__match_any_sync(__lanes, __value)); }
    template <class _Type> __ACCEL_MEMBER unsigned match_all(_Type __value, int &__same) const { return __ranked(__match_all_sync(__lanes, __value, &__same)); }
};

class coalesced_group : public __lane_group<coalesced_group> {
  public:
    __ACCEL_MEMBER explicit coalesced_group(unsigned __mask, unsigned __index = 0, unsigned __count = 1)
        : __lane_group({thread_group(__popc(__mask), __popc(__mask & ((1u << __accel_lane()) - 1)), __mask), __index, __count}) {}

    template <class _Type> __ACCEL_MEMBER _Type shfl(_Type __value, unsigned __source) const { return __shfl_sync(__lanes, __value, __fns(__lanes, 0, __source + 1)); }
    template <class _Type> __ACCEL_MEMBER _Type shfl_up(_Type __value, unsigned __step) const { return shfl(__value, __step <= __rank ? __rank - __step : __rank); }
    template <class _Type> __ACCEL_MEMBER _Type shfl_down(_Type __value, unsigned __step) const { return shfl(__value, __step < __size - __rank ? __rank + __step : __rank); }

    __ACCEL_MEMBER unsigned __ranks(unsigned __mask) const
    {
        unsigned __result = 0;
        for (unsigned __left = __lanes, __bit = 1; __left; __left &= __left - 1, __bit *= 2)
            __result |= __mask & __left & -__left ? __bit : 0;
        return __result;
    }
};

template <unsigned _Size> class __warp_tile : public __lane_group<__warp_tile<_Size>> {
    __ACCEL_DEVICE unsigned __first() { return __accel_lane() & -_Size & 31; }
    __ACCEL_DEVICE unsigned __mask() { return ~0u >> (32 - _Size) << __first(); }

  public:
    __ACCEL_MEMBER __warp_tile(unsigned __index, unsigned __count)
        : __lane_group<__warp_tile>({thread_group(_Size, thread_rank(), __mask()), __index, __count}) {}

    __ACCEL_DEVICE unsigned thread_rank() { return __accel_thread_rank() % _Size; }
    template <class _Type> __ACCEL_DEVICE _Type shfl(_Type __value, int __source) { return __shfl_sync(__mask(), __value, __source, _Size); }
    template <class _Type> __ACCEL_DEVICE _Type shfl_up(_Type __value, unsigned __step) { return __shfl_up_sync(__mask(), __value, __step, _Size); }
    template <class _Type> __ACCEL_DEVICE _Type shfl_down(_Type __value, unsigned __step) { return __shfl_down_sync(__mask(), __value, __step, _Size); }
    template <class _Type> __ACCEL_DEVICE _Type shfl_xor(_Type __value, unsigned __bits) { return __shfl_xor_sync(__mask(), __value, __bits, _Size); }
    __ACCEL_DEVICE unsigned __ranks(unsigned __set) { return (__set & __mask()) >> __first(); }
};

/* A tile of several warps. It is no thread_group, since its barrier is too costly to put there. */
template <unsigned _Size> class __wide_tile {
    unsigned __meta_rank, __meta_size;

  public:
    static constexpr unsigned __warps = _Size / 32;

    __ACCEL_MEMBER __wide_tile(unsigned __index, unsigned __count) : __meta_rank(__index), __meta_size(__count) {}

    __ACCEL_DEVICE unsigned thread_rank() { return __accel_thread_rank() % _Size; }
    __ACCEL_MEMBER unsigned meta_group_rank() const { return __meta_rank; }
    __ACCEL_MEMBER unsigned meta_group_size() const { return __meta_size; }

    __ACCEL_DEVICE void sync()
    {
        unsigned *__counter = __tile_counters() + (1024 + __accel_thread_rank()) / _Size;
        __syncwarp();
        if (__accel_lane() == 0) {
            __threadfence_block();
            unsigned __round = atomicAdd(__counter, 1) / __warps;
            while (atomicAdd(__counter, 0) / __warps == __round)
                continue;
            __threadfence_block();
        }
        __syncwarp();
    }

    /* Each warp offers the value of its one lane that `offers`; `use` reads the tile's offers. */
    template <class _Type, class _Use> __ACCEL_DEVICE _Type __gather(bool __offers, _Type __value, _Use __use)
    {
        __shared__ __align__(16) char __slots[32 * sizeof(_Type)];
        _Type *__offered = (_Type *)__slots + __accel_thread_rank() / _Size * __warps;
        if (__offers)
            __offered[thread_rank() / 32] = __value;
        sync();
        _Type __result = __use(__offered);
        sync();
        return __result;
    }

    template <class _Type, class _Operation> __ACCEL_DEVICE _Type __fold(_Type __of_warp, unsigned __count, _Operation __operation)
    {
        return __gather(__accel_lane() == 31, __of_warp, [&](const _Type *__offered) {
            _Type __total = __offered[0];
            for (unsigned __warp = 1; __warp < __count; __warp++)
                __total = __operation(__total, __offered[__warp]);
            return __total;
        });
    }

    template <class _Type> __ACCEL_DEVICE _Type shfl(_Type __value, unsigned __source)
    {
        return __gather(thread_rank() == __source % _Size, __value, [=](const _Type *__offered) { return __offered[__source % _Size / 32]; });
    }
    __ACCEL_DEVICE int any(int __vote) { return __fold(__any_sync(~0u, __vote), __warps, [](int __a, int __b) { return __a | __b; }); }
    __ACCEL_DEVICE int all(int __vote) { return !any(!__vote); }
};

template <unsigned _Size, bool = (_Size > 32)> struct __tile_kind { typedef __warp_tile<_Size> __type; };
template <unsigned _Size> struct __tile_kind<_Size, true> { typedef __wide_tile<_Size> __type; };

template <unsigned _Size, class _Parent = void>
class thread_block_tile : public thread_block_tile<_Size, void> {
  public:
    __ACCEL_MEMBER thread_block_tile(unsigned __index, unsigned __count) : thread_block_tile<_Size, void>(__index, __count) {}
};

template <unsigned _Size> class thread_block_tile<_Size, void> : public __tile_kind<_Size>::__type {
    static_assert(_Size > 0 && _Size <= 512 && !(_Size & (_Size - 1)), "a tile's size must be a power of two up to 512");

  public:
    __ACCEL_MEMBER thread_block_tile(unsigned __index, unsigned __count) : __tile_kind<_Size>::__type(__index, __count) {}

    __ACCEL_DEVICE constexpr unsigned num_threads() { return _Size; }
    __ACCEL_DEVICE constexpr unsigned size() { return _Size; }
};

/* Tiles have memory of their own, so this holds nothing. */
template <unsigned = 1024> struct block_tile_memory {};

__ACCEL_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _Size> __ACCEL_DEVICE thread_block this_thread_block(block_tile_memory<_Size> &) { return {}; }
__ACCEL_DEVICE grid_group this_grid() { return {}; }
__ACCEL_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__ACCEL_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }

template <class _Group> __ACCEL_DEVICE void sync(const _Group &__group) { __group.sync(); }
template <class _Group> __ACCEL_DEVICE void synchronize(const _Group &__group) { __group.sync(); }
template <class _Group> __ACCEL_DEVICE auto thread_rank(const _Group &__group) { return __group.thread_rank(); }
template <class _Group> __ACCEL_DEVICE auto group_size(const _Group &__group) { return __group.size(); }

template <unsigned _Size, class _Parent>
__ACCEL_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &__parent)
{
    if constexpr (_Size > 32 && __is_same(_Parent, thread_block)) {
        __syncthreads();
        if (__parent.thread_rank() < 32)
            __tile_counters()[__parent.thread_rank()] = 0;
        __syncthreads();
    }
    return {__parent.thread_rank() / _Size, (__parent.size() + _Size - 1) / _Size};
}

/* The size is a power of two up to 32. */
__ACCEL_DEVICE coalesced_group tiled_partition(const thread_group &__parent, unsigned __size)
{
    unsigned __index = __parent.__rank / __size, __first = __index * __size;
    unsigned __mask = ~0u >> (32 - min(__size, __parent.__size - __first)) << __first % 32;
    if (!__parent.__is_block)
        __mask = __match_any_sync(__parent.__lanes, __index);
    return coalesced_group(__mask, __index, (__parent.__size + __size - 1) / __size);
}

template <class _Group, class _Label>
__ACCEL_DEVICE coalesced_group labeled_partition(const __lane_group<_Group> &__parent, _Label __label)
{
    unsigned __mask = __match_any_sync(__parent.__lanes, __label), __leader = __mask & -__mask;
    unsigned __leaders = __ballot_sync(__parent.__lanes, __leader == 1u << __accel_lane());
    return coalesced_group(__mask, __popc(__leaders & (__leader - 1)), __popc(__leaders));
}

template <class _Group>
__ACCEL_DEVICE coalesced_group binary_partition(const __lane_group<_Group> &__parent, bool __side)
{
    unsigned __set = __ballot_sync(__parent.__lanes, __side), __clear = __ballot_sync(__parent.__lanes, !__side);
    return coalesced_group(__side ? __set : __clear, __side, 2);
}

// clang-format on
} // namespace cooperative_groups
