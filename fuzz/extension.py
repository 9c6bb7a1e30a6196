"""Random calls of the extension's entry points. A panic, a crash or a hang is a failure; a refusal is not.

    python -m fuzz.extension --seconds 600 [--seed 1]

Run it from the root of the checkout. A case depends only on the seed and its number, and `--case N` repeats one.
The valid calls that the cases start from are those of `tests/test_extension.py`.
"""

import argparse
import multiprocessing
import sys
import time
from contextlib import suppress
from itertools import count

import numpy as np

from symcore import _core
from symcore._core import twins
from symcore.resampling.nulls import NULLS
from tests.test_extension import CALLS, CLASSES, NULL, REFUSALS, REQUESTS, named, spoiled

HANG_SECONDS = 20
# Numbers of signs and of types around the limits at which the kernels change.
SIZES = 1, 2, 3, 7, 15, 16, 17, 33, 64, 65, 255, 256, 257, 1000, 5000
LONG = 70_000
ESTIMATORS = "plug-in", "miller-madow", "chao-shen", "nsb", "kneser-ney"


def pick(rng, values):
    return values[rng.integers(len(values))]


def random_corpus(rng):
    """Its signs may be even, skewed, in runs, sorted or periodic, and its texts may have gaps and markers."""
    size, types = (LONG if rng.random() < 0.01 else pick(rng, SIZES)), pick(rng, (*SIZES, LONG))
    signs = pick(rng, [rng.integers(types, size=size), rng.zipf(1.5, size) % types, np.arange(size) % types])
    signs = pick(rng, [signs, signs, np.sort(signs), np.repeat(signs, pick(rng, (2, 9)))[:size]])
    cuts = pick(rng, [rng.integers(size + 1, size=pick(rng, (0, 1, 5, size))), np.arange(0, size, pick(rng, SIZES))])
    lengths = np.diff([0, *np.sort(cuts), size])
    corpus = _core.number(signs.astype(np.uint32), types, lengths.astype(np.uint32))[0]
    if rng.random() < 0.4:
        corpus = corpus.with_gaps(*rng.random((2, len(corpus.offsets) - 1)) < pick(rng, (0.1, 0.5, 1)))
    return corpus.with_markers() if rng.random() < 0.3 else corpus


def random_null(rng, corpus):
    strata = rng.integers(pick(rng, (1, 2, 50, 2**32)), size=pick(rng, (0, len(corpus.offsets) - 1)), dtype=np.uint32)
    return pick(rng, list(NULLS)), pick(rng, SIZES), strata, *(varied(rng, value) for value in NULL[3:])


def random_request(rng, corpus):
    name, settings = pick(rng, REQUESTS)
    types = len(corpus.counts)
    firsts, seconds = np.unique(rng.integers(types, size=(2, pick(rng, SIZES[:9]))), axis=1)
    fitting = {
        "values": rng.integers(pick(rng, (1, 2, 4, 300)), size=types),
        "kept": np.unique(rng.integers(1, types + 1, size=3)),
        "firsts": firsts,
        "seconds": seconds,
        "means": rng.random(len(firsts)),
        "scales": rng.random(len(firsts)),
    }

    def setting(key, value):
        if key in fitting and len(value):
            value = fitting[key].astype(float)
        elif rng.random() < 0.5:
            if key == "estimator":
                value = pick(rng, ESTIMATORS)
            elif not isinstance(value, str):
                value = np.sort(rng.choice(pick(rng, (SIZES, range(7))), len(value), replace=False)).astype(float)
        return key, pick(rng, spoiled(value)) if rng.random() < 0.03 else value

    return name, [setting(*each) for each in settings]


def varied(rng, value):
    """A value of the same type: like this one, or sometimes one that is likely to be wrong."""
    if rng.random() < 0.2:
        return pick(rng, spoiled(value))
    match value:
        case bool():
            return bool(rng.integers(2))
        case int():
            return pick(rng, (*range(8), 16, 33, 64))
        case float():
            return float(value * pick(rng, (-1, 1e-9, 0.5, 2, 1e9)))
        case str():
            return "".join(rng.choice(list(value + " \n\r|\u0301ß\U00013000"), rng.integers(12)))
        case bytes():
            return rng.bytes(rng.integers(12))
        case _core.Corpus():
            return random_corpus(rng)
        case np.ndarray():
            other = tuple(pick(rng, (side, side, *SIZES[:10])) for side in value.shape)
            shape = pick(rng, (value.shape, other, other[:1] * value.ndim))
            return rng.choice(value.ravel(), shape) if value.size else value
    return type(value)(some_varied(rng, value))


def some_varied(rng, values):
    return [varied(rng, value) if rng.random() * len(values) < 1 else value for value in values]


def twins_case(rng):
    corpus = random_corpus(rng)
    null, first = random_null(rng, corpus), pick(rng, (0, 0, 999, 2**40))
    draws, threads = (int(rng.integers(2**63)), first, first + pick(rng, (0, 1, 3))), pick(rng, (1, 1, 3))
    requests = [random_request(rng, corpus) for _ in range(pick(rng, (1, 1, 3)))]
    arguments = {
        twins.observe: (corpus, requests),
        twins.measure: (corpus, requests, null, draws, bool(rng.integers(2)), threads),
        twins.signs: (corpus, null, draws, threads),
        twins.corpora: (corpus, tuple(range(len(corpus.counts))), null, draws, threads),
    }
    entry = pick(rng, [*arguments, *[twins.measure] * 6])
    return entry, arguments[entry]


def run_case(seed, number, *, say=False):
    """Make one call, and those of its object's methods. Tells whether all were accepted."""
    rng = np.random.default_rng([seed, number])

    def call(entry, arguments):
        if say:
            print(named(entry), arguments, flush=True)
        return entry(*arguments)

    if number % 2:
        entry, arguments = twins_case(rng)
    else:
        entry = pick(rng, [entry for entry in CALLS if entry is not twins.use_instruction_set])
        arguments = some_varied(rng, CALLS[entry])
    twins.use_instruction_set(pick(rng, twins.instruction_sets()))
    try:
        with suppress(*REFUSALS):
            made = call(entry, arguments)
            for name, method_arguments in CLASSES[entry][1].items() if entry in CLASSES else ():
                call(getattr(made, name), some_varied(rng, method_arguments))
            return True
        return False
    finally:
        twins.use_instruction_set(twins.instruction_sets()[0])


def _run_cases(seed, seconds, current, accepted):
    deadline = time.process_time() + seconds
    for number in count():
        current.value = number
        accepted.value += run_case(seed, number)
        if time.process_time() > deadline:
            return


def fuzz(seed, seconds):
    """Run cases in a child, which may crash, for `seconds` of processor time. Gives the first failure, if any."""
    context = multiprocessing.get_context("spawn")
    current, accepted = context.RawValue("q"), context.RawValue("q")
    child = context.Process(target=_run_cases, args=(seed, seconds, current, accepted), daemon=True)
    child.start()
    while child.exitcode is None:
        before = current.value
        child.join(HANG_SECONDS)
        if child.exitcode is None and current.value == before:
            child.kill()
            return f"--seed {seed} --case {before} hangs"
    print(f"{current.value + 1:,} cases, of which {accepted.value:,} were accepted")
    return f"--seed {seed} --case {current.value} fails with status {child.exitcode}" if child.exitcode else None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60, help="Processor time to spend.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", type=int, help="Print and repeat this case alone.")
    options = parser.parse_args()
    if options.case is None:
        sys.exit(fuzz(options.seed, options.seconds))
    run_case(options.seed, options.case, say=True)


if __name__ == "__main__":
    main()
