import json
import sys
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest

from symcore.cognates import Cognates
from symcore.errors import InputError
from symcore.readers.cognates.read import read_cognates

LANGUAGES = "Old-Irish", "Latin", "Gothic"
CELLS = [[1, 1, 0], [0, 0, 1], [1, 0, -1], [0, 1, -1]]
TABLE = "root,Old-Irish,Latin,Gothic\na,1,1,0\nb,0,0,1\nc,1,0,?\nd,0,1,?\n"
WORDS = [
    ("Old-Irish", "hand", 1),
    ("Latin", "hand", 1),
    ("Gothic", "hand", 2),
    ("Old-Irish", "eye", 3),
    ("Latin", "eye", 4),
]
LIST = "ID\tDOCULECT\tCONCEPT\tCOGID\tIPA\n" + "".join(
    f"{n}\t{a}\t{b}\t{c}\tx\n" for n, (a, b, c) in enumerate(WORDS, 1)
)
ROWS = "Old-Irish 1010\nLatin 1001\nGothic 01??"


def nexus(rows=ROWS, format="", more=""):
    return (
        f"#NEXUS\nbegin data;\ndimensions ntax=3 nchar=4;\nformat missing=? gap=- {format};\n{more}\n"
        f"matrix\n{rows}\n;\nend;\n"
    )


@pytest.fixture
def read(tmp_path):
    def read(text, name="data.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_cognates(tmp_path / name)

    return read


SAME = {
    "table": TABLE,
    "semicolons and a title": "Verbs\n\n" + TABLE.replace(",", ";").replace("\n", "\r\n"),
    "no labels": "Old-Irish,Latin,Gothic\n1,1,0\n0,0,1\n1,0,NA\n0,1,\n",
    "numbered, with notes": "n,Old-Irish,Latin,Gothic,note\n0,1,1,0,?\n1,0,0,1,rare\n2,1,0,-,\n3,0,1,?,\n",
    "words for marks": TABLE.replace("1", "TRUE").replace("0", "false"),
    "decimals": TABLE.replace("0", "0.0").replace("1", "1.0"),
    "as NumPy saves numbers": TABLE.replace("0", "0.000e+00").replace("1", "1.000e+00"),
    "one language with exponents": TABLE.replace("a,1", "a,1E+00")
    .replace("b,0", "b,0E+00")
    .replace("c,1", "c,10e-1")
    .replace("d,0", "d,0e0"),
    "a long scorer first": '<scorer id="c">\n' + "1.K.C\t5.00\t5.00\n" * 5000 + "</scorer>\n" + LIST,
    "an alignment last": LIST + '\n<msa id="1">\n1\tLatin\tm\ta\n</msa>\n',
    "EDICTOR": nexus().replace("begin data", "BEGIN CHARACTERS;\n concept_1=1-2; [hand]\nEND;\nbegin data"),
    "an exclusion that is not in force": nexus() + "begin assumptions; exset some = 1-2; end;",
    "full-width digits": TABLE.replace("1", "１"),
    "concepts typed in several ways": LIST.replace("Latin\thand", "Latin\tHand.").replace(
        "Latin\teye", "Latin\tｅｙｅ"
    ),
    "a word processor's dash": LIST.replace("Old-Irish\teye", "Old–Irish\teye"),
    "a line break in a cell": LIST.replace("Old-Irish\teye", '"Old-Irish\n"\teye'),
    "languages in rows": "Language,a,b,c,d\nOld-Irish,1,0,1,0\nLatin,1,0,0,1\nGothic,0,1,?,?\n",
    "word list": LIST,
    "LingPy's remarks": "# Wordlist\n\n@author:\ta\tb\tc\td\n# DATA\n"
    + LIST.replace("\n4", "\n#\n4").replace("x", '"x'),
    "ids within concepts": LIST.replace("eye\t3", "eye\t1").replace("eye\t4", "eye\t2"),
    "uncoded words": LIST + "6\tGothic\teye\t0\tx\n7\tGothic\teye\t\tx\n",
    "synonyms and spellings": LIST + "6\tlatin \thand\t1.0\ty\n",
    "forms without metadata": "Language_ID,Parameter_ID,Cognateset_ID\n"
    + "".join(f"{a},{b},s{c}\n" for a, b, c in WORDS),
    "NEXUS": nexus(),
    "wrapped": nexus("Old-Irish 10\n10 [a remark]\n'Latin'\n1 0 0 1\nGothic 01\n?-"),
    "interleaved": nexus("Old-Irish 10\nLatin 10\nGothic 01\n\nOld-Irish 10\nLatin 01\nGothic ??", "interleave"),
    "transposed": nexus(
        "a 110\nb 001\nc 10?\nd 01?", "transpose", "taxlabels Old-Irish Latin Gothic; charlabels a b c d;"
    ),
    "BEAST": nexus(format="datatype=binary"),
    "MrBayes": nexus(format="DATATYPE = Restriction"),
    "labels that repeat": nexus(more="charstatelabels 1 hand, 2 hand, 3 eye;"),
    "uncertain and polymorphic": nexus("Old-Irish (01)010\nLatin ..01\nGothic 01{01}?"),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_table(read, form):
    table = read(SAME[form])
    assert (table.languages, table.cells.tolist()) == (LANGUAGES, CELLS)


def test_nexus_as_windows_saves_it(read):
    assert read(nexus().replace("\n", "\r\n"), "data.nex", "utf-16").cells.tolist() == CELLS


def test_excel(tmp_path):
    pl.read_csv(TABLE.encode(), null_values="?").write_excel(tmp_path / "roots.xlsx")
    assert read_cognates(tmp_path / "roots.xlsx").cells.tolist() == CELLS


def test_blanks_are_absent_in_a_table_without_zeros(read):
    assert read(TABLE.replace("0", "").replace("1", "x")).cells.tolist() == CELLS


def test_language_codes_are_not_taken_for_labels(read):
    assert read("word,no,id,en\na,1,1,0\nb,0,0,1\n").languages == ("no", "id", "en")


def test_a_loan_is_the_absence_of_the_root(read):
    assert read(LIST + "6\tGothic\teye\t-4\tx\n").cells[:, 2].tolist() == [0, 1, 0, 0]


def test_partial_cognates_and_lists_without_concepts(read):
    assert read("DOCULECT,COGIDS\nA,1 2\nB,2\nB,3\n").cells.tolist() == [[1, 0], [1, 1], [0, 1]]


@pytest.mark.parametrize("several", ["1,2", "1; 2", "2 1", "1/2", "1, 2, 0"])
def test_a_word_in_several_cognate_sets(read, several):
    table = read(f'DOCULECT,CONCEPT,Cognacy\nA,sun,1\nB,sun,"{several}"\nC,sun,2\n')
    assert table.cells.tolist() == [[1, 1, 0], [0, 1, 1]]


@pytest.mark.parametrize(("sure", "doubtful"), [("1", "1?"), ("1", "?1"), ("sun-1", "sun-1 ?"), ("a", "a?")])
def test_a_doubtful_cognate_is_unknown(read, sure, doubtful):
    table = read(f"DOCULECT,CONCEPT,Cognacy\nA,sun,{sure}\nB,sun,{doubtful}\nC,sun,{doubtful}\nC,sun,{sure}\n")
    assert table.cells.tolist() == [[1, -1, 1]]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (nexus(more="eliminate 4;"), [0, 1, 2]),
        (nexus(more="ELIMINATE [doubtful] 1 3 - .;"), [1]),
        (nexus() + "begin assumptions; exset * odd = 1-.\\2; end;", [1, 3]),
    ],
)
def test_nexus_characters_that_are_excluded(read, text, kept):
    assert read(text).cells.tolist() == [CELLS[root] for root in kept]


