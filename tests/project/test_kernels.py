"""The benchmark kernels are right on each device, with an OpenCL driver as the oracle."""

import json
import sys

import pytest

from product import ACCEL, BUILD, ROOT, device_names, need_built, need_device, run

SETS = ("yardstick", "untuned")


@pytest.mark.parametrize("name", SETS)
def test_each_device_agrees_with_opencl(name: str) -> None:
    need_device("opencl")
    need_built("bench/driver_accel.so")
    others = [device for device in device_names() if not device.startswith("opencl")]
    if not others:
        pytest.skip("there is no device that uses our compiler")
    runtimes = [f"accel:{device}" for device in ("opencl", *others)]
    options = ["--build", BUILD, "--set", name, "--size", "small", "--seconds", 0, "--json"]
    report = json.loads(
        run(sys.executable, ROOT / "bench/yardstick.py", *options, *runtimes).stdout
    )

    statuses = {
        kernel: [result["status"] for result in case["results"]]
        for kernel, case in report["cases"].items()
    }
    sources = (ROOT / "bench/sets" / name / "kernels").glob("*.cl")
    assert statuses == {source.stem: ["unchecked"] + ["ok"] * len(others) for source in sources}


@pytest.mark.parametrize("name", SETS)
def test_each_kernel_takes_the_vector_path(name: str) -> None:
    need_device("cpu")
    kernels = [
        kernel
        for source in (ROOT / "bench/sets" / name / "kernels").glob("*.cl")
        for kernel in json.loads(run(ACCEL, "build", "--device", "cpu", "--json", source).stdout)[
            "kernels"
        ]
    ]
    assert len(kernels) >= 24
    assert {k["name"]: k["path_reason"] for k in kernels if k["path"] != "vector"} == {}
