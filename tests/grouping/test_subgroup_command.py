import pytest

PATTERNS = ["1,1,1,1"] * 2 + ["1,1,1,0"] * 2 + ["1,1,0,1", "1,0,1,1", "0,1,1,1"] + ["1,1,0,0"] * 4 + ["0,0,1,1"] * 3


@pytest.fixture
def roots(tmp_path):
    path = tmp_path / "roots.csv"
    path.write_text("\n".join(["A,B,C,=$D$\x1b[0m", *PATTERNS, ""]))
    return path


def test_the_example_is_labelled_in_every_form(cli):
    assert "generated example" in cli("subgroup").out
    assert "generated example" in cli("subgroup", "--format", "json").json["notes"][0]
    assert "generated example" in cli("subgroup", "--format", "csv").err


def test_json_and_newick_files(cli, roots, tmp_path):
    front, joined = tmp_path / "front.nwk", tmp_path / "nj.nwk"
    run = cli("subgroup", roots, "--estimator", "slr", "--format", "json", "--newick", front, "--nj-newick", joined)
    assert run.json["languages"][:3] == ["A", "B", "C"]
    assert run.json["levels"][0][:2] == [None, pytest.approx(10 * 10 / 9)]
    assert (front.read_text(), joined.read_text()) == (run.json["newick"] + "\n", run.json["nj_newick"] + "\n")
    assert "4 languages, 14 roots" in run.err


def test_csv_has_a_row_for_each_pair(cli, roots):
    lines = cli("subgroup", roots, "--format", "csv").out.splitlines()
    assert lines[0] == "first,second,first_residues,second_residues,shared,level,slr,skipped_slices"
    assert len(lines) == 7
    assert lines[-1].startswith("C,'=$D$")


def test_skipped_slices_are_reported_first(cli, roots):
    assert cli("subgroup", roots, "--estimator", "mean").out.startswith("This tree can mislead")
    assert "skips the slices" in cli("subgroup", roots, "--estimator", "sum", "--format", "json").json["notes"][0]
    out = cli("subgroup", roots).out
    assert "mislead" not in out
    assert "\x1b" not in out
    assert "Neighbour joining (unrooted)" in out
    assert "symcore's own" in out


@pytest.mark.parametrize(
    "options", [[], ["--outgroup", "A"], ["--estimator", "slr", "--exclude", "A", "--exclude", "B"]]
)
def test_plot(cli, roots, tmp_path, options):
    assert cli("subgroup", roots, *options, "--plot", tmp_path / "tree.svg").status == 0
    assert "=$D$" in (tmp_path / "tree.svg").read_text()


def test_table_options_reach_the_reader(cli, roots):
    roots.write_text(roots.read_text().replace(",", "~"))
    assert "4 languages, 14 roots" in cli("subgroup", roots, "--delimiter", "~").err


def test_refusals_name_the_file(cli, roots):
    assert "is an input" in cli("subgroup", roots, "--newick", roots).error
    roots.write_text("root,A,B\nr1,1,0\nr2,0,1\n")
    assert "roots.csv: 'A' and 'B' share no root" in cli("subgroup", roots).error
