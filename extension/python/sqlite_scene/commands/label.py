"""`sqlite-scene label`"""

import argparse
from contextlib import closing
from pathlib import Path

from sqlite_scene import exporting
from sqlite_scene.audit import MODEL, Audit
from sqlite_scene.commands import shared
from sqlite_scene.commands.shared import count, score, show
from sqlite_scene.database import existing

CHOOSE = """
CREATE TEMP TABLE chosen AS SELECT image_id AS id, image, rank, reason FROM scene_next(?, ?)"""
PROPOSE = """
CREATE TEMP TABLE proposed AS SELECT * FROM scene_proposals(?, ?) WHERE score >= ?"""
NO_PROPOSALS = """
CREATE TEMP TABLE proposed(image_id, image, x, y, w, h, label, score, objectness, rank)"""
# A picture comes before the boxes that are drawn on it.
KEEP = """
INSERT INTO scene_keep(kind, image_id, suggestion, score, reason, x, y, w, h, action, remedy)
SELECT kind, id, label, score, reason, x, y, w, h, action, remedy FROM (
  SELECT 'to_label' AS kind, id, NULL AS label, NULL AS score, reason, NULL AS x, NULL AS y,
         NULL AS w, NULL AS h, NULL AS action, NULL AS remedy, rank, 0 AS turn
  FROM temp.chosen
  UNION ALL
  SELECT 'proposal', c.id, label, score, 'This box is model-labelled: nobody has checked it yet.',
         x, y, w, h, 'add_box', 'Add this box as ' || label, c.rank, p.rank
  FROM temp.chosen AS c JOIN temp.proposed AS p ON p.image_id = c.id
  ORDER BY rank, turn)"""


def add_to(verbs: shared.Verbs) -> argparse.ArgumentParser:
    summary = "choose the unlabelled pictures to do next, and draw boxes on them in advance"
    parser = shared.add_verb(verbs, "label", summary, reads=True)
    add = parser.add_argument
    add("--count", type=count, default=200, metavar="N", help="pictures to choose (%(default)s)")
    add("--min-score", type=score, default=0.4, metavar="SCORE", help="of a box (%(default)s)")
    add("--to", type=Path, metavar="FOLDER", help="also export them, for a labelling tool")
    add("--as", dest="writer", choices=exporting.OF_TOOLS, default="label_studio")
    shared.add_network_option(parser)
    return parser


def choose(audit: Audit, arguments: argparse.Namespace) -> None:
    database = audit.db
    waiting = """SELECT count(*) FROM scene_picture
        WHERE image_id NOT IN (SELECT image_id FROM scene_annotation WHERE score IS NULL)"""
    if not database.value(waiting):
        raise ValueError(f"'{arguments.dataset}' has no picture without labels")
    unreachable = audit.add_network(arguments.embed)
    if not audit.backbone:
        raise ValueError(unreachable or "choosing pictures needs a DINOv2 network; see --embed")
    has_boxes = database.value(
        "SELECT count(*) FROM scene_annotation WHERE score IS NULL AND region_id NOT NULL"
    )
    if has_boxes:
        audit.train()
    model = MODEL if has_boxes else audit.backbone
    database.value(CHOOSE, model, database.options(top_k=arguments.count))
    if has_boxes and not audit.info("boxes_not_checked"):
        options = database.options(images="chosen", top_k=100)
        database.value(PROPOSE, MODEL, options, arguments.min_score)
    else:
        show("Note: too few pictures have boxes to learn from, so none are drawn in advance.")
        database.value(NO_PROPOSALS)
    with database.writing():
        database.value("DELETE FROM scene_finding WHERE last_run IS NULL AND decision IS NULL")
        database.value(KEEP)


def run(arguments: argparse.Namespace) -> int:
    if arguments.to:
        exporting.require_empty(arguments.to, existing(arguments.dataset))
    with closing(shared.read_dataset(arguments)) as database:
        choose(Audit(database), arguments)
        names = database.column("SELECT image FROM temp.chosen ORDER BY rank")
        boxes = database.value("SELECT count(*) FROM temp.proposed")
        show(*names, f"Chose {len(names)} pictures, with {boxes} model-labelled boxes.")
        if arguments.to:
            show(exporting.export(database, arguments.writer, arguments.to, sends=True))
        else:
            show("Label them with sqlite-scene review.")
    return 0
