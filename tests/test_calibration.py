"""The first runs of each simulation of `make calibrate`."""

import pytest

from calibration.harness import Claim, numbered


@pytest.mark.parametrize(
    "simulation", [pytest.param(each, id=f"{suite}-{place}") for suite, place, each in numbered() if each.quick]
)
def test_claims_are_made_as_often_as_they_should_be(simulation):
    for claim, said in zip(simulation.claims, simulation.counts(range(simulation.quick)), strict=True):
        assert claim.holds(said, simulation.quick, quick=True), f"{simulation.data}: {claim.text}: {said}"


def test_a_rate_beyond_its_limit_fails():
    false, covers, power = (Claim("", kind) for kind in ("false", "covers", "power"))
    assert [false.holds(said, 400) for said in (20, 34, 35)] == [True, True, False]
    assert [covers.holds(said, 400) for said in (372, 371)] == [True, False]
    assert [power.holds(said, 20, quick=True) for said in (16, 2)] == [True, False]
