"""Computes the constants of the math functions that kernels use. Needs mpmath.

python scripts/fit_math.py | rustfmt > crates/codegen/src/math/coefficients.rs
"""

import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

Real = Any
Function = Callable[[Real], Real]

ROUNDS = 25
POINTS_PER_TERM = 5


@dataclass
class Fit:
    """Approximates `function`, so that the largest error times `weight` is nearly the least possible."""

    function: Function
    weight: Function
    low: float
    high: float

    def points(self, count: int) -> list[Real]:
        """Crowded towards the ends, as the peaks of the error are."""
        shares = [(1 - mp.cospi((n + mp.mpf(0.5)) / count)) / 2 for n in range(count)]
        return [self.low + (self.high - self.low) * share for share in shares]

    def solve(self, above: int, below: int = 0) -> tuple[list[Real], list[Real], Real]:
        """The numerator, the denominator and the error. In a true ratio both start with 1.

        Repeats a least-squares fit, each time stressing the points where the last was worst (Lawson's method).
        """
        points = self.points(POINTS_PER_TERM * (above + below) + 20)
        values, weights = [self.function(x) for x in points], [abs(self.weight(x)) for x in points]
        stress, divisors = [mp.mpf(1)] * len(points), [mp.mpf(1)] * len(points)
        fixed = 1 if below else 0
        for _ in range(ROUNDS):
            rows = []
            for x, y, weight, share, divisor in zip(points, values, weights, stress, divisors, strict=True):
                row = [x ** (n + fixed) for n in range(above)] + [-y * x ** (n + 1) for n in range(below)]
                scale = weight * mp.sqrt(share) / divisor
                rows.append([scale * entry for entry in [*row, y - fixed]])
            *columns, wanted = zip(*rows, strict=True)
            normal = [[mp.fdot(left, right) for right in columns] for left in columns]
            solution = list(mp.lu_solve(normal, [mp.fdot(column, wanted) for column in columns]))
            numerator, denominator = [1] * fixed + solution[:above], [1, *solution[above:]]
            divisors = [evaluate(denominator, x) for x in points]
            errors = [
                weight * abs(evaluate(numerator, x) / divisor - y)
                for x, y, weight, divisor in zip(points, values, weights, divisors, strict=True)
            ]
            worst = max(errors)
            stress = [share * (error / worst + 0.01) for share, error in zip(stress, errors, strict=True)]
        return numerator, denominator, worst


def evaluate(coefficients: list[Real], x: Real) -> Real:
    total = mp.mpf(0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def single(value: Real) -> str:
    return f"{struct.unpack('f', struct.pack('f', float(value)))[0]:.8e}"


def double(value: Real) -> str:
    return repr(float(value))


def table(name: str, meaning: str, literals: Iterable[str]) -> None:
    print(f"\n/// {meaning}\npub const {name}: &[f64] = &[{', '.join(literals)}];")


def polynomial(name: str, meaning: str, fit: Fit, **terms: int) -> None:
    for precision, count in terms.items():
        coefficients, _, error = fit.solve(count)
        literals = map(single if precision == "F32" else double, coefficients)
        table(f"{name}_{precision}", f"{meaning} Relative error {float(error):.1e}.", literals)


def odd_ratio(name: str, function: Function, end: float, above: int, below: int) -> None:
    slope = mp.diff(function, 0)
    scaled = of_square(lambda x: function(x) / x / slope)
    numerator, denominator, error = Fit(scaled, lambda z: 1 / scaled(z), 0, end**2).solve(above, below)
    meaning = f"`{name.lower()}(x) = x N(x²) / D(x²)` up to here. Relative error {float(error):.1e}."
    print(f"\n/// {meaning}\npub const {name}_END: f64 = {end};")
    table(f"{name}_NUMERATOR", "`N`.", (single(slope * coefficient) for coefficient in numerator))
    table(f"{name}_DENOMINATOR", "`D`.", map(single, denominator))


def of_square(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def pieces(value: Real, unit: Real, bits: int, count: int) -> list[Real]:
    """Cuts `value`, which is below `unit`, into runs of `bits` bits."""
    found = []
    for _ in range(count):
        unit /= 2**bits
        found.append(mp.floor(value / unit) * unit)
        value -= found[-1]
    return found


def scaled_erfc(t: Real) -> Real:
    x = 4 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (x + 0.5)


def main() -> None:
    mp.mp.dps = 90
    print("//! Written by `scripts/fit_math.py`. Coefficients start with that of the lowest power.")
    fit = Fit(lambda r: mp.expm1(r) / r, lambda r: r / mp.exp(r), -0.004, 0.694)
    polynomial("EXP", "`exp(r) = 1 + r P(r)` from 0 to ln 2.", fit, F32=5)
    fit = Fit(lambda r: (mp.expm1(r) - r) / r**2, lambda r: r * r / mp.expm1(r), -0.347, 0.3471)
    polynomial("EXPM1", "`exp(r) = 1 + r + r² P(r)` within ln 2 / 2.", fit, F32=5, F64=11)
    fit = Fit(of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3), lambda z: z / 2, 0, 0.0295)
    polynomial("LOG", "`2 atanh(s) = 2s + s³ P(s²)` within 0.1717.", fit, F32=3, F64=7)
    fit = Fit(of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5), lambda z: z * z / 2, 0, 0.0295)
    polynomial("LOG_TAIL", "`2 atanh(s) = 2s + 2s³/3 + s⁵ P(s²)` within 0.1717.", fit, F64=7)
    fit = Fit(of_square(lambda r: (mp.sin(r) - r) / r**3), of_square(lambda r: r**3 / mp.sin(r)), 0, 0.617)
    polynomial("SIN", "`sin(r) = r + r³ P(r²)` within π/4.", fit, F32=3, F64=6)
    fit = Fit(of_square(lambda r: (mp.cos(r) - 1) / r**2), of_square(lambda r: r**2 / mp.cos(r)), 0, 0.617)
    polynomial("COS", "`cos(r) = 1 + r² P(r²)` within π/4.", fit, F32=4, F64=7)
    fit = Fit(of_square(lambda q: (mp.atan(q) - q) / q**3), of_square(lambda q: q**3 / mp.atan(q)), 0, 1)
    polynomial("ATAN", "`atan(q) = q + q³ P(q²)` within 1.", fit, F32=8, F64=20)
    fit = Fit(of_square(lambda x: mp.erf(x) / x - 1), of_square(lambda x: x / mp.erf(x)), 0, 1)
    polynomial("ERF", "`erf(x) = x + x P(x²)` within 1.", fit, F64=12)
    fit = Fit(scaled_erfc, lambda t: 1 / scaled_erfc(t), -0.78, 0.75)
    polynomial("ERFC", "`erfc(x) = exp(-x²) P((x - 4) / (x + 4)) / (x + 1/2)` from 1/2 to 28.", fit, F64=22)
    odd_ratio("ERF", mp.erf, 3.8, 5, 5)
    odd_ratio("TANH", mp.tanh, 8.4, 4, 4)

    mp.mp.dps = 400
    table("HALF_PI", "π/2 in pieces of 32 bits.", map(double, pieces(mp.pi / 2, mp.mpf(2), 32, 4)))
    unit = mp.mpf(2) ** 256
    table("TWO_OVER_PI", "2²⁵⁶ · 2/π in pieces of 26 bits.", map(double, pieces(unit * 2 / mp.pi, unit, 26, 45)))


if __name__ == "__main__":
    main()
