"""What the page can ask. Each takes the address's parameters, and gives what is sent as JSON."""

import json
from collections.abc import Mapping

from sqlite_scene.database import Database, Row, as_options

Parameters = Mapping[str, str]
PAGE = 60
# The pictures to label are a list of their own, in the order in which they were chosen.
FINDINGS = """
SELECT f.*, i.width, i.height, r.x AS region_x, r.y AS region_y, r.w AS region_w, r.h AS region_h,
       o.name AS other_image, o.width AS other_width, o.height AS other_height
FROM scene_open_finding AS f
LEFT JOIN scene_image AS i ON i.id = f.image_id
LEFT JOIN scene_image AS o ON o.id = f.other_image_id AND o.id <> f.image_id
LEFT JOIN scene_region AS r ON r.id = f.region_id AND f.action IS NOT 'add_box'
WHERE {chosen} AND (?3 IS NULL OR ?3 IN (f.label, f.suggestion)) ORDER BY {order} LIMIT ?4"""
AFTER = "(?2 IS NULL OR (-f.score, f.id) > (SELECT -score, id FROM scene_finding WHERE id = ?2))"
UNDECIDED = f"f.last_run = (SELECT max(id) FROM scene_run) AND f.decision IS NULL AND {AFTER}"
LISTS = {
    "all": UNDECIDED,
    "new": f"f.is_new AND {UNDECIDED}",
    "rework": f"f.decision = ?1 AND {AFTER}",
    "to_label": "f.last_run IS NULL AND f.decision IS NULL AND f.id > coalesce(?2, 0)",
    "one": "f.id = ?2",
}
LIST_SIZES = """
SELECT coalesce(decision, iif(last_run IS NULL, 'to_label', kind)) AS list, count(*) AS findings,
       total(is_new AND decision IS NULL) AS new
FROM scene_open_finding GROUP BY 1 ORDER BY 2 DESC"""
# Each step goes along an index to the next value, so many images cost no time.
DISTINCT = """
WITH RECURSIVE found(value) AS (
  SELECT min({column}) FROM {table}
  UNION ALL
  SELECT (SELECT min({column}) FROM {table} WHERE {column} > value) FROM found WHERE value NOT NULL)
SELECT value FROM found WHERE value NOT NULL"""
IMAGES = """
SELECT id, name, width, height FROM scene_image AS i
WHERE id > coalesce(?1, 0) AND (?2 IS NULL OR split = ?2)
  AND (?3 IS NULL OR id IN (SELECT image_id FROM scene_image_scene WHERE scene = ?3))
  AND (?4 IS NULL OR id IN (
    SELECT image_id FROM scene_annotation
    WHERE label_id = (SELECT id FROM scene_label WHERE name = ?4) AND score IS NULL))
ORDER BY id LIMIT ?5"""
LOOKALIKES = """
SELECT i.id, i.name, width, height
FROM scene_similar((SELECT model FROM scene_run ORDER BY id DESC), ?2) AS s
CROSS JOIN scene_image AS i ON i.id = similar_image_id WHERE s.image_id = ?1 ORDER BY rank"""
OBJECTS = """
SELECT o.region_id AS id, o.x, o.y, o.w, o.h, o.label, o.score, o.crowd, r.polygon,
       coalesce(r.polygon, r.mask) NOT NULL AS outlined
FROM scene_objects AS o LEFT JOIN scene_region AS r ON r.id = o.region_id WHERE o.image_id = ?"""
# A box's side, as a share of the picture's, doubles from one size to the next.
BALANCE = """
SELECT l.name AS label, split, size, n FROM (
  SELECT label_id, split, count(*) AS n,
         (area >= 0.0004) + (area >= 0.0016) + (area >= 0.0064) + (area >= 0.0256)
           + (area >= 0.1024) + (area >= 0.4096) AS size
  FROM (SELECT label_id, split, w * h / width / height AS area
      FROM scene_annotation AS a NOT INDEXED
        CROSS JOIN scene_image AS i ON i.id = a.image_id
        LEFT JOIN scene_region AS r ON r.id = a.region_id WHERE score IS NULL)
  GROUP BY label_id, split, size)
JOIN scene_label AS l ON l.id = label_id"""
DETECTORS = """
SELECT DISTINCT r.source FROM scene_annotation AS a CROSS JOIN scene_region AS r ON r.id = region_id
WHERE score NOT NULL AND r.source NOT NULL"""
# A detector is often run on one split, and has missed nothing in the others.
PREDICTED = """
CREATE TEMP TABLE predicted AS SELECT id FROM scene_image WHERE coalesce(split, '') IN (
  SELECT coalesce(split, '') FROM scene_image
  WHERE id IN (SELECT image_id FROM scene_region WHERE source = ?))"""
