"""The multigrid example, on ranks of this machine. NumPy checks the solutions that it writes."""

import csv
import functools
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pytest
from numpy.typing import NDArray

from product import BUILD, ROOT, Finished, device_names, need_built, need_device, run
from ranks import ONE_MACHINE

Array: TypeAlias = NDArray[np.float64]
TOLERANCE = 1e-8
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def amg(ranks: int, *words: object, status: int = 0) -> Finished:
    # One rank needs no mpirun, which takes seconds to wind up after a failure.
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks] if ranks > 1 else []
    variables = {**ONE_MACHINE, "OMPI_MCA_mpi_yield_when_idle": "1"}
    settings = [f"{name}={value}" for name, value in variables.items()]
    return run("env", *settings, *launcher, need_built("examples/amg/amg"), *words, status=status)


def place(device: str) -> list[str]:
    if device == "host":
        return ["--host"]
    need_device(device)
    return ["--device", device]


def report_of(ranks: int, device: str, *words: object) -> dict[str, Any]:
    report = dict(json.loads(amg(ranks, *place(device), "--json", "--repeat", 1, *words).stdout))
    assert report["ranks"] == ranks
    assert report["relative_residual"] <= TOLERANCE
    return report


def read_solution(path: Path) -> Array:
    return np.loadtxt(path, skiprows=2, ndmin=1)


def relative_norm(residual: Array) -> float:
    return float(np.sqrt(np.mean(residual**2)))


def laplacian_times(x: Array, points: int) -> Array:
    padded, product = np.pad(x, 1), points * x
    for shift in np.ndindex(3, 3, 3):
        if points == 27 or sum(step != 1 for step in shift) <= 1:
            product -= padded[tuple(slice(s, s + n) for s, n in zip(shift, x.shape, strict=True))]
    return product


def text_of(matrix: Array) -> str:
    lines = [f"{i + 1} {j + 1} {matrix[i, j]:.17g}\n" for i, j in np.argwhere(matrix)]
    return f"{BANNER}{matrix.shape[0]} {matrix.shape[1]} {len(lines)}\n" + "".join(lines)


def solve_file(folder: Path, ranks: int, device: str, matrix: Array) -> dict[str, Any]:
    path, output = folder / "a matrix.mtx", folder / "x.mtx"
    path.write_text(text_of(matrix))
    report = report_of(ranks, device, "--matrix", path, "--output", output)
    assert relative_norm(1 - matrix @ read_solution(output)) <= 1.1 * TOLERANCE
    return report


def chain(size: int, diagonal: float = 2, beside: float = -1) -> Array:
    return np.array(diagonal * np.eye(size) + beside * (np.eye(size, k=1) + np.eye(size, k=-1)))


def floating(anchor: float) -> Array:
    """A chain that only `anchor` keeps from being singular."""
    return np.array(0.37 * (chain(300) - np.diag([1 - anchor, *[0] * 298, 1])))


@functools.cache
def network() -> Array:
    """Random points, each joined to its nearest, with weights that span four decades."""
    random = np.random.default_rng(1)
    points = random.random((1500, 2))
    nearest = np.argsort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1:7]
    weights = np.zeros((1500, 1500))
    np.put_along_axis(weights, nearest, 10 ** random.uniform(-2, 2, nearest.shape), axis=1)
    weights += weights.T
    return np.array(np.diag(weights.sum(axis=1) + 0.01) - weights)


def arrow() -> Array:
    matrix = chain(700, 3.5)
    matrix[0, 2:] = matrix[2:, 0] = -1
    matrix[0, 0] = 700
    return matrix


def mixed_signs() -> Array:
    random = np.random.default_rng(2)
    factor = random.normal(size=(600, 600)) * (random.random((600, 600)) < 0.005)
    return np.array(factor @ factor.T + 0.1 * np.eye(600))


