import csv
import io
from pathlib import Path

import pytest
import xlsxwriter

import symcore

SAMPLES = Path(__file__).parents[1] / "data" / "formats"
AGGREGATED, TABULAR = SAMPLES / "aggregated.tsv", SAMPLES / "tabular.csv"
DAY = [["walk", "peck", "walk"], ["walk", "crow"]]


def events(*rows):
    """A tabular export as version 8 writes it."""
    return "Observation id,Subject,Behavior,Modifier #1,Behavior type,Time\n" + "".join(f"o,,{row}\n" for row in rows)


@pytest.mark.parametrize("path", [AGGREGATED, TABULAR])
def test_both_exports_give_the_same_texts(path):
    corpus = symcore.read(path, where="Observation id=day 1")
    assert (list(corpus), corpus.durations.tolist()) == (DAY, [3.25, 0, 2.5, 1.5, 0])
    assert corpus.metadata.select("id", "Subject", "site").row(1) == ("day 1:cock", "cock", "pond")
    assert list(symcore.read(path, max_pause=10, where="subject=hen"))[:2] == [["walk", "peck"], ["walk"]]


def test_a_workbook_with_a_sheet_for_each_observation(texts):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        for day in "day 1", "day 2":
            sheet = book.add_worksheet(day)
            for number, row in enumerate(csv.reader(TABULAR.read_text().replace("day 1", day).splitlines())):
                sheet.write_row(number, 0, row)
        book.add_worksheet("empty")
        book.add_worksheet("notes").write(0, 0, "windy")
    assert texts("a.xlsx", data.getvalue()) == DAY * 2
    assert texts("a.xlsx", data.getvalue(), sheet="day 2") == DAY


def test_exports_joined_end_to_end(texts):
    assert texts("a.txt", TABULAR.read_text() + TABULAR.read_text().replace("day 1", "day 2")) == DAY * 2


def test_overlapping_states_pair_by_their_modifiers(file):
    rows = "near,A,START,1", "near,B,START,2", "near,A,STOP,4", "eat,,START,5", "near,B,STOP,9", "eat,,STOP,11"
    corpus = symcore.read(file("a.csv", events(*rows)))
    assert (list(corpus), corpus.durations.tolist()) == ([["near", "near", "eat"]], [3, 7, 6])
    assert corpus.metadata["Subject"].to_list() == ["No focal subject"]


def test_states_that_the_export_cuts(file):
    corpus = symcore.read(file("a.csv", events("a,,POINT,1", "b,,STOP,2", "c,,START,3")))
    assert (list(corpus), corpus.gap_before.tolist(), corpus.durations) == ([["a", "c"]], [True], None)
    assert "2 unpaired" in corpus.origin


def test_decimal_commas(file):
    content = events("a,,START,1.250", "a,,STOP,2.000").replace(",", ";").replace(".", ",")
    assert symcore.read(file("a.csv", content)).durations.tolist() == [0.75]


def test_dates_tell_observations_apart_where_their_ids_are_gone(texts):
    content = "".join(line.partition("\t")[2] for line in AGGREGATED.read_text().splitlines(keepends=True))
    assert texts("a.tsv", content) == [*DAY, ["peck"]]


def test_events_that_start_together_are_not_neighbours(texts):
    content = events("a,,POINT,1", "b,,POINT,2", "c,,POINT,2", "d,,POINT,3")
    assert texts("a.csv", content) == [["a", "b"], ["c", "d"]]
    assert texts("a.csv", content, drop="") == [["a", "b", "c", "d"]]


def test_other_columns():
    assert symcore.read(AGGREGATED, column="behavioral category")[0] == ["moving", "feeding", "moving"]
    assert list(symcore.read(TABULAR, column="Behavior", text_column="Subject")) == DAY


def test_plain_tables_stay_plain(file):
    plain = symcore.read(AGGREGATED, column="Behavior", text_column="Observation id", sort_by="Start (s)")
    assert (plain.origin[:3], plain.lengths.tolist()) == ("TSV", [5, 1])
    assert symcore.read_table(AGGREGATED).shape == (6, 11)
    own = file("a.tsv", "Subject\tBehavior\tStart (s)\tStop (s)\nA\twalk\t1.5\t4.0\n")
    assert symcore.read(own, column="Behavior", text_column="Subject").origin.startswith("TSV")


def test_refusals(refusal):
    assert "not neighbours" in refusal("a.csv", TABULAR.read_text(), texts="file")
    assert "START, STOP or POINT" in refusal("a.csv", events("a,,BEGIN,1"))
    assert "not a number" in refusal("a.csv", events("a,,POINT,NA"))
    assert "stopped already" in refusal("a.csv", events("a,,START,1", "a,,STOP,2", "a,,STOP,3"))
    assert "stops before" in refusal("a.tsv", AGGREGATED.read_text().replace("22.500", "2.500"))
    assert "sheet= has no meaning" in refusal("a.csv", events("a,,POINT,1"), sheet="a")
    assert "lacks the columns" in refusal("a.csv", "a,b\n1,2\n", input_format="boris")
    assert "holds no signs" in refusal("a.csv", events())


def test_exports_by_boris_agree_with_their_own_columns(reference):
    folder = reference / "formats" / "boris"
    path = folder / "test_export_aggregated_events_test_full_1.tsv"
    rows = sorted(
        csv.DictReader(path.read_text().splitlines(), delimiter="\t"), key=lambda row: float(row["Start (s)"])
    )
    for subject in {row["Subject"] for row in rows}:
        corpus, own = symcore.read(path, where={"Subject": subject}), [row for row in rows if row["Subject"] == subject]
        assert list(corpus) == [[row["Behavior"] for row in own]]
        assert corpus.durations == pytest.approx([float(row["Duration (s)"].replace("NA", "0")) for row in own])
    rows = list(csv.reader((folder / "test_export_events_tabular.csv").read_text().splitlines()))
    starts, stops = ([float(row[0]) for row in rows if row[-1] == status] for status in ("START", "STOP"))
    for suffix in "csv", "xlsx":
        corpus = symcore.read(folder / f"test_export_events_tabular.{suffix}")
        assert corpus.lengths.tolist() == [3, 1]
        assert corpus.durations == pytest.approx([stop - start for start, stop in zip(starts, stops, strict=True)])
