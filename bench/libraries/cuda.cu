// The examples' problems, solved by the CUDA runtime, cuBLAS, cuSPARSE and CUB.
#include "harness/library.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cublas_v2.h>
#include <cusparse.h>
#include <err.h>

// Each of these libraries returns 0 for success.
#define CHECK(call)                                                                                \
    do {                                                                                           \
        if (int status = (call))                                                                   \
            errx(EXIT_FAILURE, "error %d from %s", status, #call);                                 \
    } while (0)

namespace {

const double one = 1, zero = 0;
void *workspace;
size_t workspace_bytes;

template <class T = double> T *array(const library_call *call, int index)
{
    return static_cast<T *>(call->arrays[index]);
}

// Before a problem's first call, also moves to its device and frees the last one's workspace.
cudaStream_t begin(const library_call *call)
{
    auto stream = static_cast<cudaStream_t>(call->stream);
    if (call->is_first) {
        cudaPointerAttributes attributes;
        CHECK(cudaPointerGetAttributes(&attributes, call->arrays[0]));
        CHECK(cudaSetDevice(attributes.device));
        CHECK(cudaFree(workspace));
        workspace = nullptr;
    }
    return stream;
}

void copy(const library_call *call)
{
    CHECK(cudaMemcpyAsync(array(call, 2), array(call, 0), call->sizes[0] * sizeof(double),
                          cudaMemcpyDeviceToDevice, begin(call)));
}

// Called with no workspace, a CUB routine only says how much it needs.
template <class Routine> void run_cub(const library_call *call, Routine routine)
{
    cudaStream_t stream = begin(call);
    int count = static_cast<int>(call->sizes[0]);
    if (!workspace) {
        CHECK(routine(count, stream));
        CHECK(cudaMalloc(&workspace, workspace_bytes));
    }
    CHECK(routine(count, stream));
}

void reduce(const library_call *call)
{
    run_cub(call, [=](int count, cudaStream_t stream) {
        return cub::DeviceReduce::Sum(workspace, workspace_bytes, array<unsigned>(call, 0),
                                      array<unsigned>(call, 1), count, stream);
    });
}

void scan(const library_call *call)
{
    run_cub(call, [=](int count, cudaStream_t stream) {
        return cub::DeviceScan::InclusiveSum(workspace, workspace_bytes, array<unsigned>(call, 0),
                                             array<unsigned>(call, 1), count, stream);
    });
}

void histogram(const library_call *call)
{
    run_cub(call, [=](int count, cudaStream_t stream) {
        return cub::DeviceHistogram::HistogramEven(workspace, workspace_bytes,
                                                   array<unsigned char>(call, 0),
                                                   array<unsigned>(call, 1), 257, 0, 256, count,
                                                   stream);
    });
}

cublasHandle_t blas(const library_call *call)
{
    static cublasHandle_t handle;
    if (call->is_first) {
        cudaStream_t stream = begin(call);
        CHECK(cublasCreate(&handle));
        CHECK(cublasSetStream(handle, stream));
    }
    return handle;
}

// cuBLAS stores by columns, so it sees the transpose of each of the examples' matrices.
void dgemm(const library_call *call)
{
    int n = static_cast<int>(call->sizes[0]);
    CHECK(cublasDgemm(blas(call), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, array(call, 1), n,
                      array(call, 0), n, &zero, array(call, 2), n));
}

// q = A p, and then s = transpose(A) r.
void two_products(cublasHandle_t handle, const library_call *call, const double *p, const double *r,
                  double *q, double *s)
{
    int rows = static_cast<int>(call->sizes[0]), columns = static_cast<int>(call->sizes[1]);
    const double *a = array(call, 0);
    CHECK(cublasDgemv(handle, CUBLAS_OP_T, columns, rows, &one, a, columns, p, 1, &zero, q, 1));
    CHECK(cublasDgemv(handle, CUBLAS_OP_N, columns, rows, &one, a, columns, r, 1, &zero, s, 1));
}

void atax(const library_call *call)
{
    cublasHandle_t handle = blas(call);
    if (!workspace)
        CHECK(cudaMalloc(&workspace, call->sizes[0] * sizeof(double)));
    auto *ax = static_cast<double *>(workspace);
    two_products(handle, call, array(call, 1), ax, ax, array(call, 2));
}

void bicg(const library_call *call)
{
    two_products(blas(call), call, array(call, 1), array(call, 2), array(call, 3), array(call, 4));
}

template <cusparseSpMVAlg_t ALGORITHM> void spmv(const library_call *call)
{
    static cusparseHandle_t handle;
    static cusparseSpMatDescr_t a;
    static cusparseDnVecDescr_t x, y;
    auto apply = [](auto routine, auto last) {
        return routine(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, CUDA_R_64F,
                       ALGORITHM, last);
    };
    if (call->is_first) {
        auto [rows, columns, entries] = call->sizes;
        cudaStream_t stream = begin(call);
        CHECK(cusparseCreate(&handle));
        CHECK(cusparseSetStream(handle, stream));
        CHECK(cusparseCreateCsr(&a, rows, columns, entries, call->arrays[0], call->arrays[1],
                                call->arrays[2], CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
        CHECK(cusparseCreateDnVec(&x, columns, call->arrays[3], CUDA_R_64F));
        CHECK(cusparseCreateDnVec(&y, rows, call->arrays[4], CUDA_R_64F));
        CHECK(apply(cusparseSpMV_bufferSize, &workspace_bytes));
        CHECK(cudaMalloc(&workspace, workspace_bytes));
        CHECK(apply(cusparseSpMV_preprocess, workspace));
    }
    CHECK(apply(cusparseSpMV, workspace));
}

const library_routine routines[] = {
    {"copy", "cudaMemcpy", copy},
    {"reduce", "CUB", reduce},
    {"scan", "CUB", scan},
    {"histogram", "CUB", histogram},
    {"dgemm", "cuBLAS", dgemm},
    {"atax", "cuBLAS", atax},
    {"bicg", "cuBLAS", bicg},
    {"spmv", "cuSPARSE 1", spmv<CUSPARSE_SPMV_CSR_ALG1>},
    {"spmv", "cuSPARSE 2", spmv<CUSPARSE_SPMV_CSR_ALG2>},
    {},
};

} // namespace

extern "C" const struct library library = {"cuda", routines};