def rounded() -> Array:
    return chain(500, 2.1) * (1 + 1e-7 * np.random.default_rng(3).normal(size=(500, 500)))


def test_the_benchmark_takes_at_most_22_iterations() -> None:
    report = report_of(4, "cpu", "-P", 2, 2, 1, "-n", 50, 50, 50)
    assert report["iterations"] <= 22
    assert report["levels"][0]["entries"] == 298 * 298 * 148
    assert report["operator_complexity"] < 1.3
    assert all(level["neighbours"] == 3 for level in report["levels"])


@pytest.mark.parametrize(
    ("points", "grid", "size"),
    [
        (27, (1, 1, 1), (17, 16, 15)),
        (7, (1, 2, 1), (13, 9, 14)),
        (27, (3, 1, 1), (1, 25, 21)),
        (7, (2, 1, 2), (7, 12, 9)),
    ],
)
def test_each_device_agrees_with_the_host(
    points: int, grid: tuple[int, ...], size: tuple[int, ...], tmp_path: Path
) -> None:
    ranks, output = int(np.prod(grid)), tmp_path / "x.mtx"
    words = ["--points", points, "-P", *grid, "-n", *size, "--output", output]
    iterations = []
    for device in ["host", *(name for name in device_names() if ranks == 2 or name == "cpu")]:
        report = report_of(ranks, device, *words)
        assert report["preconditioner"] == ("double" if device == "host" else "single")
        boxes = read_solution(output).reshape(*grid[::-1], *size[::-1])
        x = boxes.transpose(0, 3, 1, 4, 2, 5).reshape(np.multiply(grid, size)[::-1])
        residual = relative_norm(1 - laplacian_times(x, points))
        assert residual == pytest.approx(report["relative_residual"], rel=1e-3)
        iterations.append(report["iterations"])
    assert max(iterations) <= min(*iterations, 20) + 1


def test_the_hierarchy_does_not_depend_on_the_ranks(tmp_path: Path) -> None:
    one, five = (solve_file(tmp_path, ranks, "host", network()) for ranks in (1, 5))
    shapes = [[(at["rows"], at["entries"]) for at in report["levels"]] for report in (one, five)]
    assert len(shapes[0]) >= 3
    assert shapes[0] == shapes[1]
    assert one["iterations"] == five["iterations"] <= 40


def test_double_precision_on_a_device_gives_the_residual_of_the_host() -> None:
    host, device = (report_of(2, at, "--double", "-n", 12, 12, 12) for at in ("host", "cpu"))
    assert device["preconditioner"] == "double"
    assert device["relative_residual"] == pytest.approx(host["relative_residual"], rel=1e-4)


MATRICES: dict[str, Callable[[], Array]] = {
    "irregular": network,
    "one dense row": arrow,
    "mixed signs": mixed_signs,
    "symmetric up to rounding": rounded,
    "fewer rows than ranks": lambda: np.array([[4.0]]),
    "no strong connections": lambda: chain(300, beside=0.9),
    "too large for a float": lambda: 1e100 * chain(300),
    "too small for a float": lambda: 1e-100 * chain(300),
}


@pytest.mark.parametrize("name", MATRICES)
def test_a_matrix_file_is_solved(name: str, tmp_path: Path) -> None:
    solve_file(tmp_path, 3, "cpu", MATRICES[name]())


def test_double_precision_takes_over_where_single_fails(tmp_path: Path) -> None:
    matrix = chain(100, 3) + 1e11 * np.kron(np.eye(50), np.ones((2, 2)))
    assert solve_file(tmp_path, 1, "cpu", matrix)["preconditioner"] == "double"


def test_a_file_saved_on_windows_gives_the_same_solution(tmp_path: Path) -> None:
    solve_file(tmp_path, 1, "host", chain(300))
    text = text_of(np.tril(chain(300))).replace("general", "symmetric")
    saved, output = tmp_path / "saved.mtx", tmp_path / "again.mtx"
    saved.write_bytes(text.rstrip().replace("\n", "\r\n").encode("utf-8-sig"))
    report_of(1, "host", "--matrix", saved, "--output", output)
    assert output.read_text() == (tmp_path / "x.mtx").read_text()


