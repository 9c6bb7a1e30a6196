"""The report: one HTML page that needs nothing else."""

import os
from collections.abc import Callable
from functools import partial
from itertools import count
from xml.etree import ElementTree

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from symcore import progress
from symcore.files import write_whole
from symcore.panels.method import PanelResult
from symcore.panels.page_content import PageContent, page_content
from symcore.report import palette, panel_plots, plots
from symcore.report.markup import templates
from symcore.report.view import document
from symcore.report.views import curve, dice, order, pairs, panel
from symcore.sequence.order.method import OrderResult

# Narrow enough that the labels can still be read on a phone.
_INCHES_WIDE = 4.6
_PAIRS_DRAWN = 10
_PANEL_CHARTS = 7
_SVG, _XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}"


def write_report(
    path: str | os.PathLike[str], result: PanelResult | OrderResult, *, threads: int | None = None
) -> None:
    """Write the whole "is it writing?" argument around a result of `panel` or `order`, as one HTML page.

    What the result lacks is measured now, with its seed and conventions: Rao's curves, the dice, the pairs of the
    user's corpora, and for a result of `order` the panel.
    """
    # Measuring the panel takes far longer than drawing.
    measuring = 1 if isinstance(result, PanelResult) else 9
    with progress.stage(0, measuring, measuring + 1):
        content = page_content(result, threads)
    with progress.stage(measuring, 1, measuring + 1):
        write_whole(path, _page(content).encode())


def _page(found: PageContent) -> str:
    numbers = count(1)

    def chart(draw: Callable[[Axes], None], inches_high: float, legend_columns: int = 0) -> Markup:
        with plots.styled():
            figure = Figure((_INCHES_WIDE, inches_high))
            draw(axes := figure.subplots())
            if legend_columns and axes.get_legend_handles_labels()[0]:
                figure.legend(loc="outside lower center", ncols=legend_columns, columnspacing=1, handletextpad=0.4)
        svg, number = plots.render(figure, "svg"), next(numbers)
        progress.report(number / (_PANEL_CHARTS + 2 * len(found.own)))
        return _inline(svg, f"chart{number}-")

    def draw_plane(axes: Axes) -> None:
        dice.draw_rolls(found.dice, axes, ["sum"], colour=palette.SHUFFLED)
        panel_plots.draw_rule(found.panel, axes)
        dice.draw_thresholds(axes)

    own = [
        {
            "name": result.name,
            "tokens": result.tokens,
            "histogram": chart(partial(order.draw_histogram, result, colour=panel_plots.OWN), 3.2),
            "top_pairs": chart(partial(pairs.draw_pairs, tested, most=_PAIRS_DRAWN), 4.6, 3),
            "order": document(result),
            "pairs": document(tested),
        }
        for result, tested in found.own
    ]
    more_own = 0.2 * len(own)
    charts = {
        "twins": chart(partial(panel_plots.draw_twins, found.panel), 1.2 + 0.14 * len(found.panel.systems), 5),
        "fit": chart(partial(panel_plots.draw_fit, found.panel), 4.2, 3),
        "curves": chart(partial(curve.draw_curves, found.curve), 4.2 + more_own, 2),
        "shuffled_curves": chart(partial(curve.draw_curves, found.curve, twins=True), 4.2 + more_own, 2),
        "plane": chart(draw_plane, 4.2, 3),
        "sweep": chart(partial(dice.draw_sweep, found.dice), 4.2, 3),
        "auc": chart(partial(panel_plots.draw_auc, found.panel), 4.4, 2),
    }
    return templates.get_template("page.html").render(
        panel=found.panel,
        curve=found.curve,
        findings=found.findings,
        own=own,
        charts=charts,
        tables=panel.tables(found.panel),
        credits=sorted({(system.credit, system.terms) for system in found.systems if system.credit}),
    )


def _inline(svg: bytes, prefix: str) -> Markup:
    """An SVG file as an element that scales, and whose ids no other chart of the page has."""
    root = ElementTree.fromstring(svg)
    root[:] = [child for child in root if child.tag != f"{_SVG}metadata"]
    for element in root.iter():
        element.tag = element.tag.removeprefix(_SVG)
        if f"{_XLINK}href" in element.attrib:
            element.set("href", element.attrib.pop(f"{_XLINK}href"))
        for name, before in (("id", ""), ("href", "#"), ("clip-path", "url(#")):
            if name in element.attrib:
                element.set(name, before + prefix + element.attrib[name].removeprefix(before))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img"}
    return Markup(ElementTree.tostring(root, "unicode"))
