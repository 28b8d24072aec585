"""The manual, against what the library has and does."""

import contextlib
import json
import re
import shutil
import sqlite3
import subprocess

import pytest
from drawn_corpus import write_corpus
from manual import PAGES, examples, links
from support import LIBRARY, ROOT, connect, rows, write_files
from tiny_network import store_backbone, write_network

REFERENCE = ROOT / "docs/sql.md"
LINKED = {REFERENCE, *(path for path, _ in links(REFERENCE) if path.suffix == ".md")}
_, *PARTS = re.split("-- page: (.*)", (ROOT / "tests/fixtures/manual-0.1.0.sql").read_text())
RELEASED = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
REGISTERED = """
SELECT name, max(narg) = 2 AND type = 's', 'SELECT ' || name FROM pragma_function_list
WHERE name GLOB 'scene_*' GROUP BY name
UNION ALL
SELECT name, 'options' IN (SELECT name FROM pragma_table_xinfo(m.name)), 'SELECT * FROM ' || name
FROM pragma_module_list AS m WHERE m.name GLOB 'scene_*'"""

OTHER_ARGUMENTS = {"scene_search": "(?, x'00', ?)"} | dict.fromkeys(
    ("scene_compare", "scene_patch", "scene_pending"), "(?2)"
)


def run_examples(page, folder, database):
    return run_script("\n".join(examples(page, "sql")), folder, database)


def run_script(script, folder, database):
    script = f".load build/scene\n{script}"
    result = subprocess.run(
        ["sqlite3", "-bail", database], input=script.encode(), cwd=folder, capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, b"")
    # Crops are printed as they are.
    return result.stdout.decode(errors="replace")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """As the demo leaves it, and with corpus.db, on which the reference's examples have run."""
    folder = tmp_path_factory.mktemp("checkout")
    write_corpus(folder / "build/drawn", images=50, slips=0.05)
    (folder / "build/scene.so").symlink_to(LIBRARY)
    shutil.copy(folder / "build/drawn/images/val/0004.jpg", folder / "new.jpg")
    write_network(folder / "dinov2-small")
    assert "accuracy|" in run_examples(REFERENCE, folder, "corpus.db")
    return folder


def allowed_by(db, unknown, sql, *parameters):
    """What the error says is allowed, if it is about an unknown thing of this sort."""
    try:
        db.execute(sql, parameters).fetchone()
    except sqlite3.DatabaseError as error:
        if found := re.search(f"unknown {unknown} .*; allowed: (.*)", str(error)):
            return set(found[1].split(", "))
    return set()


def undocumented(function, names):
    texts = [page.read_text("utf-8") for page in LINKED]
    text = "".join(text for text in texts if re.search(rf"\b{function}\b", text))
    return {(function, name) for name in names if not re.search(f'[`"]{name}[`"(]', text)}


def test_every_function_kind_and_option_is_documented(checkout):
    db = connect(shutil.copy(checkout / "corpus.db", checkout / "probed.db"))
    kinds = allowed_by(db, "kind", "SELECT scene_train('?')")
    assert "vsim" in kinds
    for kind in kinds - {"vsim"}:
        # A kind that cannot train without options shares its other functions with one that can.
        with contextlib.suppress(sqlite3.OperationalError):
            rows(db, "INSERT INTO scene_model(name, data) VALUES (?1, scene_train(?1))", kind)
    store_backbone(db, checkout / "dinov2-small")
    missing = undocumented("scene_train", kinds)
    subjects = [*kinds, "net", "m", "coco", "coco_results", str(checkout / "build/drawn"), 1]
    for function, has_options, call in rows(db, REGISTERED):
        options = set()
        arguments = OTHER_ARGUMENTS.get(function, "(?, ?)")
        for subject in subjects if has_options else []:
            options |= allowed_by(db, "option", call + arguments, subject, json.dumps({"?": 0}))
        assert options or not has_options, f"no call here makes {function} list its options"
        missing |= undocumented(function, {function, *options} - {"none"})
    assert missing == set()


def test_the_readmes_example_runs(checkout):
    assert "wrong_label|" in run_examples(ROOT / "README.md", checkout, ":memory:")
    assert (checkout / "report.html").read_text("utf-8").startswith("<!doctype html>")


@pytest.mark.parametrize(
    "page",
    [
        "audit.md",
        "backbone.md",
        "changes.md",
        "choosing.md",
        "comparing.md",
        "export.md",
        "groups.md",
        "patching.md",
        "python.md",
        "recipes.md",
        "review.md",
        "tagging.md",
    ],
)
def test_a_pages_examples_run(checkout, page):
    database = shutil.copy(checkout / "corpus.db", checkout / f"{page}.db")
    assert run_examples(ROOT / "docs" / page, checkout, database)


@pytest.mark.parametrize("page", RELEASED)
def test_the_examples_of_0_1_0_still_run(checkout, tmp_path, page):
    for name in ("build", "new.jpg"):
        (tmp_path / name).symlink_to(checkout / name)
    (tmp_path / "dataset").symlink_to(checkout / "build/drawn")
    documents = "".join(f"2 {n % 60}:3 {(n + 7) % 60}:1\n" for n in range(90))
    write_files(tmp_path, {"ap.dat": documents, "vocab.txt": "\n".join(f"w{n}" for n in range(60))})
    if page not in ("README.md", "sql.md"):
        shutil.copy(checkout / "corpus.db", tmp_path)
    run_script(RELEASED[page], tmp_path, "corpus.db")


def test_links_lead_somewhere():
    for path, anchor in {link for page in PAGES for link in links(page)}:
        assert path.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
