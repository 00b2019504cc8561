/* C++17 in device code, in a whole program whose host code is left out. */
#include "check.cuh"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <iostream>
#include <type_traits>
#include <vector>

namespace shapes
{
struct shape {
    __device__ virtual ~shape()
    {
    }
    __device__ virtual int area() const = 0;
};

struct square : shape {
    int side;
    __device__ explicit square(int length) : side(length)
    {
    }
    __device__ int area() const override
    {
        return side * side;
    }
};

struct column : shape {
    __device__ int area() const override
    {
        return threadIdx.x;
    }
};
} // namespace shapes

template <class T, int N> struct array {
    T items[N];

    template <class F> __host__ __device__ T fold(F combine) const
    {
        T total = items[0];
        for (int i = 1; i < N; i++)
            total = combine(total, items[i]);
        return total;
    }
};

template <class... T> __device__ auto total(T... parts)
{
    if constexpr ((std::is_integral_v<T> && ...))
        return (parts + ...);
    else
        return -1.0;
}

__device__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ __noinline__ int twice(int x)
{
    return 2 * x;
}

TEST(templates_and_lambdas)
{
    int t = threadIdx.x;
    array<int, 3> numbers = {{t, 2, 3}};
    CHECK(numbers.fold([t](auto a, auto b) { return a * b + t; }), 10 * t);
    CHECK(total(t, 1, 2), t + 3);
    CHECK(total(t, 1.0f), -1);
    auto [x, y] = make_int2(t, 9);
    CHECK(x - y, t - 9);
    CHECK(std::abs(-t) + std::floor(2.5f), t + 2);
}

TEST(virtual_and_indirect_calls)
{
    int t = threadIdx.x;
    shapes::square square(t);
    shapes::column column;
    const shapes::shape *chosen[] = {&square, &column};
    CHECK(chosen[opaque(report, t) % 2]->area(), t % 2 ? t : t * t);
    int (*functions[])(int) = {fibonacci, twice};
    CHECK(functions[opaque(report, t) % 2](10), t % 2 ? 20 : 55);
}

__constant__ float weights[3] = {0.5f, 1.5f, 2.5f};
__device__ int cells[384];
__device__ int *last_cell = &cells[383];

TEST(variables_have_their_first_values)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    CHECK(weights[i % 3], i % 3 + 0.5f);
    CHECK(cells[i], 0);
    CHECK(last_cell - cells, 383);
    assert(i < 384);
}

int main()
{
    std::vector<report> reports(1);
    report *on_device;
    if (cudaError_t error = cudaMalloc(&on_device, sizeof(report)); error != cudaSuccess)
        std::cerr << cudaGetErrorString(error) << std::endl;
    templates_and_lambdas<<<dim3(3), 128, 0, 0>>>(on_device);
    cudaMemcpy(reports.data(), on_device, sizeof(report), cudaMemcpyDeviceToHost);
    printf("%u\n", std::max(reports[0].failures, 0u));
}
