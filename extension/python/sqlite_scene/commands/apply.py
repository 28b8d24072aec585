"""`sqlite-scene apply`"""

import argparse
import difflib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlite_scene.commands import shared
from sqlite_scene.commands.shared import counted, printable, show
from sqlite_scene.database import Database, existing
from sqlite_scene.patching import FileChange, carry_out, changes_of

EDITS_REMAIN = 1
LARGEST_SHOWN = 20_000_000
LONGEST_LINE = 2000
# A label that an import left out stays out.
KNOWN_LABELS = """label IS NULL
  OR label IN (SELECT name FROM scene_label UNION SELECT name FROM scene_origin_label)"""


def add_to(verbs: shared.Verbs) -> argparse.ArgumentParser:
    summary = "write your decisions into the data set's own files"
    parser = shared.add_verb(verbs, "apply", summary, reads=False)
    parser.add_argument("--dry-run", action="store_true", help="print the diff, and write nothing")
    return parser


def pieces(content: bytes) -> list[str]:
    """Its lines. JSON that is all on one line is cut between its objects."""
    return [
        piece
        for line in content.decode(errors="replace").splitlines()
        for piece in (re.split(r"(?<=\},)", line) if len(line) > LONGEST_LINE else [line])
    ]


def diff_of(change: FileChange) -> Iterator[str]:
    if change.content is None:
        moved = f"move {change.moved_from} to" if change.moved_from else "set aside"
        yield f"{moved} {change.name}"
    elif len(change.content) > LARGEST_SHOWN:
        yield f"change {change.name}, which is too large to show"
    else:
        old = change.path.read_bytes() if change.was else b""
        names = (f"a/{change.name}" if change.was else "/dev/null", f"b/{change.name}")
        yield from difflib.unified_diff(pieces(old), pieces(change.content), *names, lineterm="")


def apply(database: Database, dataset: Path, dry_run: bool) -> int:
    options = database.options(path=str(dataset), **database.reading_options())
    changes = changes_of(database, options)
    pending = database.rows("SELECT image, change, problem FROM scene_pending(?)", options)
    left = [edit for edit in pending if edit["problem"]]
    if dry_run:
        for change in changes:
            for line in diff_of(change):
                print("\t".join(map(printable, line.split("\t"))))
    else:
        carry_out(database, changes)
        # Also with no changes, since a run that was stopped may have made them all.
        database.merge_files(dataset, KNOWN_LABELS)
    edits = counted(len(pending) - len(left), "edit")
    files = counted(len(changes), "file")
    verb = "Would write" if dry_run else "Wrote"
    show(f"{verb} {edits} into {files}." if changes else "There is nothing to write.")
    if not dry_run and any(change.removes for change in changes):
        show("What was removed is still in its folder, hidden as .NAME.removed.")
    examples = {edit["problem"]: edit for edit in reversed(left)}
    for problem, number in Counter(edit["problem"] for edit in left).items():
        example = ": ".join(filter(None, (examples[problem]["image"], examples[problem]["change"])))
        show(f"Not written, and still pending: {counted(number, 'edit')}, such as {example}")
        show(f"  The reason: {problem}.")
    return EDITS_REMAIN if left else 0


def run(arguments: argparse.Namespace) -> int:
    # With the lock, no edit can come between the patch and the reading of its result.
    with closing(shared.open_kept(arguments)) as database, database.writing():
        return apply(database, existing(arguments.dataset), arguments.dry_run)
