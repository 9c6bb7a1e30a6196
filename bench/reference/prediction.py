"""Kneser-Ney and the context tree, straight from their definitions."""

import math
from collections import Counter
from itertools import product

START, END = "^", "$"


def grams_of(texts, order, skipped=()):
    """The n-gram that ends at each sign, other than at the `skipped` pairs of a text and a place in it."""
    return [
        tuple(text[max(place - order, 0) : place + 1])
        for number, text in enumerate(texts)
        for place in range(len(text))
        if text[place] != START and (number, place) not in skipped
    ]


def probability(grams, outcomes, gram):
    """Of the last sign of `gram` given the others, after seeing `grams`."""
    found = 1 / outcomes
    for size in range(1, len(gram) + 1):
        if size == len(gram):
            seen = [each[-size:] for each in grams if len(each) >= size]
        else:
            seen = [each[1:] for each in {each[-size - 1 :] for each in grams if len(each) > size}]
        counts = Counter(each[-1] for each in seen if each[:-1] == gram[-size:-1])
        if counts:
            found = (max(counts[gram[-1]] - 0.75, 0) + 0.75 * len(counts) * found) / counts.total()
    return found


def trees(signs, depth, context=()):
    """Every tree's prior and leaves. A context is latest sign first."""
    stop = 1 - 2 ** (1 - len(signs))
    if depth == 0 or START in context:
        yield 1, [context]
        return
    yield stop, [context]
    for parts in product(*(list(trees(signs, depth - 1, (*context, sign))) for sign in [*signs, START])):
        yield (1 - stop) * math.prod(part[0] for part in parts), [leaf for part in parts for leaf in part[1]]


def likelihood(grams, types, leaves):
    """Each sign is predicted in turn from the counts so far, plus a half."""
    found, counts = 1, Counter()
    for gram in grams:
        [leaf] = [leaf for leaf in leaves if gram[-2::-1][: len(leaf)] == leaf]
        found *= (counts[leaf, gram[-1]] + 0.5) / (counts[leaf] + types / 2)
        counts.update([leaf, (leaf, gram[-1])])
    return found
