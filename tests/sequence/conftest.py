import pytest

import symcore


@pytest.fixture
def finch_song(reference):
    """A Bengalese finch's bouts, without the marks of their starts and ends."""
    return symcore.Corpus.from_texts(bout[1:-1] for bout in (reference / "checks" / "bl26lb16.txt").read_text().split())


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