def test_nexus_names_its_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "commonnexus.blocks.characters", None)
    with pytest.raises(InputError, match=r"reading NEXUS needs an extra: .*\[nexus\]"):
        read(nexus())


REFUSED = {
    "column 'Latin', data row 1: 'ja'": "root,A,Latin,B\na,1,ja,1\nb,0,nein,1\nc,1,ja,0\n",
    "column 'Latin', data row 1: '100%'": "root,A,B,Latin\na,1,1,100%\nb,0,1,0%\nc,1,0,0%\n",
    "'1,234' could be one id or several": LIST + "6\tLatin\teye\t1,234\tx\n",
    r"'\(4\)' is not a whole number": LIST + "6\tGothic\teye\t(4)\tx\n",
    "'#DIV/0!' is not a whole number": LIST + "6\tGothic\teye\t#DIV/0!\tx\n",
    "excludes the characters 'loans'": nexus(more="eliminate loans;"),
    "excludes the characters '3-9'": nexus(more="eliminate 3-9;"),
    "column 'Latin', data row 4: '2' is not 1, 0": TABLE.replace("d,0,1", "d,0,2"),
    "data row 2: 'o'": TABLE.replace("b,0", "b,o").replace("d,0", "d,o"),
    "data row 5: '2'": TABLE + "all,2,2,1\n",
    "'Latin' has empty cells or dashes but no 0": "root,A,Latin\na,1,\nb,0,1\n",
    "rows could be roots or languages": "name,a,b,c\nLatin,1,0,1\nGothic,1,1,0\n",
    "is neither a table": "some,words\nof,prose\n",
    "two languages are named 'A'": "language,a,b\nA,1,0\nA,1,1\n",
    "without cognate ids": "Language_ID,Parameter_ID,Form\nA,hand,manus\n",
    "data row 6: the language is missing": LIST + "6\t\teye\t4\tx\n",
    "data row 16: '4 or 5' is not a whole number": LIST + "6\tLatin\teye\t4\tx\n" * 10 + "7\tLatin\teye\t4 or 5\tx\n",
    "has the state '2' at character 3": nexus(ROWS.replace("1010", "1020")),
    "not NTAX|well-formed": nexus(ROWS.replace("1010", "101")),
    "2 whole rows": nexus(ROWS.replace("Gothic", "Latin")),
    "which is not NTAX": nexus(ROWS[:-1]),
    "exactly one DATA": nexus()[:-12],
    "the limit is 1,000,000": nexus().replace("nchar=4", "nchar=99999999999"),
    "the limit is 1,000;": "DOCULECT,COGID\n" + "".join(f"L{n},1\n" for n in range(1001)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(read, message):
    with pytest.raises(InputError, match=f"data.txt: .*({message})"):
        read(REFUSED[message])


@pytest.mark.parametrize("cells", [[1, 0], [[1, 0, 1]], [[1, 2]], [[1, 0.5]], [[1, np.nan]]])
def test_bad_arrays(cells):
    with pytest.raises(InputError):
        Cognates(("A", "B"), cells)


@pytest.fixture
def cldf(tmp_path):
    """A data set whose files and columns have no standard names."""
    pytest.importorskip("pycldf")
    terms = "http://cldf.clld.org/v1.0/terms.rdf#"

    def table(name, component, columns, rows):
        (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]))
        described = [{"name": column, "propertyUrl": terms + term} for column, term in columns.items()]
        return {"url": name, "dc:conformsTo": terms + component, "tableSchema": {"columns": described}}

    forms = [(n, LANGUAGES.index(language), concept) for n, (language, concept, _) in enumerate(WORDS)]
    tables = [
        table("w.csv", "FormTable", {"n": "id", "l": "languageReference", "p": "parameterReference"}, forms),
        table("c.csv", "CognateTable", {"f": "formReference", "s": "cognatesetReference"}, enumerate([0, 0, -1, 1, 2])),
        table("l.csv", "LanguageTable", {"n": "id", "title": "name"}, enumerate(LANGUAGES)),
    ]
    path = tmp_path / "Wordlist-metadata.json"
    path.write_text(
        json.dumps({"@context": "http://www.w3.org/ns/csvw", "dc:conformsTo": terms + "Wordlist", "tables": tables})
    )
    return path


