"""How well each estimator recovers known trees.

The trees have 12 languages and 1,500 roots, and the expected values were computed independently.

A cell gives equal loss rates / gamma rates of shape 2 / of shape 0.7. The estimators see the same trees, so their
errors go together and each measure is judged as a whole: how often do as few of our runs lie as far from our mean?
"""

import numpy as np

from bench.reference.subgroup import groups
from symcore import _core
from symcore.grouping.linkage import linkage

LANGUAGES, ROOTS, RUNS = 12, 1500, 3000
SHAPES = None, 2, 0.7
MEASURES = "slope on a star tree", "true splits found, %", "single outgroup first, %"
LAST_DIGITS = 0.01, 1, 1
TABLES_DRAWN = 5000
# The usual 5%, shared among the measures.
LEAST_SHARE = 0.05 / len(MEASURES)

# From 200 runs of another implementation, rounded as shown. Only 36 of 200 random trees have a single outgroup, too few
# to give a share of 1%, so the last measure is taken to come from 200 trees that have one.
EXPECTED_RUNS = 200
EXPECTED = {
    "slr": [(0.00, 0.26, 0.38), (81, 49, 31), (89, 67, 61)],
    "sum": [(-0.06, 0.07, 0.16), (40, 56, 54), (0, 1, 2)],
    "mean": [(-0.14, -0.03, -0.04), (54, 72, 69), (1, 1, 0)],
    "pooled": [(-0.09, -0.03, -0.02), (71, 80, 77), (0, 0, 0)],
    "margin": [(0.00, 0.06, 0.06), (80, 91, 90), (71, 91, 91)],
    "NJ": [None, (78, 83, 77), None],
}
CELLS = [(measure, name) for measure in range(len(MEASURES)) for name in EXPECTED if EXPECTED[name][measure]]


def evolve(rng, languages, roots, shape, top=None):
    """The roots that survive in some language, and the groups of the true tree as bits, the first two at the top.

    `top` says where to cut the languages at the first split; every other cut is random.
    """
    rates = np.ones(roots) if shape is None else rng.gamma(shape, 1 / shape, roots)
    cells, true_groups = np.empty((roots, languages), np.int8), []

    def split(members, alive, cuts=None):
        parts = np.split(members, cuts or [rng.integers(1, len(members))])
        true_groups.extend(sum(1 << int(member) for member in part) for part in parts)
        for part in parts:
            time = rng.uniform(0.3, 2) if len(part) == 1 else rng.uniform(0.05, 0.3)
            kept = alive & (rng.random(roots) < np.exp(-rates * time))
            if len(part) == 1:
                cells[:, part[0]] = kept
            else:
                split(part, kept)

    split(rng.permutation(languages), np.ones(roots, bool), top)
    return cells[cells.any(axis=1)], true_groups


def drawn(rng, shape, top=None):
    """A table and its true groups. In a rare draw some pair shares nothing and there is no tree; it is drawn again."""
    while True:
        cells, true_groups = evolve(rng, LANGUAGES, ROOTS, shape, top)
        table = _core.subgroup.Table(cells)
        if table.levels("slr")[1].all():
            return table, true_groups


def merges(table, name):
    if name == "NJ":
        return _core.subgroup.neighbour_joining(np.log(table.levels("slr")[0]))
    return linkage(table.levels(name)[0], "average")[:, :2].astype(int).tolist()


def one_run(rng, shape):
    """The value of each of `CELLS`."""
    star, _ = drawn(rng, shape, top=LANGUAGES)
    tree, true_groups = drawn(rng, shape)
    lopsided, (outgroup, *_) = drawn(rng, shape, top=[1])
    upper, everyone = np.triu_indices(LANGUAGES, 1), (1 << LANGUAGES) - 1
    splits = {min(group, group ^ everyone) for group in true_groups if 1 < group.bit_count() < LANGUAGES - 1}

    def slope(name):
        levels, shared, *_ = star.levels(name)
        return np.polyfit(np.log(np.outer(shared.diagonal(), shared.diagonal())[upper]), np.log(levels[upper]), 1)[0]

    def found(name):
        return 100 * len(splits & groups(merges(tree, name))) / len(splits)

    def first(name):
        return 100 * (outgroup.bit_length() - 1 in merges(lopsided, name)[-1])

    return [(slope, found, first)[measure](name) for measure, name in CELLS]


def chance_differences(runs, rng):
    """Between a rounded table of `EXPECTED_RUNS` runs and one of all runs, both resampled from these."""
    few, many = (
        rng.multinomial(size, np.full(len(runs), 1 / len(runs)), TABLES_DRAWN) @ runs / size
        for size in (EXPECTED_RUNS, len(runs))
    )
    digits = np.array([LAST_DIGITS[measure] for measure, _ in CELLS])
    return (few / digits).round() * digits - many


def share_as_far(difference, by_chance):
    """The share of chance differences that are as long, by Mahalanobis's distance."""
    inverse = np.linalg.pinv(np.cov(by_chance.T), hermitian=True)
    return np.mean(((by_chance @ inverse) * by_chance).sum(axis=1) >= difference @ inverse @ difference)


def run():
    rng = np.random.default_rng(0)
    results = [np.array([one_run(rng, shape) for _ in range(RUNS)]) for shape in SHAPES]
    # Axes: cell and shape, after the drawn table if there is one.
    ours = np.column_stack([runs.mean(axis=0) for runs in results])
    expected = np.array([EXPECTED[name][measure] for measure, name in CELLS])
    by_chance = np.stack([chance_differences(runs, rng) for runs in results], axis=2)

    for measure, title in enumerate(MEASURES):
        print(f"{title:30}{'expected':>23}")
        cells, form = [cell for cell, (of, _) in enumerate(CELLS) if of == measure], "5.0f" if measure else "5.2f"
        for cell in cells:
            shown = (" / ".join(format(value, form) for value in table[cell]) for table in (ours, expected))
            print(f"  {CELLS[cell][1]:7}" + "     ".join(shown))
        share = share_as_far((expected - ours)[cells].ravel(), by_chance[:, cells].reshape(TABLES_DRAWN, -1))
        verdict = f"at least {LEAST_SHARE:.1%}{'' if share >= LEAST_SHARE else ', MISSED'}"
        print(f"  tables of {EXPECTED_RUNS} runs that lie as far off: {share:.1%} ({verdict})")
