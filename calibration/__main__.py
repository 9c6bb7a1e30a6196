"""Run the simulations of the named suites. With no name, run all and rewrite the table in the manual."""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from calibration.harness import Claim, Simulation, numbered, suites

PAGE = Path(__file__).parents[1] / "docs" / "calibration.md"
_HEAD = "| Command | Data | It says | Runs | Rate | Should be |\n|---|---|---|--:|--:|---|\n"


def _counts(suite: str, place: int) -> tuple[list[int], float]:
    simulation, start = suites()[suite][place], time.process_time()
    return simulation.counts(range(simulation.runs)), time.process_time() - start


def _row(simulation: Simulation, claim: Claim, said: int) -> str:
    goal = {"false": "≤ 5%", "covers": "≥ 93%", "power": f"≥ {claim.least:.0%}", "published": "no default"}[claim.kind]
    opening = (f"`{simulation.command}`", simulation.data) if claim is simulation.claims[0] else ("", "")
    rate = f"{said / simulation.runs:.1%}" + " **fails**" * (not claim.holds(said, simulation.runs))
    return f"| {' | '.join((*opening, claim.text, f'{simulation.runs:,}', rate, goal))} |\n"


def main(names: list[str]) -> int:
    if unknown := set(names) - set(suites()):
        sys.exit(f"there is no suite {min(unknown)}; the suites are {', '.join(suites())}")
    chosen = [each for each in numbered() if each[0] in names or not names]
    # Each process runs one simulation at a time, so threads of its libraries would only compete.
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS"), "1"))
    table, seconds = "", dict.fromkeys((suite for suite, _, _ in chosen), 0.0)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        tasks = [pool.submit(_counts, suite, place) for suite, place, _ in chosen]
        for (suite, _, simulation), task in zip(chosen, tasks, strict=True):
            counts, spent = task.result()
            rows = "".join(_row(simulation, *each) for each in zip(simulation.claims, counts, strict=True))
            print(rows, end="", flush=True)
            table += rows
            seconds[suite] += spent
    print("CPU seconds:", ", ".join(f"{suite} {spent:.0f}" for suite, spent in seconds.items()))
    if not names:
        PAGE.write_text(PAGE.read_text("utf-8").partition(_HEAD)[0] + _HEAD + table, "utf-8")
    return int("**fails**" in table)


if __name__ == "__main__":
    # The workers find `_counts` by the name of its module, which "__main__" is not.
    from calibration.__main__ import main

    sys.exit(main(sys.argv[1:]))
