"""Make the English syllable table: `python corpora/english_syllables.py cmudict.dict LICENSE`.

The arguments are two files of the CMU Pronouncing Dictionary (github.com/cmusphinx/cmudict). The table keeps the
words whose first pronunciation the spelling rule gets wrong.
"""

import hashlib
import re
import sys
from pathlib import Path

from symcore.text.syllables import english_by_spelling

TARGET = Path(__file__).parents[1] / "python/symcore/text/data"


def main(dictionary: Path, licence: Path) -> None:
    rows = []
    for word, sounds in re.findall(r"^([a-z]+(?:'[a-z]+)*) ([^#\n]*)", dictionary.read_text("utf-8"), re.MULTILINE):
        syllables = max(1, sum(map(str.isdigit, sounds)))
        if syllables != english_by_spelling(word):
            rows.append(f"{word} {syllables}\n")
    (TARGET / "english-syllables.txt").write_text("".join(rows), "utf-8")
    (TARGET / "english-syllables.LICENSE").write_text(
        "english-syllables.txt is derived from the CMU Pronouncing Dictionary (cmudict.dict, SHA-256\n"
        f"{hashlib.sha256(dictionary.read_bytes()).hexdigest()}), under these terms:\n\n{licence.read_text('utf-8')}",
        "utf-8",
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
