"""`sqlite-scene export`"""

import argparse
from contextlib import closing
from pathlib import Path

from sqlite_scene import exporting
from sqlite_scene.commands import shared
from sqlite_scene.database import existing

CHOOSE = """
CREATE TEMP TABLE chosen AS SELECT id FROM scene_image
WHERE (?1 IS NULL OR split = ?1)
  AND (NOT ?2 OR id IN (SELECT image_id FROM scene_open_finding WHERE decision = 'rework'))
  AND (NOT ?3 OR id IN (SELECT image_id FROM scene_open_finding))"""


def add_to(verbs: shared.Verbs) -> argparse.ArgumentParser:
    summary = "write the data set, with your decisions, into a new folder"
    parser = shared.add_verb(verbs, "export", summary, reads=True)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="a new or empty one")
    add("--as", dest="writer", required=True, choices=exporting.FORMATS)
    add("--split", metavar="NAME", help="only this split")
    add("--rework", action="store_true", help="only the images that you have sent for rework")
    add("--suspects", action="store_true", help="only the images that have an open finding")
    add("--no-pictures", action="store_true", help="only the annotation files")
    return parser


def run(arguments: argparse.Namespace) -> int:
    exporting.require_empty(arguments.folder, existing(arguments.dataset))
    with closing(shared.read_dataset(arguments)) as database:
        database.value(CHOOSE, arguments.split, arguments.rework, arguments.suspects)
        summary = exporting.export(
            database,
            arguments.writer,
            arguments.folder,
            sends=arguments.rework or arguments.suspects,
            pictures=not arguments.no_pictures,
        )
    shared.show(summary)
    return 0
