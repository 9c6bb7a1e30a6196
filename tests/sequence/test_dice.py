import numpy as np
import pytest

import symcore
from bench.reference import dice as reference
from symcore import InputError, _core
from symcore.sequence.dice import READINGS, SWEEP_SIZES


@pytest.fixture(scope="module")
def rolled():
    return symcore.dice()


def test_the_published_figures_of_the_sum(rolled):
    total = rolled.readings.row(0, named=True)
    assert (total["reading"], total["rolls"]) == ("sum", 4000)
    assert total["mean_c_r"] == pytest.approx(11.7, abs=0.1)
    assert total["share_segmental"] == pytest.approx(0.81, abs=5 * np.sqrt(0.81 * 0.19 / 4000))
    assert total["share_segmental"] + total["share_syllabic"] == pytest.approx(1)
    assert 0.02 < rolled.published.share_reaching_c_r < 0.08
    assert rolled.published.share_reaching_u_r <= 1 / 4000


def test_every_roll_of_every_reading_is_called_writing(rolled):
    assert rolled.readings["share_writing"].to_list() == [1] * 6
    assert rolled.readings["possible_signs"].to_list() == [reference.signs_of_tosses(r).max() + 1 for r in READINGS]
    ordered = rolled.readings.filter(reading="ordered").row(0, named=True)
    assert (ordered["share_unsorted"], ordered["max_u_r"]) == (1, None)


@pytest.mark.parametrize("reading", READINGS)
def test_rolls_agree_with_numpy(rolled, reading):
    ours = rolled.rolls.filter(reading=reading)
    for column, theirs in zip(("c_r", "u_r"), reference.roll(reading, 2000), strict=True):
        if np.isnan(theirs).all():
            assert ours[column].is_null().all()
        else:
            error = np.std([*ours[column], *theirs]) * np.sqrt(1 / 2000 + 1 / 4000)
            assert ours[column].mean() == pytest.approx(theirs.mean(), abs=5 * error)


def test_c_r_grows_with_size_towards_the_number_of_signs(rolled):
    assert rolled.sweep["signs"].unique().sort().to_list() == list(SWEEP_SIZES)
    assert rolled.sweep.filter(reading="sum")["mean_c_r"][4:].is_sorted()
    assert rolled.sweep.filter(reading="one-die")["mean_c_r"][-1] == 6


def test_a_seed_repeats_on_any_number_of_threads():
    one, three, other = (symcore.dice(rolls=30, sweep_rolls=1, rng=s, threads=t) for s, t in ((1, 1), (1, 3), (2, 1)))
    assert one.to_dict() == three.to_dict()
    assert not one.rolls.equals(other.rolls)


@pytest.mark.parametrize("sweep", [0, 2])
def test_command(cli, tmp_path, sweep):
    options = "dice", "--rolls", 3, "--sweep-rolls", sweep
    keys = {"reading", "rolls", "share_writing", "share_segmental", "mean_c_r", "max_u_r"}
    assert keys <= cli(*options, "--format", "json").json["readings"][0].keys()
    assert len(cli(*options, "--format", "csv").out.splitlines()) == 7 + 6 * len(SWEEP_SIZES) * bool(sweep)
    assert "12.64" in cli(*options, "--plot", tmp_path / "dice.svg").out
    assert "Sproat's roll" in (tmp_path / "dice.svg").read_text()


def test_mistakes_are_named(cli):
    assert "rolls must be" in cli("dice", "--rolls", 0).error
    for reading, signs in ("coins", 638), ("sum", 2), ("sum", 2**60):
        with pytest.raises(InputError):
            _core.sequence.roll_dice(reading, signs, (0, 0, 1), 1)
