"""The report, in a real browser."""

from functools import partial

import damage
import pytest
from browser import TICK_ALL, run_in_report
from support import QUICK, audit, fails, one, rows, train

HOSTILE = (
    """</script><img src=x onerror="document.title='broken'"><!-- '); DROP TABLE scene_image; --é"""
)


@pytest.fixture
def browse(tmp_path):
    return partial(run_in_report, tmp_path)


def test_every_section_is_drawn_and_every_picture_decodes(damaged, browse):
    db, _ = damaged
    seen = browse(
        db,
        """const count = (query) => all(query).length;
        return {cards: count("#cards article"), marked: count("#cards .subject"),
          scenes: count("#scenes img"), confusions: count("#confusions td"), dots: count("circle"),
          counts: all("#counts tr").slice(1)
            .map((row) => [...row.cells].map((cell) => cell.textContent)),
          broken: all("img").filter((picture) => picture.naturalWidth === 0).length,
          fetched: performance.getEntriesByType("resource").length};""",
    )
    assert seen["cards"] == len(audit(db))
    assert seen["marked"] >= seen["cards"]
    assert min(seen["scenes"], seen["confusions"], seen["dots"]) >= 4
    assert (seen["broken"], seen["fetched"]) == (0, 0)
    sql = "SELECT label, sum(split = 'train'), sum(split = 'val'), count(*) FROM scene_objects"
    sql += " GROUP BY 1"
    assert sorted(seen["counts"]) == [[str(cell) for cell in row] for row in rows(db, sql)]


def test_filters_by_kind_and_by_label(damaged, browse):
    db, _ = damaged
    damage.repeat_boxes(db, 5)
    shown = browse(
        db,
        """const choose = (id, value) => {
          Object.assign(document.getElementById(id), {value}).dispatchEvent(new Event("change"));
          return all("#cards article").filter((card) => card.offsetHeight > 0).length;
        };
        return [choose("kind", "duplicate_box"), choose("kind", ""), choose("label", "kite")];""",
    )
    assert shown == [5, len(audit(db)), len(audit(db, where="'kite' IN (label, suggestion)"))]


def test_dismissed_findings_stay_off_and_change_no_label(damaged, browse):
    db, _ = damaged
    before = rows(db, "SELECT * FROM scene_objects")
    db.executescript(browse(db, TICK_ALL % "dismiss"))
    assert audit(db) == []
    assert rows(db, "SELECT * FROM scene_objects") == before


def test_labels_and_file_names_stay_text(damaged, browse):
    db, changed = damaged
    rows(db, "UPDATE scene_label SET name = name || ? || iif(id % 2, char(10, 3), '')", HOSTILE)
    rows(db, "UPDATE scene_image SET name = name || ?1, split = split || ?1", HOSTILE)
    train(db, **QUICK)
    title, foreign, text, script = browse(
        db,
        f"""const text = document.getElementById("cards").textContent;
        return [document.title, all("img:not([src^='data:'])").length, text,
          (() => {{ {TICK_ALL % "accept"} }})()];""",
    )
    assert (title, foreign) == ("sqlite-scene report", 0)
    assert HOSTILE in text
    assert "\x03" not in script
    db.executescript(script)
    now = dict(rows(db, damage.GIVEN))
    assert (
        sum(now[region].startswith(label) for region, label in changed.items()) > len(changed) / 2
    )


def test_a_small_corpus_says_so(small, browse):
    train(small, **QUICK)
    assert "too small to judge" in browse(
        small, 'return all("#notice:not([hidden])")[0].textContent'
    )


def test_top_k_limits_each_kind_and_the_page_says_so(damaged, browse):
    db, _ = damaged
    shown = browse(db, 'return document.getElementById("shown").textContent', top_k=2)
    kinds = one(
        db, "SELECT sum(n) FROM (SELECT min(2, count(*)) AS n FROM scene_audit('m') GROUP BY kind)"
    )
    assert shown.startswith(f"{kinds} of {len(audit(db))} shown")


def test_a_view_that_leads_back_to_the_report_is_refused(trained):
    trained.execute(
        """CREATE TEMP VIEW v AS SELECT length(scene_report('m', '{"images":"v"}')) AS id"""
    )
    with fails("leads back"):
        rows(trained, "SELECT * FROM v")
