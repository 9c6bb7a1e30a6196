"""What every command shares: files written whole, users' text kept as text, and a light start."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

import symcore

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX limits and devices")


@pytest.fixture
def mine(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("a b c a b\nb c a a\n")
    return path


def command(*arguments, prelude=""):
    return [sys.executable, "-c", f"{prelude}\nfrom symcore.cli import main\nmain()", *map(str, arguments)]


def test_the_name_of_the_output_chooses_its_form(cli, mine):
    assert cli("order", mine, "--output", mine.with_name("out.JSON")).out == ""
    assert mine.with_name("out.JSON").read_text() == cli("order", mine, "--format", "json").out


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--output", "mine.txt"], "is an input"),
        (["--report", "mine.txt"], "must end in .html"),
        (["--output", "nowhere/out.txt"], "folder does not exist"),
        (["--output", "."], "is a folder"),
        (["--output", "a.svg", "--plot", "a.svg"], "two outputs"),
        (["--plot", "a.gif"], ".png, .svg or .pdf"),
        (["--nonsense"], "No such option"),
    ],
)
def test_bad_targets_are_refused_before_any_work(cli, mine, monkeypatch, options, reason):
    monkeypatch.chdir(mine.parent)
    run = cli("order", mine, *options)
    assert reason in run.error
    assert run.err.count("\n") == 1
    assert [path.read_text() for path in mine.parent.iterdir()] == ["a b c a b\nb c a a\n"]


@posix
@pytest.mark.parametrize(
    ("prelude", "status"),
    [
        ("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))", 2),
        ("import os; os.fsync = lambda _: os.kill(os.getpid(), 9)", -9),
    ],
    ids=["full disk", "killed"],
)
def test_a_failed_write_keeps_the_earlier_file(mine, prelude, status):
    earlier = mine.with_name("out.json")
    earlier.write_text("earlier")
    prelude = f"import sys; sys.dont_write_bytecode = True; {prelude}"
    run = subprocess.run(command("order", mine, "--output", earlier, prelude=prelude), capture_output=True, text=True)
    assert (run.returncode, earlier.read_text()) == (status, "earlier")
    assert "Traceback" not in run.stderr
    assert status != 2 or sorted(path.name for path in mine.parent.iterdir()) == ["mine.txt", "out.json"]


@posix
def test_a_replaced_file_keeps_its_links_and_permissions(cli, mine):
    real, link = mine.with_name("real.txt"), mine.with_name("link.txt")
    real.touch(0o600)
    link.symlink_to(real)
    cli("order", mine, "--output", link)
    assert link.is_symlink()
    assert "entropy" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o600


@posix
def test_a_closed_pipe_is_quiet(mine):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(command("order", mine), stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert [line.split()[0] for line in run.stderr.splitlines()] == ["Read"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_standard_output_gets_one_line(mine):
    with Path("/dev/full").open("w") as full:
        run = subprocess.run(command("order", mine), stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, run.stderr.splitlines()[1:]) == (2, ["symcore: output: No space left on device"])


@posix
@pytest.mark.parametrize("name", ["[red]x", "<script>", "$x^$", "=1+1", "\x1b[2J", ":smile:", "caf\udce9"])
def test_a_name_stays_text_everywhere(cli, tmp_path, name):
    path = tmp_path / f"{name}.txt"
    path.write_text("a b c a b\n")
    name = name.replace("\udce9", "\ufffd")
    shown = name.replace("\x1b", r"\x1b")
    run = cli("order", path, "--plot", tmp_path / "plot.svg")
    assert run.out.startswith(f"{shown}: 1 text,")
    assert "\x1b" not in run.out + run.err
    assert shown.replace("<", "&lt;").replace(">", "&gt;") in (tmp_path / "plot.svg").read_text()
    assert cli("order", path, "--format", "json").json["name"] == name
    row = next(csv.DictReader(cli("order", path, "--format", "csv").out.splitlines()))
    assert row["name"] == ("'=1+1" if name == "=1+1" else name)
    assert "<script>" not in symcore.order(symcore.read(path))._repr_html_()


def test_a_missing_glyph_comes_from_another_font_or_is_spelled_out(tmp_path):
    figure = symcore.order(symcore.Corpus.from_texts(["abab"], name="\U00100000" * 5 + "ℵ𝔸ℒ𝒜")).plot(
        tmp_path / "plot.png"
    )
    assert figure.axes[0].get_title("left").startswith("⟨100000⟩⟨100000⟩…ℵ𝔸ℒ𝒜,")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy", "polars", "scipy", "rich"}), (["order", "mine.txt"], {"scipy", "matplotlib"})],
)
def test_heavy_libraries_wait_until_they_are_needed(mine, arguments, unwanted):
    prelude = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    run = subprocess.run(command(*arguments, prelude=prelude), cwd=mine.parent, capture_output=True, text=True)
    assert run.returncode == 0
    assert not unwanted & set(run.stdout.splitlines()[-1].split())
