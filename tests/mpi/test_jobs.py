"""Whole jobs: how they start, idle and end."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from product import ACCEL, BUILD, need_built, run

MPIRUN = os.environ.get("MPIRUN", "mpirun")
CLIENT, OWN_MPI = BUILD / "tests/mpi/client", BUILD / "tests/mpi/own_mpi"
SECONDS = 60


def job(*program: object, servers: int = 1) -> list[object]:
    return [MPIRUN, "-n", 1, *program, ":", "-n", servers, ACCEL, "serve"]


@contextlib.contextmanager
def started(mode: str, folder: Path) -> Iterator[tuple[subprocess.Popen[str], list[int]]]:
    """A client that is ready, beside its server, and the process of each rank."""
    noting = ["sh", "-c", 'echo $$ >"$TMPDIR/rank$OMPI_COMM_WORLD_RANK"; exec "$@"', "sh"]
    words = [MPIRUN, "-n", 1, *noting, CLIENT, mode, ":", "-n", 1, *noting, ACCEL, "serve"]
    with subprocess.Popen(
        [str(word) for word in words],
        env={**os.environ, "ACCEL_DEVICE": "rank1/cpu", "TMPDIR": str(folder)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as mpirun:
        try:
            assert mpirun.stdout and mpirun.stdout.readline() == "ready\n"
            yield mpirun, [int((folder / f"rank{rank}").read_text()) for rank in range(2)]
        finally:
            mpirun.terminate()


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize(("mode", "rank"), [("idle", 1), ("wait", 0)])
def test_neither_an_idle_server_nor_a_waiting_client_spins(
    tmp_path: Path, mode: str, rank: int
) -> None:
    with started(mode, tmp_path) as (_, processes):
        time.sleep(0.1)
        before = cpu_seconds(processes[rank])
        time.sleep(1)
        assert cpu_seconds(processes[rank]) - before < 0.15


@pytest.mark.parametrize("rank", [0, 1])
def test_a_dead_rank_ends_the_job_and_is_named(tmp_path: Path, rank: int) -> None:
    with started("wait", tmp_path) as (mpirun, processes):
        os.kill(processes[rank], signal.SIGKILL)
        output = " ".join(mpirun.communicate(timeout=SECONDS)[0].split())
    assert mpirun.returncode != 0
    assert f"rank {rank} " in output
    assert "signal 9" in output


def test_servers_leave_with_a_program_whose_work_never_ends(tmp_path: Path) -> None:
    finished = run(*job(CLIENT, "leave", servers=2), ACCEL_DEVICE="rank2/cpu", TMPDIR=tmp_path)
    assert (finished.stdout, finished.stderr) == ("ready\n", "")
    assert not list(tmp_path.glob("accel-*"))


def test_servers_leave_with_a_program_that_never_calls_on_them() -> None:
    assert run(*job(ACCEL, "--version")).stdout.startswith("accel ")
    assert run(*job(CLIENT, "open"), ACCEL_DEVICE="cpu").stdout == "ready\n"


def test_one_process_of_a_rank_meets_the_servers() -> None:
    profiled = run(*job(ACCEL, "profile", CLIENT, "open"), ACCEL_DEVICE="rank1/cpu")
    assert "ready" in profiled.stdout
    twice = job("sh", "-c", '"$0" open && "$0" open', CLIENT)
    assert "possible once" in run(*twice, status=1, ACCEL_DEVICE="rank1/cpu").stderr


def test_an_unchanged_program_gives_the_same_output() -> None:
    program = need_built("examples/first_program")
    local = run(program, ACCEL_DEVICE="cpu").stdout
    remote = run(*job(program), ACCEL_DEVICE="rank1/cpu").stdout
    assert remote.replace("rank1/", "") == local


@pytest.mark.parametrize("name", ["mandelbrot", "partition"])
def test_an_example_spreads_over_the_ranks(name: str, tmp_path: Path) -> None:
    words = [need_built(f"examples/{name}"), "--device", "all", "--quick", "--json"]
    output = run(*job(*words, servers=2), cwd=tmp_path, OCL_ICD_VENDORS=tmp_path).stdout
    results = json.loads(output)["results"]
    assert {"cpu", "rank1/cpu", "rank2/cpu", "together"} <= {row["device"] for row in results}
    assert all(row["correct"] for row in results)


def cores_of(command: list[object]) -> dict[str, int]:
    devices = json.loads(run(*command).stdout)["devices"]
    return {d["name"]: d["compute_units"] for d in devices if d["name"].endswith("cpu")}


def test_servers_divide_their_node_unless_mpirun_is_told_otherwise() -> None:
    listing = [ACCEL, "devices", "--json"]
    cores = cores_of([*listing])["cpu"]
    assert cores_of(job(*listing))["rank1/cpu"] == cores
    two = cores_of(job(*listing, servers=2))
    assert two["rank1/cpu"] + two["rank2/cpu"] == max(cores, 2)
    bound = [MPIRUN, "--bind-to", "hwthread:overload-allowed", *job(*listing)[1:]]
    assert cores_of(bound)["rank1/cpu"] == 1


@pytest.mark.parametrize(
    "command",
    [
        [MPIRUN, "-n", 4, OWN_MPI, "hand-over"],
        job(OWN_MPI, "connect"),
        job(OWN_MPI, "connect-late"),
        [MPIRUN, "--bind-to", "none", "-n", 2, OWN_MPI, "open-local"],
        [MPIRUN, "--bind-to", "none", "-n", 3, OWN_MPI, "open-local"],
    ],
)
def test_a_program_that_uses_mpi_keeps_control(command: list[object]) -> None:
    assert run(*command).stderr == ""


def test_a_missing_half_of_the_job_is_named() -> None:
    assert "mpirun" in run(ACCEL, "serve", status=2).stderr
    assert "no program to serve" in run(MPIRUN, "-n", 1, ACCEL, "serve", status=1).stderr
    assert "accel serve" in run(CLIENT, status=1, ACCEL_DEVICE="rank1/cpu").stderr


def test_a_process_with_no_servers_loads_no_mpi() -> None:
    loaded = run(ACCEL, "devices", LD_DEBUG="files").stderr
    assert "backend_mpi.so" in loaded
    assert "libmpi" not in loaded
