"""The HTML report, in a real browser."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import symcore

HOSTILE = ["<script>alert(1)</script>", "$x^$", "[red]", "<img/src=http://127.0.0.1:9/x>", "]]>&amp;", "{{7*7}}"]
NAME = "<b>$mine$ [red]"

# Pairs of labels in one chart whose boxes overlap, and labels that stick out of their chart.
CLASHES = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
  // A box is taller than its letters.
  const slack = box => Math.min(box.width, box.height) / 5;
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack(a)
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack(a);
  const out = a => slack(a)
    < Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom);
  return labels.flatMap(([name, box], i) => [
    ...(out(box) ? [name] : []),
    ...labels.slice(0, i).filter(([, other]) => meet(box, other)).map(([other]) => `${name} / ${other}`),
  ]);
})"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs Chromium or Chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    signs = np.cumsum(np.random.default_rng(0).integers(1, 3, (150, 6)), axis=1) % len(HOSTILE)
    (folder / f"{NAME}.txt").write_text("\n".join(" ".join(HOSTILE[sign] for sign in text) for text in signs))
    result = symcore.panel(symcore.read(folder / f"{NAME}.txt"), permutations=99, added=False, rng=5)
    symcore.write_report(folder / "report.html", result)
    return folder / "report.html", result


@pytest.mark.parametrize("width", [375, 1280])
def test_the_page_is_whole_quiet_and_keeps_text_as_text(browser, report, width):
    path, result = report
    page, events = browser.new_page(viewport={"width": width, "height": 800}), []
    for kind in ("request", "console", "pageerror", "dialog"):
        page.on(kind, lambda event, kind=kind: events.append((kind, getattr(event, "url", event))))
    page.goto(path.as_uri())
    assert events == [("request", page.url)]
    assert page.locator("script, img, b, a, iframe").count() == 0

    assert page.title() == f"Sign order in {NAME}"
    assert page.locator(".findings li").all_inner_texts()[:-1] == list(result.findings)
    tables, charts = (" ".join(page.locator(part).all_text_contents()) for part in ("td", "svg text"))
    assert all(sign in tables for sign in HOSTILE)
    assert all(text in charts for text in (NAME, "$x^$", "[red]"))
    assert f"symcore {symcore.__version__} and seed 5" in page.inner_text("body")

    assert page.locator("svg").count() == 9
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(element => element.id)")
    assert len(ids) == len(set(ids))
    assert page.evaluate(CLASHES) == []
    too_wide = "[...document.querySelectorAll('html, .table')].filter(e => e.scrollWidth > e.clientWidth + 1).length"
    assert page.evaluate(too_wide) == 0


def test_order_reports_its_own_options_beside_the_panel(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("a b a b a\nb a b b\n")
    options = ["--permutations", 5, "--null", "pairs", "--context", 2, "--unique", "--boundaries", "markers"]
    assert cli("order", tmp_path / "mine.txt", *options, "--report", tmp_path / "r.html").status == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "null pairs; boundaries markers; unique yes; collapse_runs no; context 2" in page
    assert "mine, as it was run (9 signs, null pairs, context 2, estimator plug-in)" in page


def test_only_order_and_panel_have_a_report(tmp_path):
    with pytest.raises(symcore.InputError, match="panel or order"):
        symcore.write_report(tmp_path / "r.html", symcore.corpora.list())
