import pytest
from hypothesis import given
from hypothesis import strategies as st

from symcore import InputError
from symcore.readers.structure import parse_structure, read_categories

WORKED = [("heading", (2,)), ("paragraph", (3, 5)), ("paragraph", (4,))]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("text", "Two words\n\nOne two three. One two\nthree four five!\n\nOne, two, three – four."),
        ("text", "Two words\r\nOne two three. One two three four five!\r\nOne two three four.\r\n"),
        ("text", "two words\n \n\none two three.  one two three four five.\n\n* * *\n\none two three four"),
        ("text", "Two words\n=========\nOne two three. One two three four five.\n\nOne two three four."),
        ("text", "# Two words\nOne two three. One two three four five.\n\nOne two three four."),
        (
            "markdown",
            "---\ntitle: Left out\n---\n# Two *words*\nOne **t**wo three. One [two](a.b/c) `three`\nfour five.\n"
            "```\nleft out\n```\n<!-- left out -->\n\n- One two ![left out](x.png) three<br>four",
        ),
        ("markdown", "Two words\n---\n> One two three. One two three four five.\n\n<div>One two three four.</div>"),
        (
            "html",
            "<html><head><title>Left out</title><style>p {}</style></head><body><nav><li>Home</nav>"
            "<h1><div>Two <b>w</b>ords</div></h1><p>One two&nbsp;three.\n\nOne two<br>three four five."
            "<p>One <!-- left out -->two three four.<script>left(out)</script>",
        ),
        ("html", "<h1>Two words</h1>One two three. One two three four five.<br>\n  <br/>One two three four."),
        ("html", "<h3>Two words</h3><ul><li><p>One two three. One two three four five.</p><li>One two three four</ul>"),
    ],
)
def test_ways_to_write_one_document(markup, text):
    assert parse_structure(text, markup=markup) == WORKED


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("Dr. J. Smith paid 3.50 in the U.S. today, e.g. for tea. He left.", (12, 2)),
        ('"Why?" she asked. "Go home." He went... and stayed.', (3, 2, 4)),
        ("1. A well-known fact. So am I. Yes.", (5, 3, 1)),
        ("Don't stop.\nA line that is\nwrapped by hand and\ngoes on.", (2, 10)),
        ("Привет, А. С. Пушкин! Как дела?", (4, 2)),
        ("यह किताब है। वह घर है।", (3, 3)),
        ("你好，世界。「走吧！」好。", (4, 2, 1)),
    ],
)
def test_sentences_and_words(text, lengths):
    assert parse_structure(text) == [("paragraph", lengths)]


def test_table_cells_are_paragraphs():
    cells = [("paragraph", (n,)) for n in (1, 2, 1, 1)]
    assert parse_structure("a | b c\n--|--\n1 | 2", markup="markdown") == cells
    assert parse_structure("<table><tr><th>a<th>b c<tr><td>1<td>2</table>", markup="html") == cells


def test_thousands_of_unclosed_paragraphs():
    assert parse_structure("<p>One two." * 3000, markup="html") == [("paragraph", (2,))] * 3000


@given(st.lists(st.sampled_from([*"aB1 .\n#<>-*|`[]!&。", "<p>", "<h1>", "<br>", "<![", "---\n"])).map("".join))
def test_any_text_gives_blocks_with_words_or_a_message(text):
    for markup in "text", "markdown", "html":
        try:
            blocks = parse_structure(text, markup=markup)
        except InputError:
            assert markup != "text"
        else:
            assert all(sentences and min(sentences) > 0 for _, sentences in blocks)


def test_folders(tmp_path):
    (tmp_path / "a/deeper").mkdir(parents=True)
    (tmp_path / "a/deeper/page").write_text("<!DOCTYPE html><h1>Café</h1>", encoding="utf-16")
    (tmp_path / "a/empty.md").touch()
    (tmp_path / "a/.DS_Store").write_bytes(b"\0")
    (tmp_path / "README.md").write_text("About.")
    assert read_categories(tmp_path) == {"a": {"deeper/page": [("heading", (1,))], "empty.md": []}}
    (tmp_path / "a/letter.docx").write_bytes(b"PK\3\4")
    with pytest.raises(InputError, match=r"letter\.docx: is a formatted document"):
        read_categories(tmp_path)
