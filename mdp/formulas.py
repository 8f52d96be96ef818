"""Ratios of polynomials in some parameters. FLINT cancels common factors far faster than sympy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpz_mpoly, fmpz_mpoly_ctx

MAX_STATES = 200
MAX_PRODUCT = 1_000_000  # terms times terms


@dataclass(frozen=True, eq=False)
class Formula:
    top: fmpz_mpoly
    bottom: fmpz_mpoly
    parameters: tuple[Any, ...]  # sympy symbols, or expressions such as exp(b)

    def _parts(self, other: Any) -> tuple[fmpz_mpoly, fmpz_mpoly]:
        if isinstance(other, Formula):
            return other.top, other.bottom
        ring = self.top.context()
        return ring.constant(other.numerator), ring.constant(other.denominator)

    def _times(self, top: fmpz_mpoly, bottom: fmpz_mpoly) -> "Formula":
        (top, own_bottom, _), (own_top, bottom, _) = (
            _cancelled(top, self.bottom),
            _cancelled(self.top, bottom),
        )
        return Formula(_product(own_top, top), _product(own_bottom, bottom), self.parameters)

    def __add__(self, other: Any) -> "Formula":
        top, bottom = self._parts(other)
        own, theirs, shared = _cancelled(self.bottom, bottom)
        total, shared, _ = _cancelled(_product(self.top, theirs) + _product(top, own), shared)
        return Formula(total, _product(_product(own, theirs), shared), self.parameters)

    def __mul__(self, other: Any) -> "Formula":
        return self._times(*self._parts(other))

    def __truediv__(self, other: Any) -> "Formula":
        return self._times(*self._parts(other)[::-1])

    def __rtruediv__(self, other: Any) -> "Formula":
        return Formula(self.bottom, self.top, self.parameters) * other

    def __neg__(self) -> "Formula":
        return self * -1

    def __sub__(self, other: Any) -> "Formula":
        return self + -other

    def __rsub__(self, other: Any) -> "Formula":
        return -self + other

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    __radd__, __rmul__ = __add__, __mul__

    def _sympy_(self) -> Any:
        from sympy import Add, Mul

        def expression(polynomial: fmpz_mpoly) -> Any:
            return Add(
                *(
                    Mul(
                        int(factor),
                        *(base ** int(n) for base, n in zip(self.parameters, powers, strict=True) if n),
                    )
                    for powers, factor in polynomial.terms()
                )
            )

        (above, upper), (below, lower) = self.top.factor(), self.bottom.factor()
        factors = [
            expression(part) ** (sign * n) for sign, parts in ((1, upper), (-1, lower)) for part, n in parts
        ]
        return Mul(*factors) * int(above) / int(below)


def _cancelled(a: fmpz_mpoly, b: fmpz_mpoly) -> tuple[fmpz_mpoly, fmpz_mpoly, fmpz_mpoly]:
    common = a.gcd(b)
    return a / common, b / common, common


def _product(a: fmpz_mpoly, b: fmpz_mpoly) -> fmpz_mpoly:
    if len(a) * len(b) > MAX_PRODUCT:
        raise ValueError("the formula grows to thousands of terms; give some of the parameters values")
    return a * b


def formulas(expressions: list[Any]) -> np.ndarray:
    """From sympy expressions. A float inside one stands for the decimal that it prints as."""
    from sympy import ZZ, nsimplify, sfield

    field, ratios = sfield([nsimplify(value, rational=True) for value in expressions], domain=ZZ)
    ring = fmpz_mpoly_ctx.get(("x", len(field.symbols)), "lex")
    pairs = (
        [
            ring.from_dict({powers: int(factor) for powers, factor in part.items()})
            for part in (ratio.numer, ratio.denom)
        ]
        for ratio in ratios
    )
    return np.fromiter((Formula(top, bottom, field.symbols) for top, bottom in pairs), object)
