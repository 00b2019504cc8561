"""CUDA C++ kernels: on the cpu beside their OpenCL C twins, and on a GPU beside NVRTC's build."""

from collections.abc import Iterator
from dataclasses import replace

from case import jobs_of
from experiment import Context, Experiment, Row
from experiments import kernels


def measure(context: Context) -> Iterator[Row]:
    ours = replace(context.ours, label="CUDA C++", suffix=".cu")
    if context.device["backend"] == "cuda":
        environment = {**ours.environment, "BENCH_DRIVER_COMPILER": "1"}
        rival = replace(ours, label="CUDA C++, built by NVRTC", environment=environment)
    else:
        rival = replace(context.ours, label="OpenCL C")
    jobs = jobs_of(context.sets, context.sizes[0], context.only)
    twins = [job.kernel for job in jobs if job.source.with_suffix(".cu").exists()]
    if context.device["backend"] != "opencl":
        yield from kernels.measure(replace(context, ours=ours, peers=[rival], only=twins))


EXPERIMENT = Experiment(
    "cuda",
    "CUDA C++ beside OpenCL C, or on a GPU beside NVRTC",
    measure,
    kernels.plot,
    score=kernels.score,
)
