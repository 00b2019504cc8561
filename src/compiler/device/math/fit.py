"""Fit the polynomials of the inline math functions: `python3 fit.py > polynomials.h`.

Each is a weighted minimax fit, found by Lawson's iteration in 60-digit arithmetic. Coefficients
are rounded one at a time, lowest first, so that the later ones make up for the rounding.
"""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, getcontext

getcontext().prec = 60
Function = Callable[[Decimal], Decimal]
LN2 = Decimal(2).ln()
PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494")
SAMPLES = 120
ROUNDS = 40


@dataclass(frozen=True)
class Fit:
    """P(x) approximates `target` on [low, high]; the error that counts is scaled by `weight`."""

    name: str
    formula: str
    terms: tuple[int, int]  # for float and for double; 0 if that type does without
    low: float
    high: float
    target: Function
    weight: Function


def series(x: Decimal, coefficient: Callable[[int], Decimal], terms: int = 90) -> Decimal:
    return sum((coefficient(n) * x**n for n in range(terms)), Decimal(0))


def sin_tail(z: Decimal) -> Decimal:
    return -series(-z, lambda n: 1 / Decimal(math.factorial(2 * n + 3)))


def cos_tail(z: Decimal) -> Decimal:
    return -series(-z, lambda n: 1 / Decimal(math.factorial(2 * n + 2)))


def exp_tail(r: Decimal) -> Decimal:
    return (r.exp() - 1 - r) / r**2


def exp2_tail(r: Decimal) -> Decimal:
    return ((r * LN2).exp() - 1) / r


def log_tail(f: Decimal) -> Decimal:
    return ((1 + f).ln() - f) / f**2


def atanh_tail(z: Decimal) -> Decimal:
    return series(z, lambda n: Decimal(2) / (2 * n + 3))


def tanh_tail(z: Decimal) -> Decimal:
    return ((1 - 2 / ((2 * z.sqrt()).exp() + 1)) / z.sqrt() - 1) / z


def atan_tail(z: Decimal) -> Decimal:
    half = 1 + (1 + z).sqrt()  # halve the angle, so that the series converges
    return (2 / half * series(-z / half**2, lambda n: Decimal(1) / (2 * n + 1)) - 1) / z


def asin_tail(z: Decimal) -> Decimal:
    return series(z, lambda n: Decimal(math.comb(2 * n + 2, n + 1)) / (4 ** (n + 1) * (2 * n + 3)))


def erf_ratio(z: Decimal) -> Decimal:
    return 2 / PI.sqrt() * series(-z, lambda n: Decimal(1) / (math.factorial(n) * (2 * n + 1)), 150)


def scaled_erfc(x: Decimal) -> Decimal:
    """exp(x^2) erfc(x)."""
    if x < 4:
        return (1 - x * erf_ratio(x * x)) * (x * x).exp()
    fraction = x
    for n in range(200, 0, -1):
        fraction = x + n / (2 * fraction)
    return 1 / (fraction * PI.sqrt())


def erfc_tail(t: Decimal) -> Decimal:
    x = 3 * (1 + t) / (1 - t)
    return (1 + 2 * x) * scaled_erfc(x) - 1


def erfc(x: Decimal) -> Decimal:
    return scaled_erfc(x) / (x * x).exp()


def one(_: Decimal) -> Decimal:
    return Decimal(1)


def itself(z: Decimal) -> Decimal:
    return z


