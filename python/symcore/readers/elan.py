"""ELAN annotation files: the annotations of one tier, or of each tier of one type, in order."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

import polars as pl

from symcore.columns import as_text, comparable, find_name, listed
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.readers.editing import described
from symcore.readers.events import check_one_actor, event_corpus
from symcore.readers.options import Options
from symcore.readers.positions import Times
from symcore.readers.source import Source
from symcore.readers.xml_tree import root_of

# The last known time in milliseconds, and how many boundaries without a time lie between it and here.
Moment: TypeAlias = tuple[int, int]

_FACTS = {
    "tier": "TIER_ID",
    "tier_type": "LINGUISTIC_TYPE_REF",
    "participant": "PARTICIPANT",
    "annotator": "ANNOTATOR",
    "language": "LANG_REF",
}
# Of the tiers that are read, under one topmost tier. Each repeats the work on the tiers above it.
_MOST_RELATIVES = 100


class Annotation(NamedTuple):
    """One without an id stands for what the tier leaves out, such as the words of an utterance that has none yet.

    Attributes:
        top: The number of the annotation that it belongs to on the topmost tier.
        is_timed: Whether `start` and `end` are its own. Otherwise they only place it.
    """

    id: str | None
    label: str
    start: Moment
    end: Moment
    top: int
    is_timed: bool


def read(source: Source, options: Options) -> Corpus:
    root = root_of(source, options)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise InputError("is XML, but not an ELAN file; save it from ELAN as .eaf")
    document = Document(root)
    tiers = _chosen(root.findall("TIER"), options.tier)
    check_one_actor(len(tiers), "tiers", options)
    if max(Counter(document.lineage(tier)[0] for tier in tiers).values()) > _MOST_RELATIVES:
        raise InputError(f"has over {_MOST_RELATIVES} tiers of that type under one tier; give {option('tier')} a name")
    found = [(tier, annotation) for tier in tiers for annotation in document.annotations(tier)]
    columns = {name: [tier.get(key) or None for tier, _ in found] for name, key in _FACTS.items()}
    table = pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).with_columns(
        label=as_text(pl.Series([each.label for _, each in found], dtype=pl.String)),
        annotation=pl.Series([each.top for _, each in found], dtype=pl.Int64),
    )
    # A tier may hold codes such as G1, which `words` would mangle, or whole utterances.
    has_phrases = 2 * table["label"].str.contains(r"\s").sum() > table["label"].count()
    is_transcript = has_phrases and (options.signs != "tokens" or options.separator is not None)
    is_divided = options.texts != "file" and (is_transcript or any(map(document.divides, tiers)))
    starts = pl.Series([each.start[0] / 1000 for _, each in found], dtype=pl.Float64)
    ends = pl.Series([each.end[0] / 1000 for _, each in found], dtype=pl.Float64)
    is_timed = all(each.is_timed or not each.label for _, each in found)
    times = Times(starts, ends, ends - starts if is_timed else None)
    text_columns = ["tier", "annotation"] if is_divided else ["tier"]
    corpus = event_corpus(
        table.select("label", *_FACTS, *text_columns[1:]), "label", text_columns, times, options, is_prose=is_transcript
    )
    return described(corpus, f"{'tiers' if len(tiers) > 1 else 'tier'} {listed(_names(tiers))} in order", corpus.origin)


def _names(tiers: list[Element]) -> list[str]:
    return [tier.get("TIER_ID", "") for tier in tiers]


def _chosen(tiers: list[Element], wanted: str | None) -> list[Element]:
    """The tier of this name or number, or the tiers of this type; by default the only one with labels."""
    names = _names(tiers)
    if not tiers:
        raise InputError("has no tiers")
    if wanted is None:
        labelled = [tier for tier in tiers if any(text.strip() for text in tier.itertext())]
        if len(labelled) > 1:
            raise InputError(f"say with {option('tier')} which to read: {listed(_names(labelled))}")
        return labelled or tiers[:1]
    of_type = [tier for tier in tiers if comparable(tier.get("LINGUISTIC_TYPE_REF", "")) == comparable(wanted)]
    if comparable(wanted) not in map(comparable, names):
        if wanted in map(str, range(1, len(tiers) + 1)):
            return [tiers[int(wanted) - 1]]
        if of_type:
            return of_type
    return [tiers[names.index(find_name(names, wanted, "tier"))]]


class Document:
    """The tiers of a file, and the time slots that their annotations refer to."""

    def __init__(self, root: Element) -> None:
        self.tiers = {tier.get("TIER_ID"): tier for tier in root.iterfind("TIER")}
        if len(self.tiers) < len(root.findall("TIER")):
            raise _damaged("two tiers have one name")
        self.constraints = {
            kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS") for kind in root.iterfind("LINGUISTIC_TYPE")
        }
        self.times: dict[str | None, int] = {}
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]"):
            if not (value := slot.attrib["TIME_VALUE"].strip()).isdecimal() or len(value) > 15:
                raise _damaged(f"{value[:20]!r} is not a time in milliseconds")
            self.times[slot.get("TIME_SLOT_ID")] = int(value)

    def divides(self, tier: Element) -> bool:
        """Whether the tier's annotations are parts of those of another tier."""
        return any(self._constraint(each) != "Symbolic_Association" for each in self.lineage(tier)[1:])

    def annotations(self, tier: Element) -> list[Annotation]:
        top, *dependents = lineage = self.lineage(tier)
        moments = self._moments(lineage)
        found = [each._replace(top=number) for number, each in enumerate(self._aligned(top, moments), 1)]
        if top.find("ANNOTATION/REF_ANNOTATION") is not None:
            raise _damaged(f"tier {top.get('TIER_ID')!r} refers to a parent that it does not have")
        for dependent in dependents:
            if _is_symbolic(dependent):
                children = _referring(dependent, found)
            else:
                children = _within(self._aligned(dependent, moments), found)
            # Only an included tier may leave out a parent without leaving out signs.
            is_partial = self._constraint(dependent) == "Included_In"
            found = [
                child
                for parent, own in zip(found, children, strict=True)
                for child in own or [parent._replace(id=None, label="")] * (parent.id is None or not is_partial)
            ]
        return found

    def _constraint(self, tier: Element) -> str | None:
        return self.constraints.get(tier.get("LINGUISTIC_TYPE_REF"))

    def lineage(self, tier: Element) -> list[Element]:
        """The tiers from the topmost down to this one."""
        lineage = [tier]
        while tier.get("PARENT_REF") and (self._constraint(tier) or _is_symbolic(tier)):
            if tier.get("PARENT_REF") not in self.tiers or len(lineage) > _MOST_RELATIVES:
                raise _damaged(f"the parents of tier {tier.get('TIER_ID')!r} are missing or form a circle")
            lineage.append(tier := self.tiers[tier.get("PARENT_REF")])
        return lineage[::-1]

    def _moments(self, lineage: list[Element]) -> dict[str | None, Moment]:
        """Where each slot of these tiers lies. One without a time follows the start of the annotation that it ends."""
        spans = [_slots(each) for tier in lineage for each in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")]
        earlier = {end: start for start, end in spans}
        moments = {slot: (self.times[slot], 0) for span in spans for slot in span if slot in self.times}
        for slot in (slot for span in spans for slot in span):
            trail = []
            while slot not in moments:
                if slot not in earlier:
                    raise _damaged(f"time slot {slot!r} cannot be placed in time")
                trail.append(slot)
                slot = earlier.pop(slot)
            time, steps = moments[slot]
            moments.update({later: (time, steps + step) for step, later in enumerate(reversed(trail), 1)})
        return moments

    def _aligned(self, tier: Element, moments: dict[str | None, Moment]) -> list[Annotation]:
        found = []
        for each in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION"):
            start, end = (moments[slot] for slot in _slots(each))
            if end[0] < start[0]:
                raise _damaged(f"annotation {each.get('ANNOTATION_ID')!r} ends before it starts")
            found.append(
                Annotation(each.get("ANNOTATION_ID", ""), _label(each), start, end, 0, not (start[1] or end[1]))
            )
        return sorted(found, key=lambda annotation: annotation.start)


def _within(children: list[Annotation], parents: list[Annotation]) -> list[list[Annotation]]:
    """For each parent, the children that start during it."""
    starts = [parent.start for parent in parents]
    families: list[list[Annotation]] = [[] for _ in parents]
    for child in children:
        if (index := bisect_right(starts, child.start) - 1) < 0 or child.start[0] > parents[index].end[0]:
            raise _damaged(f"annotation {child.id!r} lies outside its parent tier's annotations")
        families[index].append(child._replace(top=parents[index].top))
    return families


def _referring(tier: Element, parents: list[Annotation]) -> list[list[Annotation]]:
    """For each parent, the children that name it. They have its times, which are their own only for an only child."""
    children: dict[str | None, list[Element]] = defaultdict(list)
    for each in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
        children[each.get("ANNOTATION_REF", "")].append(each)
    families = []
    for parent in parents:
        own = children.pop(parent.id, [])
        shared = parent._replace(is_timed=parent.is_timed and len(own) == 1)
        families.append(
            [shared._replace(id=each.get("ANNOTATION_ID", ""), label=_label(each)) for each in _chained(own)]
        )
    if children:
        raise _damaged(
            f"tier {tier.get('TIER_ID')!r} refers to annotation {next(iter(children))!r}, which its parent lacks"
        )
    return families


def _chained(siblings: list[Element]) -> Iterator[Element]:
    """Each names the one before it, and the file may list them in any order."""
    following = {each.get("PREVIOUS_ANNOTATION") or None: each for each in siblings}
    previous = None
    for sibling in siblings:
        if previous not in following:
            raise _damaged(f"the parts of annotation {sibling.get('ANNOTATION_REF')!r} have no single order")
        yield (found := following.pop(previous))
        previous = found.get("ANNOTATION_ID")


def _is_symbolic(tier: Element) -> bool:
    return tier.find("ANNOTATION/REF_ANNOTATION") is not None


def _slots(annotation: Element) -> tuple[str | None, str | None]:
    return annotation.get("TIME_SLOT_REF1"), annotation.get("TIME_SLOT_REF2")


def _label(annotation: Element) -> str:
    return " ".join(annotation.findtext("ANNOTATION_VALUE", "").split())


def _damaged(cause: str) -> InputError:
    return InputError(f"is a damaged ELAN file: {cause}; open it in ELAN and save it again")
