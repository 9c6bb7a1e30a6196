"""Rieger's semantic space: words placed by the texts that they share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core, checks, progress
from symcore.columns import listed
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.grouping.linkage import Tree
from symcore.grouping.semantic.baselines import MIN_TEXTS, MIN_WORDS, TOP, Overlap, overlap, relative_nearest
from symcore.grouping.semantic.environment import Environment, Linkage
from symcore.grouping.semantic.space import Matrix, Residuals, Spaces, nearest
from symcore.grouping.semantic.vocabulary import Vocabulary
from symcore.result import PYTHON_ONLY, Result

Lengths: TypeAlias = Literal["vocabulary", "texts"]

# A mean over many words hardly varies between replicates, and each costs a whole space; so large spaces get few.
_MOST_PERMUTATIONS, _WORDS_CUBED, _TOKENS = 20, 4 * 10**9, 20_000_000
# Each replicate draws for a twin, for halves, and for the twin that is halved.
_STREAMS = 3
# A mean distance below this is rounding error.
_ONE_POINT = 1e-6


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Semantic(Result):
    """A semantic space and, if a word was named, its environment.

    Attributes:
        texts: The texts that hold a word of the vocabulary.
        around: The word whose environment is given. It is in cluster 1.
        neighbours: Its nearest words: `word`, `distance` (δ2), `cluster`, `count` and `texts`.
        trees: SciPy's linkage matrix for each linkage. Leaf 0 is `around`, and the neighbours follow in order.
        mean_distance: The mean δ2 between different words.
        density: The mean δ2 to the nearest word, over `mean_distance`. Lower is more clumped.
        shuffled_density: Its mean when the tokens are shuffled among the texts, with `shuffled_density_range`.
        stability: The share of a word's ten nearest on which two random halves of the texts agree. Beside it are
            `shuffled_stability`, and `chance_stability` for lists drawn at random.
        words: The vocabulary, commonest first: `word`, `count`, `texts`, its `nearest` and the `distance` to that.
        correlations: α, in the order of `words`. Likewise `first_distances` (δ1) and `distances` (δ2).
        shuffled_nearest: In all the twins, each word's δ2 to its nearest, over the mean δ2.
    """

    method: ClassVar[str] = "semantic"

    name: str
    texts: int
    around: str | None = None
    neighbours: pl.DataFrame | None = None
    trees: Mapping[str, Tree] | None = None
    mean_distance: float
    density: float
    shuffled_density: float | None
    shuffled_density_range: tuple[float, float] | None
    stability: float | None
    shuffled_stability: float | None
    chance_stability: float | None
    words: pl.DataFrame
    correlations: Matrix = field(metadata=PYTHON_ONLY)
    first_distances: Matrix = field(metadata=PYTHON_ONLY)
    distances: Matrix = field(metadata=PYTHON_ONLY)
    shuffled_nearest: NDArray[np.float64] = field(metadata=PYTHON_ONLY)
    _vocabulary: Vocabulary = field(metadata=PYTHON_ONLY)

    def environment(
        self,
        around: str,
        *,
        neighbours: int | None = None,
        radius: float | None = None,
        linkage: Linkage = "centroid",
        clusters: int | None = None,
    ) -> Self:
        """The same space around another word, without computing it again. The options are those of `semantic`."""
        centre = self._vocabulary.place(around, self.words["word"].to_list())
        found, trees, stated = Environment(neighbours, radius, linkage, clusters).around(
            centre, self.words, self.distances
        )
        word = self.words["word"][centre]
        return replace(self, around=word, neighbours=found, trees=trees, conventions={**self.conventions, **stated})


def semantic(
    corpus: Corpus,
    *,
    around: str | None = None,
    neighbours: int | None = None,
    radius: float | None = None,
    linkage: Linkage = "centroid",
    clusters: int | None = None,
    vocabulary: int | Iterable[str] = 2000,
    min_texts: int = 3,
    lengths: Lengths = "vocabulary",
    permutations: int | None = None,
    splits: int | None = None,
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> Semantic:
    """Place words by how their counts rise and fall together from text to text.

    Args:
        corpus: Three texts or more.
        around: The word whose environment to list and cluster.
        neighbours: How many words the environment holds: by default 20, or all within `radius`.
        radius: The greatest δ2 in the environment.
        linkage: The tree that is cut into `clusters` (by default 4). All four trees are in the result.
        clusters: How many clusters the environment makes.
        vocabulary: How many of the commonest words to keep, or the words themselves. The cost is cubic in it.
        min_texts: Keep only words that occur in this many texts.
        lengths: Whether a text's length counts only the `vocabulary`, or all of the `texts`.
        permutations: How many times to shuffle tokens among texts for the density; 0 for none. By default from 2 to
            20, fewer for a larger space.
        splits: How many times to halve the texts for the stability; 0 for none. By default from 1 to 10.
        rng: The seed.
        threads: By default, all cores. The numbers do not depend on it.
    """
    if not isinstance(corpus, Corpus):
        raise InputError("semantic takes a Corpus; make one with symcore.read, symcore.parse or Corpus.from_texts")
    Environment(neighbours, radius, linkage, clusters)
    if around is None and (neighbours, radius, clusters) != (None, None, None):
        raise InputError("--neighbours, --radius and --clusters shape the environment of a word; name it with --around")
    checks.choice("lengths", lengths, Lengths)
    seed, threads, min_texts = checks.seed(rng), checks.threads(threads), checks.whole("min_texts", min_texts)
    _check_texts(corpus.name, corpus.texts)
    chosen = Vocabulary.of(corpus, vocabulary, min_texts)
    texts = _core.semantic.Texts(corpus.core, chosen.chosen, lengths == "texts")
    _check_texts(corpus.name, len(texts))
    residuals = Residuals.of(texts, threads)
    signs = chosen.chosen[residuals.varies]
    words = [chosen.words[sign] for sign in signs.tolist()]
    if len(words) < MIN_WORDS:
        raise InputError(f"{corpus.name}: the words have the same shares of every text; give texts that differ")
    if around is not None:
        chosen.place(around, words)
    permutations, splits = _replicates(permutations, splits, len(words), corpus.tokens)

    twins = []
    overlaps: list[Overlap | None] = []
    shuffled_overlaps: list[Overlap | None] = []
    with Spaces.on(threads) as spaces:
        # In units of a single-precision space.
        total = 2 + permutations + 4 * splits
        correlations = spaces.correlations(residuals, residuals.varies, np.float64)
        first_distances = spaces.first_distances(residuals, residuals.varies, np.float64, correlations)
        distances = spaces.second_distances(first_distances)
        for replicate in range(permutations):
            with progress.stage(2 + replicate, 1, total):
                twins.append(relative_nearest(texts.shuffled(seed, _STREAMS * replicate), spaces, threads))
        for replicate in range(splits):
            with progress.stage(2 + permutations + 4 * replicate, 4, total):
                twin = texts.shuffled(seed, _STREAMS * replicate + 2)
                for found, whole in (overlaps, texts), (shuffled_overlaps, twin):
                    found.append(overlap(whole.halves(seed, _STREAMS * replicate + 1), spaces, threads))

    others, to_nearest, mean = nearest(distances)
    if mean < _ONE_POINT:
        raise InputError(f"{corpus.name}: all {len(words)} words rise and fall together; give a larger --vocabulary")
    shuffled = [twin for twin in twins if twin is not None]
    densities = [float(twin.mean()) for twin in shuffled]
    stability, chance = _means(overlaps)
    notes = list(chosen.notes)
    if constant := [chosen.words[sign] for sign in chosen.chosen[~residuals.varies]]:
        notes.append(f"Left out, having the same share of every text: {listed(constant)}.")
    if splits and stability is None:
        notes.append(f"Stability is undefined: each half needs {MIN_TEXTS} texts, and {TOP + 2} words in both.")
    columns = {"word": words, "count": chosen.counts[signs], "texts": chosen.texts[signs].astype(np.int64)}
    result = Semantic(
        name=corpus.name,
        texts=len(texts),
        mean_distance=mean,
        density=float(to_nearest.mean()) / mean,
        shuffled_density=fmean(densities) if densities else None,
        shuffled_density_range=(min(densities), max(densities)) if densities else None,
        stability=stability,
        shuffled_stability=_means(shuffled_overlaps)[0],
        chance_stability=chance,
        words=pl.DataFrame(columns).with_columns(nearest=pl.Series(words).gather(others), distance=to_nearest),
        correlations=correlations,
        first_distances=first_distances,
        distances=distances,
        shuffled_nearest=np.concatenate([[], *shuffled]),
        _vocabulary=chosen,
        conventions={
            "input": corpus.origin or None,
            "vocabulary": len(words),
            "min_texts": min_texts,
            "lengths": lengths,
            "permutations": permutations,
            "splits": splits,
        },
        seed=seed,
        notes=tuple(notes),
    )
    if around is None:
        return result
    return result.environment(around, neighbours=neighbours, radius=radius, linkage=linkage, clusters=clusters)


def _check_texts(name: str, texts: int) -> None:
    if texts < MIN_TEXTS:
        raise InputError(
            f"{name}: a space needs {MIN_TEXTS} texts with words of its vocabulary, not {texts}; "
            "give more files, or cut them with --texts paragraph or --texts line"
        )


def _replicates(permutations: int | None, splits: int | None, words: int, tokens: int) -> tuple[int, int]:
    affordable = min(max(min(_WORDS_CUBED // words**3, _TOKENS // tokens), 2), _MOST_PERMUTATIONS)
    permutations = checks.whole("permutations", affordable if permutations is None else permutations, 0, 10_000)
    return permutations, checks.whole(
        "splits", min(permutations, affordable // 2) if splits is None else splits, 0, 10_000
    )


def _means(overlaps: list[Overlap | None]) -> tuple[float, float] | tuple[None, None]:
    found = [each for each in overlaps if each]
    return (fmean(each.share for each in found), fmean(each.chance for each in found)) if found else (None, None)
