"""`sqlite-scene diff`"""

import argparse
import json
from contextlib import closing

from sqlite_scene import versions
from sqlite_scene.commands.shared import Verbs, count, score, show, tally
from sqlite_scene.database import Database, existing

ONLY_IN_FIRST = f"""
SELECT name FROM scene_image
WHERE id NOT IN temp.shared AND origin_id NOT IN ({versions.ITS_ORIGINS}) ORDER BY name"""
BOX = "SELECT x, y, w, h FROM scene_region WHERE id = ?"


def add_to(verbs: Verbs) -> argparse.ArgumentParser:
    summary = "compare two versions, two annotators, or labels and predictions"
    parser = verbs.add_parser("diff", help=summary, description="Lists how B differs from A.")
    add = parser.add_argument
    add("first", metavar="A", help="a data set")
    add("second", metavar="B", help="another of the same images, in any format")
    add("--predictions", action="store_true", help="B is a detector's output")
    add("--min-score", type=score, default=0.5, metavar="SCORE", help="of a detection (0.5)")
    add("--min-iou", type=score, metavar="IOU", help="boxes that overlap this much are the same")
    add("--top", type=count, default=50, metavar="N", help="differences to print (%(default)s)")
    add("--json", action="store_true", help="print all of them as JSON")
    return parser


def run(arguments: argparse.Namespace) -> int:
    first, second = existing(arguments.first), existing(arguments.second)
    with closing(Database(None)) as database:
        database.read(first)
        gained = versions.attach(database, second, "predictions" if arguments.predictions else None)
        lost = database.column(ONLY_IN_FIRST)
        least_iou = 0.5 if arguments.predictions else 1
        rows = versions.differences(
            database,
            min_score=arguments.min_score,
            min_iou=least_iou if arguments.min_iou is None else arguments.min_iou,
        )
        if arguments.json:
            # The ids are those of a database that is about to go.
            for row in rows:
                del row["image_id"]
                row["box"] = database.value(BOX, row.pop("region_id"))
                row["other_box"] = database.value(BOX, row.pop("other_region_id"))
            print(
                json.dumps({"differences": rows, "only_in_a": lost, "only_in_b": gained}, indent=2)
            )
            return 0
    show(*map(versions.described, rows[: arguments.top]), f"Differences: {tally(rows, 'change')}.")
    for side, names in (("A", lost), ("B", gained)):
        if names:
            show(f"Images only in {side}: {len(names)}, such as {names[0]}")
    return 0
