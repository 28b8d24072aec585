"""LDA-C and UCI docword files."""

import json

import pytest
from support import fails, rows

LDAC = "2 0:1 2:5\n0\n1 1:2\n"
UCI = "3\n3\n3\n1 1 1\n1 3 5\n3 2 2\n"
WORDS = "apple\nice cream\ncafé\n"


@pytest.fixture
def read(db, tmp_path):
    def run(text, vocabulary=None, **options):
        (tmp_path / "counts").write_bytes(text.encode())
        if vocabulary is not None:
            (tmp_path / "words").write_bytes(vocabulary.encode())
            options["vocabulary"] = str(tmp_path / "words")
        sql = "SELECT * FROM scene_read_counts(?, ?)"
        return rows(db, sql, str(tmp_path / "counts"), json.dumps(options))

    return run


@pytest.mark.parametrize(("text", "first"), [(LDAC, 0), (UCI, 1)])
@pytest.mark.parametrize(
    "saved",
    [
        str,
        str.rstrip,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \r"),
        lambda text: text + "\n\n",
    ],
)
def test_files_as_people_save_them(read, text, first, saved):
    numbered = [(first, first, 1), (first, first + 2, 5), (first + 2, first + 1, 2)]
    assert read(saved(text)) == read(saved(text).replace(" ", "\t")) == numbered
    named = [(doc, WORDS.splitlines()[term - first], n) for doc, term, n in numbered]
    assert read(saved(text), saved(WORDS)) == named


@pytest.mark.parametrize(
    ("text", "vocabulary", "cause"),
    [
        ("", None, "is empty"),
        (LDAC + "3 1:1", None, "line 4, read as LDA-C: it says 3 terms, and has 1"),
        ("1 1:-2", None, "'-2' is not a count"),
        ("2 1:1 7", None, "'7' is not term:count"),
        (LDAC, "a\nb\n", "the vocabulary ends at 1"),
        (LDAC, "a\n\nb\n", "line 2 of .* is empty"),
        (UCI[:-6], None, "the header says 3 rows, and there are 2"),
        (UCI.replace("3 2 2", "3 0 2"), None, "terms 1 to 3"),
        ("1 1 1\n", None, "the first three lines"),
        (UCI, "a\n", "has 1 terms"),
    ],
)
def test_a_broken_file_is_named_with_the_place(read, text, vocabulary, cause):
    with fails(cause):
        read(text, vocabulary)