def test_cldf_by_file_or_folder(cldf):
    for table in read_cognates(cldf), read_cognates(cldf.parent):
        assert (table.languages, table.cells.tolist()) == (LANGUAGES, CELLS)


def test_cldf_is_read_as_its_metadata_say(cldf):
    description = json.loads(cldf.read_text())
    description["dialect"] = {"commentPrefix": "#", "encoding": "cp1252"}
    forms, judgements, _ = description["tables"]
    forms["tableSchema"]["columns"][1] |= {"default": "0"}
    judgements["tableSchema"]["columns"][1] |= {"titles": "Set"}
    cldf.write_text(json.dumps(description))
    words, sets, languages = (cldf.with_name(f"{name}.csv") for name in "wcl")
    words.write_text(words.read_text().replace(",0,", ",,"))
    languages.write_bytes(languages.read_text().replace("Latin", "Latín").encode("cp1252"))
    with ZipFile(f"{sets}.zip", "w") as archive:
        archive.writestr("c.csv", sets.read_text().replace("f,s", "f,Set") + "#0,-1\n")
    sets.unlink()
    table = read_cognates(cldf)
    assert (table.languages, table.cells.tolist()) == (("Old-Irish", "Latín", "Gothic"), CELLS)


def test_cldf_languages_of_one_name_stay_apart(cldf):
    cldf.with_name("l.csv").write_text("n,title\n0,Greek\n1,Greek\n")
    assert read_cognates(cldf).languages == ("Greek (0)", "Greek (1)", "2")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CognateTable", "ValueTable", "has no CognateTable"),
        ("c.csv", "gone.csv", "gone.csv cannot be read .No such file"),
        ('"tables"', '"dialect": "other.json", "tables"', "outside the file"),
        ('"tables"', '"tables', "not valid CLDF"),
    ],
)
def test_broken_cldf(cldf, old, new, message):
    cldf.write_text(cldf.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_cognates(cldf)


def test_published_nexus(reference):
    cells = read_cognates(reference / "chang2015/data.nex").cells
    assert (cells.shape, (cells == -1).sum(), (cells[:, 0] == 1).sum()) == ((2350, 52), 484, 181)


def test_published_cldf_agrees_with_its_word_list(reference):
    pytest.importorskip("pycldf")
    whole, part = read_cognates(reference / "iecor"), read_cognates(reference / "iecor/twelve_languages.tsv")
    assert (len(whole.languages), len(part.languages)) == (160, 12)

    def shared(table):
        present = table.cells[:, [table.languages.index(name) for name in ("Latin", "Gothic", "Hittite")]] == 1
        return (present.T.astype(int) @ present).tolist()

    assert shared(whole) == shared(part)


def test_a_column_of_flags_is_no_language(tmp_path):
    (tmp_path / "a.csv").write_text("root,A,B,Loan?,total\nr1,1,0,1,1\nr2,0,1,0,1\nr3,0,1,0,1\n")
    table = read_cognates(tmp_path / "a.csv")
    assert table.languages == ("A", "B") and "passing over 'root', 'Loan?', 'total'" in table.origin