# fmt: off
FITS = [
    Fit("EXP", "exp(r) = 1 + r + r^2 P(r)", (5, 10), -0.3467, 0.3467, exp_tail,
        lambda r: r * r / r.exp()),
    Fit("EXP2", "2^r = 1 + r P(r)", (6, 0), -0.5, 0.5, exp2_tail, lambda r: r / (r * LN2).exp()),
    Fit("LOG", "log(1 + f) = f + f^2 P(f)", (9, 0), -0.2929, 0.4143, log_tail,
        lambda f: f * f / (1 + f).ln()),
    Fit("FAST_LOG2", "log2(1 + f) = f P(f)", (8, 0), -0.2929, 0.4143,
        lambda f: (1 + f).ln() / LN2 / f, one),
    Fit("ATANH", "2 atanh(s) = 2 s + s^3 P(s^2)", (0, 7), 0, 0.0295, atanh_tail, itself),
    Fit("PRECISE_ATANH", "2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2)", (3, 8), 0, 0.0295,
        lambda z: (atanh_tail(z) - Decimal(2) / 3) / z, lambda z: z * z),
    Fit("CBRT", "cbrt(t) = P(t)", (6, 6), 0.5, 4, lambda t: (t.ln() / 3).exp(), one),
    Fit("SIN", "sin(r) = r + r^3 P(r^2)", (3, 6), 0, 0.617, sin_tail, itself),
    Fit("FAST_SIN", "sin(r) = r + r^3 P(r^2)", (4, 0), 0, 2.47, sin_tail, itself),
    Fit("COS", "cos(r) = 1 + r^2 P(r^2)", (4, 7), 0, 0.617, cos_tail, itself),
    Fit("SINH", "sinh(x) = x + x^3 P(x^2)", (4, 7), 0, 1, lambda z: -sin_tail(-z), itself),
    Fit("TANH", "tanh(x) = x + x^3 P(x^2)", (5, 11), 0, 0.390625, tanh_tail, itself),
    Fit("ATAN", "atan(x) = x + x^3 P(x^2)", (8, 20), 0, 1, atan_tail, itself),
    Fit("ASIN", "asin(x) = x + x^3 P(x^2)", (5, 12), 0, 0.25, asin_tail, itself),
    Fit("ERF", "erf(x) = x + x P(x^2)", (7, 12), 0, 1, lambda z: erf_ratio(z) - 1, one),
    Fit("ROUGH_ERFC", "erfc(1 + t) = 2^P(t)", (8, 0), 0, 3, lambda t: erfc(1 + t).ln() / LN2,
        lambda t: erfc(1 + t)),
    Fit("ERFC", "(1 + 2 x) exp(x^2) erfc(x) = 1 + P((x - 3) / (x + 3))", (11, 23), -1, 0.81,
        erfc_tail, one),
]
# fmt: on


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Gauss-Jordan elimination of an augmented positive definite system."""
    for i in range(len(rows)):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def dot(a: list[Decimal], b: list[Decimal]) -> Decimal:
    return sum((x * y for x, y in zip(a, b, strict=True)), Decimal(0))


def minimax(columns: list[list[Decimal]], wanted: list[Decimal]) -> list[Decimal]:
    """Least squares, weighted again and again towards the points of greatest error."""
    emphasis = [Decimal(1)] * len(wanted)
    for _ in range(ROUNDS):
        scaled = [[e * v for e, v in zip(emphasis, column, strict=True)] for column in columns]
        solution = solve([[dot(row, column) for column in [*columns, wanted]] for row in scaled])
        for i, value in enumerate(wanted):
            emphasis[i] *= abs(dot(solution, [column[i] for column in columns]) - value)
    return solution


def coefficients(fit: Fit, terms: int, layout: str) -> list[float]:
    middle, radius = (fit.low + fit.high) / 2, (fit.high - fit.low) / 2
    angles = (math.pi * (i + 0.5) / SAMPLES for i in range(SAMPLES))
    points = [Decimal(middle + radius * math.cos(angle)) for angle in angles]
    weights = [fit.weight(x) for x in points]
    columns = [[w * x**n for x, w in zip(points, weights, strict=True)] for n in range(terms)]
    wanted = [w * fit.target(x) for x, w in zip(points, weights, strict=True)]
    result: list[float] = []
    for n in range(terms):
        exact = float(minimax(columns[n:], wanted)[0])
        result.append(struct.unpack(layout, struct.pack(layout, exact))[0])
        wanted = [v - Decimal(result[n]) * c for v, c in zip(wanted, columns[n], strict=True)]
    return result


def main() -> None:
    print("/* Written by fit.py. Coefficients are in rising order. */\n/* clang-format off */")
    for fit in FITS:
        print(f"\n/* {fit.formula}; P on [{fit.low}, {fit.high}] */")
        for name, terms in zip(("float", "double"), fit.terms, strict=True):
            literals = [value.hex() for value in coefficients(fit, terms, name[0])]
            if name == "float":
                literals = [text.replace("0000000p", "p") + "f" for text in literals]
            lines = [", ".join(literals[i : i + 3]) for i in range(0, terms, 3)]
            if lines:
                print(f"#define {fit.name}_{name.upper()} \\\n    " + ", \\\n    ".join(lines))


if __name__ == "__main__":
    main()
