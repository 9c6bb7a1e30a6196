from typing import Annotated

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output, Report
from symcore.cli.reading import Files, Reading, read_corpus
from symcore.errors import InputError


def order(
    files: Files,
    options: Annotated[Keywords, OptionsOf("order")],
    reading: Reading,
    output: Output,
    report: Report = None,
) -> None:
    """Measure the order in a corpus against its shuffled twins."""
    if report and "by" in options:
        raise InputError("--report is about one corpus, so it does not go with --by; choose a group with --where")
    with output.working(files, report):
        result = symcore.order(read_corpus(files, **reading), **options)
    output.deliver(result)
    if report:
        with output.working():
            symcore.write_report(report, result, threads=options.get("threads"))