REFUSALS = {
    "line 1: a Matrix Market file starts": "1,2\n3,4\n",
    "not square: 2 by 3": text_of(np.ones((2, 3))),
    "has no rows": f"{BANNER}0 0 0\n",
    "not symmetric: (1, 2) is -1, but (2, 1) is 0": text_of(np.triu(chain(3))),
    "not positive definite: (1, 1) is -2": text_of(-chain(3)),
    "not positive definite: (1, 2) is 3": text_of(chain(2, beside=3)),
    "not positive definite: its coarsest": text_of(chain(30, diagonal=1.5)),
    "not positive definite: level": text_of(chain(900, diagonal=1.1)),
    "not positive definite: iteration": text_of(chain(300, beside=1.5)),
    "is singular or": text_of(floating(0)),
    "too ill-conditioned": text_of(floating(1e-10)),
}


@pytest.mark.parametrize("complaint", REFUSALS)
def test_a_bad_matrix_is_named(complaint: str, tmp_path: Path) -> None:
    (tmp_path / "a.mtx").write_text(REFUSALS[complaint])
    finished = amg(1, *place("cpu"), "--json", "--matrix", tmp_path / "a.mtx", status=1)
    assert complaint in finished.stderr
    assert not finished.stdout


@pytest.mark.parametrize(
    ("ranks", "words", "status", "complaint"),
    [
        (2, "-P 2 2 1", 2, "-P asks for 4 ranks, but 2 started"),
        (2, "--host --matrix absent.mtx", 1, "absent.mtx: No such file"),
        (1, "-n 5 5", 2, "-n takes three whole numbers"),
        (1, "-n 2000 2000 2000", 2, "use more ranks"),
        (1, "--points 9", 2, "--points takes 27 or 7"),
        (1, "--matrix a.mtx -n 2 2 2", 2, "do not go with --matrix"),
        (1, "--device abacus", 1, "abacus"),
        (1, "--host -n 2 2 2 --output /dev/full", 1, "cannot write /dev/full"),
    ],
)
def test_a_mistake_is_named_once(ranks: int, words: str, status: int, complaint: str) -> None:
    lines = amg(ranks, *words.split(), status=status).stderr.splitlines()
    assert sum(line.startswith("amg: ") and complaint in line for line in lines) == 1


def test_the_profile_has_each_phase_with_communication_apart() -> None:
    words = ["-n", 12, 12, 12]
    report = report_of(2, "host", *words)
    for phase, total in report["phase_seconds"].items():
        assert total > 0
        assert total == pytest.approx(sum(at["phase_seconds"][phase] for at in report["levels"]))
    text = amg(2, "--host", *words).stdout
    assert all(phase in text for phase in report["phase_seconds"])
    assert text.count("level 1 ") == 3
    assert f"{report['iterations']} iterations" in text


def test_the_experiment_runs_and_hypre_takes_as_many_iterations(tmp_path: Path) -> None:
    need_device("cpu")
    need_built("bench/amg/amg_hypre")
    suite = [sys.executable, ROOT / "bench/suite.py", "--build", BUILD, "--out", tmp_path]
    run(
        "taskset",
        "-c",
        min(os.sched_getaffinity(0)),
        *suite,
        "amg",
        "--device",
        "cpu",
        "--size",
        "small",
    )
    rows = {row["solver"]: row for row in csv.DictReader((tmp_path / "amg.csv").open())}
    assert set(rows) == {"plain C", "hypre", "libaccel cpu"}
    assert abs(int(rows["libaccel cpu"]["iterations"]) - int(rows["hypre"]["iterations"])) <= 1
    assert (tmp_path / "amg.png").stat().st_size
