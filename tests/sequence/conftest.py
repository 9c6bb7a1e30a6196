import pytest


@pytest.fixture
def assert_figures():
    """Compare figures from 4,000 twins with a row of tests/data, whose null figures are from as many."""

    def check(found, row):
        spread = float(row["null_sd"])
        # Five standard errors of the difference between two means, and between two deviations.
        allowed = {"null_mean": 5 * spread * (2 / 4000) ** 0.5, "null_sd": 5 * spread * (1 / 4000) ** 0.5}
        for name, text in row.items():
            if name != "name":
                assert found[name] == (pytest.approx(float(text), abs=allowed.get(name, 1e-8)) if text else None), name

    return check
