"""`sqlite-scene audit`"""

import argparse
import json
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from sqlite_scene.audit import KINDS_OF_PICTURES, Audit, Contents, Outcome
from sqlite_scene.commands import shared
from sqlite_scene.commands.shared import count, score, show, tally
from sqlite_scene.database import Row, require_writable

FOUND_FAULTS = 1


def add_to(verbs: shared.Verbs) -> argparse.ArgumentParser:
    summary = "find likely mistakes in an annotated image data set, which is only read"
    parser = shared.add_verb(verbs, "audit", summary, reads=True)
    parser.epilog = (
        "It exits with 0 if it ran, 1 if a finding is above --fail-above, 2 on an error "
        "or if --fail-above is given and the data set could not be checked."
    )
    add = parser.add_argument
    add("--predictions", metavar="PATH", help="your detector's boxes, as one more witness")
    add("--report", type=Path, default="scene-report.html", metavar="FILE", help="(%(default)s)")
    add("--top", type=count, default=20, metavar="N", help="findings to print (%(default)s)")
    add("--min-score", type=score, default=0.5, metavar="SCORE", help="list from here (0.5)")
    add("--json", action="store_true", help="print every finding and flaw as JSON")
    add("--fail-above", type=score, metavar="SCORE", help="exit with 1 if a finding scores more")
    shared.add_network_option(parser)
    return parser


def describe(contents: Contents) -> list[str]:
    lines = [f"Read {contents.images} images with {contents.labels} labels."]
    for name, rows in (("Flaws", contents.flaws), ("Conflicts", contents.conflicts)):
        if rows:
            lines.append(f"{name}: {len(rows)}, such as {rows[0]['image']}: {rows[0]['message']}")
    return lines


def listed(findings: list[Row]) -> list[str]:
    lines = []
    for finding in findings:
        region = f"region {finding['region_id']}" if finding["region_id"] is not None else None
        box = (
            None
            if finding["x"] is None
            else "box {x:.0f} {y:.0f} {w:.0f} {h:.0f}".format(**finding)
        )
        subject = "  ".join(filter(None, (finding["kind"], finding["image"], region, box)))
        lines += ["", f"{finding['score']:.2f}  {subject}", f"      {finding['reason']}"]
    return lines


def summarise(outcome: Outcome, top: int) -> list[str]:
    lines = [f"Findings: {tally(outcome.findings)}."]
    rest = [found for found in outcome.findings if found["kind"] not in KINDS_OF_PICTURES]
    if outcome.new is not None:
        lines.append(f"New since the last audit: {tally(outcome.new)}.")
        new = outcome.new[:top]
        rest = [found for found in rest if found not in new][: top - len(new)]
        lines += [*listed(new), *(["", "Of the others:"] if rest else [])]
    return lines + listed(rest[:top])


def require_checked(audit: Audit, outcome: Outcome) -> None:
    """A check in CI must not pass a data set that it could not look at."""
    if (share := audit.share_without_picture()) > 0.5:
        raise ValueError(
            f"the data set was not checked: {share:.0%} of its pictures are missing or broken, "
            "as they are when Git LFS has not fetched them"
        )
    if outcome.too_small:
        raise ValueError(f"the data set was not checked: {outcome.too_small}")


def check(audit: Audit, arguments: argparse.Namespace) -> int:
    if arguments.predictions:
        audit.read_predictions(arguments.predictions)
    contents = audit.contents()
    limit = 1 if arguments.fail_above is None else arguments.fail_above
    min_score = min(arguments.min_score, limit)
    if not arguments.json:
        show(*describe(contents))
        if early := audit.findings_of_pictures(min_score):
            show(f"Pictures: {tally(early)}.", *listed(early[: arguments.top]), "")
    not_checked = audit.add_network(arguments.embed)
    audit.train()
    outcome = audit.outcome(min_score)
    arguments.report.write_text(audit.report(min_score), "utf-8")
    kept = audit.db.path and str(audit.db.path)
    if arguments.json:
        extras = {"not_checked": not_checked, "report": str(arguments.report), "database": kept}
        print(json.dumps({**asdict(contents), **asdict(outcome), **extras}, indent=2))
    else:
        notes = (not_checked, outcome.too_small, outcome.boxes_not_checked)
        show(*(f"Note: {note}." for note in notes if note), *summarise(outcome, arguments.top), "")
        if kept:
            show(f"The findings are kept in {kept}. Go through them with sqlite-scene review.")
        show(f"The report is in {arguments.report}.")
    if arguments.fail_above is not None:
        require_checked(audit, outcome)
    return FOUND_FAULTS if any(finding["score"] > limit for finding in outcome.findings) else 0


def run(arguments: argparse.Namespace) -> int:
    # Before the long work, and not after it.
    require_writable(arguments.report)
    if (path := shared.database_path(arguments)) and path.resolve() == arguments.report.resolve():
        raise ValueError("--report and --database name the same file")
    with closing(shared.read_dataset(arguments, needs_labels=True)) as database:
        return check(Audit(database), arguments)
