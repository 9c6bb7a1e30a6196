"""Bootstrap trees (broad front and neighbour joining of every resample) and shuffled tables, on one thread."""

from functools import partial

import numpy as np

from bench import harness
from bench.reference import subgroup as reference
from bench.suites.subgroup_simulation import evolve
from symcore import _core
from symcore.cognates import Cognates
from symcore.grouping.subgroup.method import subgroup
from symcore.readers.cognates.read import read_cognates


def generated(languages, roots):
    cells, _ = evolve(np.random.default_rng(0), languages, roots, shape=0.7)
    return Cognates(tuple(map(str, range(languages))), cells)


def bootstrap(title, table, estimator, resamples, peer_resamples, goal):
    """Times the whole function, so the levels, tables and trees of the data count against symcore."""
    ours = partial(
        subgroup,
        table,
        estimator=estimator,
        complete_roots=True,
        support="own",
        resamples=resamples,
        permutations=1,
        threads=1,
    )
    peer = partial(reference.bootstrap, table.cells, estimator, peer_resamples, np.random.default_rng(0))
    harness.compare(
        f"{title}, {estimator}, per resample",
        harness.Contender(ours, resamples),
        {"NumPy": harness.Contender(peer, peer_resamples)},
        goals={"NumPy": goal},
    )


def twins(title, table, count):
    cells = table.cells[(table.cells >= 0).all(axis=1)]
    harness.compare(
        f"{title}, per shuffled table",
        harness.Contender(lambda: _core.subgroup.Table(cells).twins("pooled", False, count, 0, 1), count),
        {
            "NumPy": harness.Contender(
                lambda: reference.pooled_twins(cells, count // 5, np.random.default_rng(0)), count // 5
            )
        },
        goals={"NumPy": 5},
    )


def run():
    nexus = harness.reference_data("chang2015/data.nex")
    matrix = read_cognates(nexus) if nexus else generated(52, 2350)
    title = "52 languages" if nexus else "52 generated"
    bootstrap(title, matrix, "pooled", 1000, 1000, goal=10)
    for estimator, peer_resamples in ("slr", 300), ("mean", 200), ("margin", 30):
        bootstrap(title, matrix, estimator, 1000, peer_resamples, goal=5)
    twins(title, matrix, 200)
    small = generated(12, 1500)
    bootstrap("12 x 1,500", small, "pooled", 10_000, 2000, goal=5)
    twins("12 x 1,500", small, 500)
    bootstrap("160 x 5,000", generated(160, 5000), "pooled", 300, 20, goal=5)
    bootstrap("52 x 50,000", generated(52, 50_000), "pooled", 1000, 20, goal=5)
    harness.command("symcore subgroup, the example", "subgroup")
    for name in "liv/roots_by_branch.csv", "chang2015/data.nex", "iecor/cldf":
        if path := harness.reference_data(name):
            harness.command(f"symcore subgroup {name}", "subgroup", path, rounds=1)
