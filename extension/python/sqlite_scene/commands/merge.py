"""`sqlite-scene merge`"""

import argparse
from contextlib import closing

from sqlite_scene import versions
from sqlite_scene.commands import shared
from sqlite_scene.commands.shared import show, tally
from sqlite_scene.database import existing

# Whoever reworked these has seen the finding, and left it as it was.
CLOSE_FINDINGS = """
INSERT INTO scene_decide(finding_id, decision) SELECT id, 'dismiss' FROM scene_open_finding
WHERE (decision = 'rework' OR last_run IS NULL) AND image_id IN temp.shared"""


def add_to(verbs: shared.Verbs) -> argparse.ArgumentParser:
    summary = "take back images that were exported, and reworked in another tool"
    parser = shared.add_verb(verbs, "merge", summary, reads=False)
    parser.add_argument("reworked", metavar="REWORKED", help="that tool's export, in any format")
    return parser


def run(arguments: argparse.Namespace) -> int:
    reworked = existing(arguments.reworked)
    with closing(shared.open_kept(arguments)) as database, database.writing():
        unknown = versions.attach(database, reworked, None)
        # A prediction that nobody has accepted is no label.
        taken = f"INSERT INTO scene_take {versions.COMPARE} WHERE score IS NULL"
        before = versions.differences(database)
        database.value(taken, versions.comparing())
        kept = versions.differences(database)
        database.value(CLOSE_FINDINGS)
        database.value("DELETE FROM scene_sent WHERE image_id IN temp.shared")
        versions.detach(database)
    show(f"Taken as edits: {tally([row for row in before if row not in kept], 'change')}.")
    if kept:
        show("Not taken, because you have changed these since they were exported:")
        show(*(f"  {versions.described(row)}" for row in kept))
    if unknown:
        show(f"Left out: {len(unknown)} images that the data set lacks, such as {unknown[0]}")
    show("Write the edits into your files with sqlite-scene apply.")
    return 0