# The most confident false boxes, and the largest missed ones.
MISTAKES = """
SELECT * FROM (
  SELECT change, c.image_id, image, width, height, coalesce(label, other_label) AS label,
      other_label,
         score, x, y, w, h, count(*) OVER (PARTITION BY change) AS total,
         row_number() OVER (PARTITION BY change ORDER BY score DESC, w * h DESC) AS turn
  FROM scene_compare(?1) AS c
  CROSS JOIN scene_region AS r ON r.id = coalesce(c.region_id, other_region_id) AND NOT crowd
  CROSS JOIN (SELECT id, width, height FROM scene_image) AS i ON i.id = c.image_id
  WHERE change <> 'same' AND (?2 IS NULL OR ?2 IN (label, other_label))
    AND (?3 IS NULL OR ?3 = (SELECT scene FROM scene_image_scene WHERE image_id = i.id)))
WHERE turn <= 24"""


def number(parameters: Parameters, key: str) -> int | None:
    return int(parameters[key]) if key in parameters else None


def overview(database: Database, _: Parameters) -> Row:
    return {
        "name": database.path and database.path.name,
        "has_run": database.value("SELECT EXISTS (SELECT 1 FROM scene_run)"),
        "labels": database.column("SELECT name FROM scene_label ORDER BY name"),
        "splits": database.column(DISTINCT.format(column="split", table="scene_image")),
        "scenes": database.column(DISTINCT.format(column="scene", table="scene_image_scene")),
    }


def lists(database: Database, _: Parameters) -> list[Row]:
    return database.rows(LIST_SIZES)


def findings(database: Database, parameters: Parameters) -> list[Row]:
    """`list` is one of LISTS, or a kind. It goes on after the finding `from`."""
    name = parameters["list"]
    sql = FINDINGS.format(
        chosen=LISTS.get(name, f"f.kind = ?1 AND {UNDECIDED}"),
        order="f.id" if name == "to_label" else "f.score DESC, f.id",
    )
    return database.rows(sql, name, number(parameters, "from"), parameters.get("label"), PAGE)


def image(database: Database, parameters: Parameters) -> Row | None:
    image_id = int(parameters["id"])
    # All from one state of the database.
    with database.connection:
        found = database.rows(
            """SELECT id, name, split, width, height,
                      (SELECT scene FROM scene_image_scene WHERE image_id = i.id) AS scene,
                      (SELECT coalesce(max(id), 0) FROM scene_edit WHERE image_id = i.id) AS seen
               FROM scene_image AS i WHERE id = ?""",
            image_id,
        )
        objects = database.rows(OBJECTS, image_id)
        waiting = database.rows(
            "SELECT id, action, suggestion, x, y, w, h FROM scene_open_finding WHERE image_id = ?",
            image_id,
        )
    for row in objects:
        row["polygon"] = json.loads(row["polygon"] or "[]")
    return found[0] | {"objects": objects, "findings": waiting} if found else None


def examples(database: Database, parameters: Parameters) -> list[Row]:
    """Those that still have the label."""
    sql = """SELECT o.image_id, x, y, w, h, width, height FROM scene_example AS e
        CROSS JOIN scene_image AS i ON i.id = e.image_id
        CROSS JOIN (SELECT a.image_id, a.region_id, label_id FROM scene_annotation AS a) AS o
          ON o.image_id = e.image_id AND o.region_id IS e.region_id
        LEFT JOIN scene_region AS r ON r.id = e.region_id
        WHERE e.label = ?1 AND label_id = (SELECT id FROM scene_label WHERE name = ?1)"""
    return database.rows(sql, parameters["label"])


def images(database: Database, parameters: Parameters) -> list[Row]:
    if "like" in parameters:
        found = database.rows(LOOKALIKES, int(parameters["like"]), as_options(top_k=PAGE))
    else:
        filters = [parameters.get(key) for key in ("split", "scene", "label")]
        found = database.rows(IMAGES, number(parameters, "from"), *filters, PAGE)
    boxes = """SELECT x, y, w, h, label FROM scene_objects
        WHERE image_id = ? AND score IS NULL AND label NOT NULL LIMIT 100"""
    return [row | {"objects": database.rows(boxes, row["id"])} for row in found]


def balance(database: Database, _: Parameters) -> list[Row]:
    return database.rows(BALANCE)


def detector(database: Database, parameters: Parameters) -> Row:
    sources = database.column(DETECTORS)
    if not sources:
        return {"sources": []}
    source = parameters.get("source", sources[0])
    database.value("DROP TABLE IF EXISTS temp.predicted")
    database.value(PREDICTED, source)
    chosen = {"source": source, "images": "predicted"}
    weaknesses = "SELECT * FROM scene_weaknesses((SELECT model FROM scene_run ORDER BY id DESC), ?)"
    filters = [parameters.get(key) for key in ("label", "scene")]
    return {
        "sources": sources,
        "source": source,
        "weaknesses": database.rows(weaknesses, as_options(**chosen)),
        "mistakes": database.rows(MISTAKES, as_options(min_iou=0.5, **chosen), *filters),
    }
