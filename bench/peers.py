"""Finds the OpenCL runtimes to measure against."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from runtime import Setup, icd_library, vendors_folder

FAMILIES = {"libpocl": "PoCL", "libintelocl": "Intel", "libnvidia": "NVIDIA OpenCL"}
CONDA_PACKAGES = {"PoCL 7": "pocl=7.1", "Intel": "intel-opencl-rt=2026.2"}

# Each runtime reads its own and ignores the rest.
HOLD_TO_AVX2 = {
    "ACCEL_CPU_LEVEL": "avx2",
    "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2",
    "POCL_KERNELLIB_NAME": "avx2",
    "POCL_LLVM_CPU_NAME": "haswell",
}


def list_devices(build: Path, environment: Mapping[str, str]) -> list[dict[str, Any]]:
    command = [str(build / "src/cli/accel"), "devices", "--json"]
    output = subprocess.check_output(command, env={**os.environ, **environment})
    return list(json.loads(output)["devices"])


def probe(build: Path, icd: str, environment: Mapping[str, str]) -> tuple[Setup, str] | None:
    """The runtime under its name and version, and its first device's kind; None with no device."""
    library = icd_library(icd)
    with tempfile.TemporaryDirectory() as folder:
        vendors = {"OCL_ICD_VENDORS": vendors_folder(library, Path(folder))}
        devices = [
            device for device in list_devices(build, vendors) if device["backend"] == "opencl"
        ]
    if not devices:
        return None
    stem = Path(library).name
    family = next((name for start, name in FAMILIES.items() if stem.startswith(start)), stem)
    version = re.search(r"\d+\.\d+", devices[0]["driver_version"])
    label = f"{family} {version[0]}" if version else family
    return Setup(f"opencl:{library}", label, environment), devices[0]["kind"]


def named_peers(build: Path, icds: Sequence[str], environment: Mapping[str, str]) -> list[Setup]:
    peers = []
    for icd in icds:
        found = probe(build, icd, environment)
        if found is None:
            sys.exit(f"--peer {icd}: that runtime does not load, or has no device")
        peers.append(found[0])
    return peers


def installed_peers(
    build: Path, folder: Path, kind: str, environment: Mapping[str, str]
) -> list[Setup]:
    """Those with a device of this kind: the system's, and conda environments under `folder`."""
    files = [*Path("/etc/OpenCL/vendors").glob("*.icd"), *folder.glob("*/etc/OpenCL/vendors/*.icd")]
    # NVIDIA's driver is often installed but not registered, as in containers.
    icds = [*map(str, files), "libnvidia-opencl.so.1"]
    probed = filter(None, (probe(build, icd, environment) for icd in icds))
    by_label = {setup.label: setup for setup, its_kind in probed if its_kind == kind}
    return [by_label[label] for label in sorted(by_label)]


def advise(peers: Sequence[Setup], folder: Path) -> None:
    """Says how to get the CPU peers that are missing."""
    for name, package in CONDA_PACKAGES.items():
        if not any(peer.label.startswith(name) for peer in peers):
            prefix = shlex.quote(str(folder / package.partition("=")[0]))
            command = f"micromamba create -y -p {prefix} -c conda-forge {package}"
            print(f"To measure against {name} too: {command}", file=sys.stderr)
