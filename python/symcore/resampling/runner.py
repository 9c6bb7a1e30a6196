"""Drawing twins on this machine's threads, or through an executor.

A twin depends only on the seed and its number, so the result is the same however the numbers are shared out.
"""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import groupby
from typing import TYPE_CHECKING, Any

from symcore import checks, progress
from symcore.build import build
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.resampling.job import Job, Values
from symcore.resampling.settings import Settings

if TYPE_CHECKING:
    from symcore.resampling.cluster import Cluster

_RANGES_PER_WORKER = 8
_SPELL_SECONDS = 0.5


def run(job: Job, settings: Settings) -> Values:
    [values] = run_all([job], settings)
    return values


def run_all(jobs: Sequence[Job], settings: Settings) -> Iterator[Values]:
    """The values of the twins of each job in turn, drawn where `settings` say."""
    if settings.executor is None or not any(job.permutations for job in jobs):
        return _draw_here(jobs, settings.threads)
    # Executors do not say how many workers they have, but the standard ones and Dask's keep it in these attributes.
    if client := getattr(settings.executor, "_client", None):
        return _draw_on_dask(settings.executor, client, jobs, settings.threads)
    workers = getattr(settings.executor, "_max_workers", None) or checks.threads(None)
    return _draw_through(settings.executor, workers, jobs, settings.threads)


def _draw_here(jobs: Sequence[Job], threads: int) -> Iterator[Values]:
    done, total = 0, max(sum(map(_cost, jobs)), 1)
    for job in jobs:
        with progress.stage(done, _cost(job), total):
            twins = job.draw(0, job.permutations, threads)
        done += _cost(job)
        yield twins


def _draw_on_dask(executor: Executor, client: Any, jobs: Sequence[Job], threads: int) -> Iterator[Values]:
    from symcore.resampling.cluster import Cluster

    cluster = Cluster(client)
    with cluster.watched():
        yield from _draw_through(executor, max(cluster.check_workers(), 1), jobs, threads, cluster)


def _draw_through(
    executor: Executor, workers: int, jobs: Sequence[Job], threads: int, cluster: "Cluster | None" = None
) -> Iterator[Values]:
    done, total = 0.0, sum(map(_cost, jobs))
    # Neighbouring jobs on one corpus share their tasks, so that it is sent once.
    groups = [list(group) for _, group in groupby(jobs, lambda job: job.corpus)]
    tasks: list[list[Future[list[Values]]]] = []
    pending: dict[Future[list[Values]], float] = {}
    try:
        for group in groups:
            corpus = group[0].corpus
            if not any(job.functions for job in group):
                corpus = Corpus(corpus.core, range(corpus.types))
            ranges = max(math.ceil(_RANGES_PER_WORKER * workers * sum(map(_cost, group)) / total), 1)
            if cluster:
                # A task's result moves to each worker once, and is made again if its workers die.
                corpus = cluster.client.submit(_same, corpus, pure=False)
            else:
                # Here the corpus travels with every task, so there is at most one task for each worker.
                ranges = min(ranges, workers)
            settings = [{**vars(job), "corpus": None} for job in group]
            shared = ranges, threads, build()
            tasks.append([executor.submit(_draw, corpus, settings, number, *shared) for number in range(ranges)])
            pending |= dict.fromkeys(tasks[-1], sum(map(_cost, group)) / ranges)
        while tasks:
            # Tasks finish in any order, and each counts as it does.
            while any(task in pending for task in tasks[0]):
                for task in wait(pending, _SPELL_SECONDS, FIRST_COMPLETED).done:
                    task.result()
                    done += pending.pop(task)
                    progress.report(done / total)
                if cluster:
                    cluster.check_if_due()
            for parts in zip(*(task.result() for task in tasks.pop(0)), strict=True):
                yield Values.joined(parts)
    finally:
        for task in pending:
            task.cancel()


def _cost(job: Job) -> int:
    return job.corpus.tokens * job.permutations


def _same(corpus: Corpus) -> Corpus:
    return corpus


def _draw(
    corpus: Corpus, settings: list[dict[str, Any]], number: int, ranges: int, threads: int, version: str
) -> list[Values]:
    """Each job's twins are cut into `ranges` equal shares. This draws the share with the given `number`."""
    if version != build():
        raise InputError(f"a worker runs symcore {build()}, not {version}: install the same everywhere")
    jobs = [Job(**{**fields, "corpus": corpus}) for fields in settings]
    return [
        job.draw(job.permutations * number // ranges, job.permutations * (number + 1) // ranges, threads)
        for job in jobs
    ]
