"""Ratios of polynomials in some parameters. FLINT cancels common factors far faster than sympy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpz_mpoly, fmpz_mpoly_ctx

MAX_STATES = 200
MAX_PRODUCT = 20_000_000  # terms times terms
_MAX_FACTORED_TERMS = 200


@dataclass(frozen=True, eq=False)
class Formula:
    top: fmpz_mpoly
    bottom: fmpz_mpoly
    parameters: tuple[Any, ...]  # sympy symbols, or expressions such as exp(b)

    def _reduced(self, top: fmpz_mpoly, bottom: fmpz_mpoly) -> "Formula":
        common = top.gcd(bottom)
        return Formula(top / common, bottom / common, self.parameters)

    def _parts(self, other: Any) -> tuple[Any, Any]:
        if not isinstance(other, Formula):
            return other.numerator, other.denominator
        if max(len(self.top), len(self.bottom)) * max(len(other.top), len(other.bottom)) > MAX_PRODUCT:
            raise ValueError("the formula grows to thousands of terms; give some of the parameters values")
        return other.top, other.bottom

    def __add__(self, other: Any) -> "Formula":
        top, bottom = self._parts(other)
        if self.bottom == bottom:
            return self._reduced(self.top + top, self.bottom)
        return self._reduced(self.top * bottom + top * self.bottom, self.bottom * bottom)

    def __mul__(self, other: Any) -> "Formula":
        top, bottom = self._parts(other)
        return self._reduced(self.top * top, self.bottom * bottom)

    def __truediv__(self, other: Any) -> "Formula":
        top, bottom = self._parts(other)
        return self._reduced(self.top * bottom, self.bottom * top)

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
        from sympy import Poly

        parts = []
        for part in self.top, self.bottom:
            terms = {tuple(map(int, powers)): int(factor) for powers, factor in part.to_dict().items()}
            expression = Poly.from_dict(terms, *self.parameters).as_expr()
            parts.append(expression.factor() if len(terms) <= _MAX_FACTORED_TERMS else expression)
        return parts[0] / parts[1]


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
