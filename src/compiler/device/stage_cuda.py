#!/usr/bin/env python3
"""Copies the CUDA headers to OUTPUT, adding those that are one line long, and writes DEPFILE.

They come first in the include path, so a build is the same whether or not a toolkit is installed.
Those under absent/ come last, for libraries that the machine may have.
"""

import shutil
import sys
from pathlib import Path

PRELUDE = "/* accel_cuda.h, which every source sees, has given what this header would. */"
HOST = "/* Empty. The host code that uses this library is cut out. */"
TOOLKIT = '#error "this header is only in the CUDA Toolkit"'

STUBS = {
    PRELUDE: """builtin_types.h channel_descriptor.h common_functions.h cuda_profiler_api.h
        cuda_runtime.h cuda_runtime_api.h cuda_surface_types.h cuda_texture_types.h
        device_atomic_functions.h device_functions.h device_launch_parameters.h device_types.h
        driver_functions.h driver_types.h host_defines.h math_functions.h sm_20_atomic_functions.h
        sm_20_intrinsics.h sm_30_intrinsics.h sm_32_intrinsics.h sm_35_intrinsics.h
        sm_60_atomic_functions.h sm_61_intrinsics.h surface_functions.h texture_fetch_functions.h
        texture_types.h vector_functions.h vector_types.h crt/host_defines.h""",
    HOST: """cublas.h cublas_v2.h cublasLt.h cuda_gl_interop.h cudnn.h curand.h cusolverDn.h
        cusolverSp.h cusparse.h cusparse_v2.h nccl.h npp.h nvToolsExt.h nvtx3/nvToolsExt.h nvml.h
        thrust/copy.h thrust/device_ptr.h thrust/device_vector.h thrust/execution_policy.h
        thrust/extrema.h thrust/fill.h thrust/functional.h thrust/generate.h thrust/host_vector.h
        thrust/reduce.h thrust/scan.h thrust/sequence.h thrust/sort.h thrust/transform.h
        thrust/unique.h thrust/for_each.h thrust/random.h thrust/count.h thrust/remove.h
        thrust/find.h thrust/transform_reduce.h thrust/inner_product.h thrust/binary_search.h
        thrust/adjacent_difference.h thrust/device_malloc.h thrust/device_free.h
        thrust/iterator/zip_iterator.h thrust/iterator/counting_iterator.h
        thrust/iterator/constant_iterator.h thrust/iterator/transform_iterator.h cufftXt.h
        absent/omp.h absent/mpi.h absent/GL/gl.h absent/GL/glew.h absent/GL/glut.h
        absent/GL/freeglut.h absent/GLFW/glfw3.h""",
    '#include "cuComplex.h"\ntypedef cuComplex cufftComplex;\n'
    "typedef cuDoubleComplex cufftDoubleComplex;\ntypedef float cufftReal;": "cufft.h",
    TOOLKIT: """mma.h cub/cub.cuh cuda/atomic cuda/barrier cuda/pipeline cuda_pipeline.h cuda_fp8.h
        curand_kernel.h""",
}


def main(output: Path, depfile: Path) -> None:
    source = Path(__file__).resolve().parent / "cuda"
    shutil.rmtree(output, ignore_errors=True)
    shutil.copytree(source, output)
    for text, names in STUBS.items():
        for name in names.split():
            (output / name).parent.mkdir(parents=True, exist_ok=True)
            (output / name).write_text(text + "\n")
    inputs = (str(path).replace(" ", "\\ ") for path in [source, *sorted(source.rglob("*"))])
    depfile.write_text(f"{output}: {' '.join(inputs)}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
