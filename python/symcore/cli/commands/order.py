from typing import Annotated

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output, Report, refuse_groups
from symcore.cli.reading import Files, Reading, read_corpus


def order(
    files: Files,
    options: Annotated[Keywords, OptionsOf("order")],
    reading: Reading,
    output: Output,
    report: Report = None,
) -> None:
    """Measure the order in a corpus against its shuffled twins."""
    if report:
        refuse_groups(options, "--report is about one corpus")
    with output.working(files, report):
        result = symcore.order(read_corpus(files, **reading), **options)
    output.deliver(result)
    if report:
        with output.working():
            symcore.write_report(report, result, threads=options.get("threads"))
