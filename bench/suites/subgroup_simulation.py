"""How well each estimator recovers known trees of 12 languages and 1,500 roots, beside independently computed values.

A cell gives equal loss rates / gamma rates of shape 2 / of shape 0.7."""

import numpy as np

from bench.reference.subgroup import groups
from symcore import _core
from symcore.grouping.linkage import linkage

LANGUAGES, ROOTS, RUNS = 12, 1500, 3000
SHAPES = None, 2, 0.7
MEASURES = "slope on a star tree", "true splits found, %", "single outgroup first, %"

# From 200 runs of another implementation, rounded as shown.
EXPECTED_RUNS = 200
EXPECTED = {
    "slr": [(0.00, 0.26, 0.38), (81, 49, 31), (89, 67, 61)],
    "sum": [(-0.06, 0.07, 0.16), (40, 56, 54), (0, 1, 2)],
    "mean": [(-0.14, -0.03, -0.04), (54, 72, 69), (1, 1, 0)],
    "pooled": [(-0.09, -0.03, -0.02), (71, 80, 77), (0, 0, 0)],
    "margin": [(0.00, 0.06, 0.06), (80, 91, 90), (71, 91, 91)],
    "NJ": [None, (78, 83, 77), None],
}


def evolve(rng, languages, roots, shape, star=False):
    """The roots that survive in some language, and the groups of the true tree as bits, the first two at the top."""
    rates = np.ones(roots) if shape is None else rng.gamma(shape, 1 / shape, roots)
    cells, true_groups = np.empty((roots, languages), np.int8), []

    def split(members, alive):
        parts = np.split(members, len(members) if star else [rng.integers(1, len(members))])
        true_groups.extend(sum(1 << int(member) for member in part) for part in parts)
        for part in parts:
            time = rng.uniform(0.3, 2) if len(part) == 1 else rng.uniform(0.05, 0.3)
            kept = alive & (rng.random(roots) < np.exp(-rates * time))
            if len(part) == 1:
                cells[:, part[0]] = kept
            else:
                split(part, kept)

    split(rng.permutation(languages), np.ones(roots, bool))
    return cells[cells.any(axis=1)], true_groups


def simulate(shape, runs, rng):
    """For each estimator and measure, its value in every run to which it applies."""
    values = {name: [[], [], []] for name in EXPECTED}
    upper, everyone = np.triu_indices(LANGUAGES, 1), (1 << LANGUAGES) - 1
    for _ in range(runs):
        star = _core.subgroup.Table(evolve(rng, LANGUAGES, ROOTS, shape, star=True)[0])
        cells, true_groups = evolve(rng, LANGUAGES, ROOTS, shape)
        table = _core.subgroup.Table(cells)
        if not (star.levels("slr")[1].all() and table.levels("slr")[1].all()):
            continue  # In a rare run some pair shares nothing, and there is no tree.
        splits = {min(group, group ^ everyone) for group in true_groups if 1 < group.bit_count() < LANGUAGES - 1}
        outgroup = [group.bit_length() - 1 for group in true_groups[:2] if group.bit_count() == 1]
        for name, (slopes, found, first) in values.items():
            if name == "NJ":
                merges = _core.subgroup.neighbour_joining(np.log(table.levels("slr")[0]))
            else:
                levels, shared, *_ = star.levels(name)
                products = np.outer(shared.diagonal(), shared.diagonal())
                slopes.append(np.polyfit(np.log(products[upper]), np.log(levels[upper]), 1)[0])
                merges = linkage(table.levels(name)[0], "average")[:, :2].astype(int).tolist()
                first += [100 * (leaf in merges[-1]) for leaf in outgroup]
            found.append(100 * len(splits & groups(merges)) / len(splits))
    return values


def deviation(sample, expected, measure, runs):
    """How many standard errors of the difference lie between the mean and the expected value, rounding aside."""
    variance = np.var(sample, ddof=1)
    if measure == 2:
        # A rare event may not occur in a sample at all, so the share is taken from both samples.
        share = (np.mean(sample) * runs + expected * EXPECTED_RUNS) / (runs + EXPECTED_RUNS)
        variance = share * (100 - share)
    excess = abs(np.mean(sample) - expected) - (0.5 if measure else 0.005)
    return excess / np.sqrt(variance / len(sample) * (1 + runs / EXPECTED_RUNS)) if excess > 0 else 0.0


def run():
    rng = np.random.default_rng(0)
    results = [simulate(shape, RUNS, rng) for shape in SHAPES]
    deviations = []
    for measure, title in enumerate(MEASURES):
        print(f"{title:30}{'expected':>23}")
        form = "5.0f" if measure else "5.2f"
        for name, rows in EXPECTED.items():
            if expected := rows[measure]:
                samples = [result[name][measure] for result in results]
                deviations += [deviation(*cell, measure, RUNS) for cell in zip(samples, expected, strict=True)]
                shown = (" / ".join(format(value, form) for value in row) for row in (map(np.mean, samples), expected))
                print(f"  {name:7}" + "     ".join(shown))
    # Chance alone passes 3.5 in one of 48 cells about one time in forty.
    verdict = "" if max(deviations) <= 3.5 else ", MISSED"
    print(f"Largest difference in {len(deviations)} cells: {max(deviations):.1f} standard errors (limit 3.5{verdict})")
