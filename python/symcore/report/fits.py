"""Words for a Zipf–Mandelbrot fit, which `frequency` and `segments` share."""

from symcore.laws.distributions import ZipfMandelbrot
from symcore.report.blocks import UNDEFINED
from symcore.resampling.comparison import LEVEL


def interval(fit: ZipfMandelbrot) -> str:
    """The 95% interval of the exponent."""
    if fit.chi_square is None:
        return UNDEFINED
    if fit.a_high is None:
        return "any value" if fit.a_low is None else f"{fit.a_low:.3f} or more"
    return f"up to {fit.a_high:.3f}" if fit.a_low is None else f"{fit.a_low:.3f} to {fit.a_high:.3f}"


def verdict(fit: ZipfMandelbrot) -> str:
    if fit.p_value is None:
        return ""
    return "the law is rejected, so a describes this sample only" if fit.p_value <= LEVEL else "the law is not rejected"
