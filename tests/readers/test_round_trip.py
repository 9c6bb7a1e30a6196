"""From a user's file through a command to its output."""

import csv
import io

SIGNS = ["=1+1", "@x", "-2", "+3", '"q"', "a,b", "é𐘀", "007"]


def table_of(file):
    text = " ".join(sign for rank, sign in enumerate(SIGNS) for _ in range(len(SIGNS) - rank))
    quoted = text.replace('"', '""')
    return file("seals.csv", f'Seals\nid;Signs\n1;"{quoted}"\n'), "--column", "signs", "--signs", "tokens"


def test_signs_cannot_run_as_formulas_in_csv(cli, file):
    run = cli("frequency", *table_of(file), "--table", "ranks", "--format", "csv")
    written = [row["sign"] for row in csv.DictReader(io.StringIO(run.out))]
    assert written == ["'" + sign for sign in SIGNS[:4]] + SIGNS[4:]


def test_json_keeps_signs_exactly(cli, file):
    result = cli("frequency", *table_of(file), "--format", "json").json
    assert [row["sign"] for row in result["ranks"]] == SIGNS


def test_a_mistake_is_one_line_with_the_file_the_cause_and_the_fix(cli, file):
    path = file("seals.csv", "id,signs\n1,a b\n")
    message = f"symcore: {path}: there is no column 'text'; the columns are 'id', 'signs'"
    assert cli("frequency", path, "--column", "text").error == message
