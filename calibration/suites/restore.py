"""Whether the probabilities of `restore` hold for signs that were really lost."""

from functools import partial

import numpy as np
from numpy.random import default_rng

import symcore
from calibration import chains
from calibration import sequences as data
from calibration.harness import Claim, Simulation

_BETTER = "That is better than"


def _helps(make: chains.Maker, seed: int) -> tuple[bool, ...]:
    return (_BETTER in symcore.restore(data.made(make, seed), rng=seed).finding,)


def _holds(make: chains.Maker, share: float, seed: int) -> tuple[bool, ...]:
    rng = default_rng(seed)
    texts = make(rng)
    damaged = data.damaged(rng, texts, share)
    truth = np.concatenate(texts)[np.concatenate(damaged) != np.concatenate(texts)]
    result = symcore.restore(data.corpus_of(damaged), rng=seed)
    stated, right = result.gaps["probability"].to_numpy(), result.gaps["sign"].to_numpy().astype(int) == truth

    def too_sure(chosen: np.typing.NDArray[np.bool_]) -> bool:
        spread = np.sqrt((stated * (1 - stated))[chosen].sum())
        return bool((stated - right)[chosen].sum() > 2 * spread)

    return _BETTER in result.finding, too_sure(stated > 0), too_sure(stated > 0.5)


_HOLDS = (
    Claim("Context beats the commonest sign", "power"),
    Claim("Fewer first choices are right than stated, by 2 SE", "false"),
    Claim("The same for those stated above 50%", "false"),
)
# Where sites differ, context does help: it tells which site a text is from.
_UNRELATED = {name: make for name, make in data.ORDERLESS.items() if "ites" not in name}
_DAMAGED: list[tuple[str, chains.Maker, float]] = [
    ("Order 1 in 200 texts of 5 to 7 signs", partial(chains.short, texts=200), 0.05),
    ("Order 1 in 200 texts of 5 to 7 signs, with copies", lambda rng: data.copied(rng, chains.short(rng, 1, 200)), 0.2),
    ("Order 2 in one text of 2,000 signs", partial(data.chain, order=2, texts=1, length=2000, strength=0.5), 0.05),
]
SIMULATIONS = [
    *(
        Simulation(
            "restore", name, partial(_helps, make), (Claim("Context beats the commonest sign", "false"),), quick=4
        )
        for name, make in _UNRELATED.items()
    ),
    *(
        Simulation("restore", f"{name}; {share:.0%} lost", partial(_holds, make, share), _HOLDS, quick=4)
        for name, make, share in _DAMAGED
    ),
]
