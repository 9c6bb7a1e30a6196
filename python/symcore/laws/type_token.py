"""Least-squares models of a type–token curve y(x), the number of types among the first x tokens."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from symcore import _core, checks
from symcore.errors import InputError
from symcore.laws.fitting import FEWEST_OBSERVATIONS, Fit, Floats, r_squared

Model: TypeAlias = Literal["anchored", "free", "herdan"]

# A curve that bends less than this over its whole length is a pure power, to rounding.
_NO_BEND = 1e-9


@dataclass(frozen=True, kw_only=True, eq=False)
class TypeToken(Fit):
    """The curve y = a·x^b·exp(cx).

    Attributes:
        a: The amplitude: exp(−c) in the anchored model, so that y(1) = 1, and 1 in Herdan's.
        b: The exponent.
        c: The bend, which the law takes to be negative. It is 0 in Herdan's model.
        r2: R² of the untransformed curve.
    """

    a: float | None = None
    b: float | None = None
    c: float | None = None
    r2: float | None = None

    def predict(self, x: Floats) -> Floats | None:
        """The model at `x`. It falls beyond x = −b/c, so it says nothing about longer texts."""
        if self.a is None or self.b is None or self.c is None:
            return None
        return self.a * np.exp(self.b * np.log(x) + self.c * x)


def type_token(curve: ArrayLike, *, model: Model = "anchored") -> TypeToken:
    """Fit y(1), y(2), … by x^b·exp(c(x − 1)) ("anchored"), a·x^b·exp(cx) ("free") or x^b ("herdan")."""
    checks.choice("model", model, Model)
    y = np.asarray(curve, float)
    if y.ndim != 1 or not np.all((y > 1e-100) & (y < 1e100)):
        raise InputError("a type–token curve is a flat list of positive numbers")
    if len(y) < FEWEST_OBSERVATIONS or y.min() == y.max():
        return TypeToken(status="too little data", reason=f"it needs {FEWEST_OBSERVATIONS} observations of 2 types")

    found = _core.segments.fit_type_token(np.ascontiguousarray(y), {"herdan": 1, "anchored": 2, "free": 3}[model])
    if found is None:
        return TypeToken(status="failed", reason="the search for the best parameters does not converge")
    b, bend, log_first = found
    x = np.arange(1.0, len(y) + 1)
    c = bend / len(y) if abs(bend) > _NO_BEND else 0.0
    bends_down = c < 0 or model == "herdan"
    return TypeToken(
        status="sound" if bends_down else "out of range",
        reason=None if bends_down else "c is not negative, so the curve does not level off as the law assumes",
        a=float(np.exp(log_first - c)),
        b=b,
        c=c,
        r2=r_squared(y, np.exp(b * np.log(x) + c * (x - 1) + log_first)),
    )
