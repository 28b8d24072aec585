"""The command `sqlite-scene`."""

import argparse
import json
import os
import signal
import sys
from collections import Counter
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from sqlite_scene import hub
from sqlite_scene.audit import KINDS_OF_PICTURES, Audit, Contents, Outcome, Row

FOUND_FAULTS = 1
FAILED = 2


def score(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"a score is from 0 to 1, not {text}")
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"it must be 1 or more, not {text}")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="sqlite-scene")
    parser.add_argument("--version", action="version", version=version("sqlite-scene"))
    audit = parser.add_subparsers(required=True).add_parser(
        "audit",
        help="find likely mistakes in an annotated image data set",
        description="Imports a data set, trains on it, prints the worst findings and writes a "
        "report. The data set is only read.",
        epilog="It exits with 0 if it ran, 1 if a finding is above --fail-above, 2 on an error "
        "or if --fail-above is given and the data set could not be checked.",
    )
    add = audit.add_argument
    add("dataset", metavar="DATASET", help="a folder, or its data.yaml or annotation file")
    add("--format", help="the data set's format, if it should not be recognised")
    add("--image-root", metavar="FOLDER", help="the pictures, if they are not in a usual place")
    add("--predictions", metavar="PATH", help="your detector's boxes, as one more witness")
    add("--report", type=Path, default="scene-report.html", metavar="FILE", help="(%(default)s)")
    add("--database", type=Path, metavar="FILE", help="keep the corpus and the model here")
    add("--top", type=count, default=20, metavar="N", help="findings to print (%(default)s)")
    add("--min-score", type=score, default=0.5, metavar="SCORE", help="list from here (0.5)")
    add("--json", action="store_true", help="print every finding and flaw as JSON")
    add("--fail-above", type=score, metavar="SCORE", help="exit with 1 if a finding scores more")
    add(
        "--embed",
        default=hub.DEFAULT,
        metavar="MODEL",
        help="a name, a folder or none (%(default)s)",
    )
    add("--threads", type=count, metavar="N", help="(one a core)")
    return parser.parse_args()


def printable(text: object) -> str:
    """A data set's names must not steer the terminal or break the line."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def show(lines: list[str]) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def describe(contents: Contents) -> list[str]:
    lines = [f"Read {contents.images} images with {contents.labels} labels."]
    if contents.flaws:
        first = contents.flaws[0]
        lines.append(f"Flaws: {len(contents.flaws)}, such as {first['image']}: {first['message']}")
    return lines


def tally(findings: list[Row]) -> str:
    kinds = Counter(finding["kind"] for finding in findings).most_common()
    return ", ".join(f"{n} {kind}" for kind, n in kinds) or "none"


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


def check_outputs(report: Path, database: Path | None) -> None:
    """Before the long work, and not after it."""
    for path in filter(None, (report, database)):
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ValueError(f"cannot write the file '{path}'")
    if database and database.resolve() == report.resolve():
        raise ValueError("--report and --database name the same file")


def embed_by_extra(audit: Audit, model: str) -> None:
    # The library reads this as it loads.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        from sqlite_scene.embedding import embed_regions
    except ModuleNotFoundError as error:
        raise ValueError(f"'{model}' needs the extra sqlite-scene[embed] ({error})") from error
    embed_regions(audit.db, model)


def add_network(audit: Audit, model: str) -> str | None:
    """Returns what goes unchecked, if the network is out of reach."""
    if model == "none" or not audit.has_pictures():
        return None
    name = f"backbone {model}"
    # A folder's files may have changed since they were stored.
    if Path(model).is_dir() or not audit.has_model(name):
        try:
            folder = hub.backbone_folder(model)
        except hub.UnreachableError as error:
            return str(error)
        if folder is None:
            embed_by_extra(audit, model)
            return None
        audit.store_backbone(name, folder)
    audit.backbone = name
    return None


def require_checked(audit: Audit, outcome: Outcome) -> None:
    """A check in CI must not pass a data set that it could not look at."""
    if (share := audit.share_without_picture()) > 0.5:
        raise ValueError(
            f"the data set was not checked: {share:.0%} of its pictures are missing or broken, "
            "as they are when Git LFS has not fetched them"
        )
    if outcome.too_small:
        raise ValueError(f"the data set was not checked: {outcome.too_small}")


def run(arguments: argparse.Namespace) -> int:
    check_outputs(arguments.report, arguments.database)
    audit = Audit(
        str(arguments.database.resolve()) if arguments.database else "", arguments.threads
    )
    audit.read(arguments.dataset, format=arguments.format, image_root=arguments.image_root)
    if arguments.predictions:
        audit.read_predictions(arguments.predictions)
    contents = audit.contents()
    limit = 1 if arguments.fail_above is None else arguments.fail_above
    min_score = min(arguments.min_score, limit)
    if not arguments.json:
        show(describe(contents))
        if early := audit.findings(None, min_score, KINDS_OF_PICTURES):
            show([f"Pictures: {tally(early)}.", *listed(early[: arguments.top]), ""])
    not_checked = add_network(audit, arguments.embed)
    # Training looks at each picture once, so embeddings are worth storing only for a later run.
    if audit.backbone and arguments.database:
        audit.embed()
    audit.train()
    outcome = audit.outcome(min_score)
    arguments.report.write_text(audit.report(min_score), "utf-8")
    if arguments.json:
        extras = {"not_checked": not_checked, "report": str(arguments.report)}
        print(json.dumps({**asdict(contents), **asdict(outcome), **extras}, indent=2))
    else:
        notes = (not_checked, outcome.too_small, outcome.boxes_not_checked)
        rest = [found for found in outcome.findings if found["kind"] not in KINDS_OF_PICTURES]
        show(
            [f"Note: {note}." for note in notes if note]
            + [f"Findings: {tally(outcome.findings)}.", *listed(rest[: arguments.top])]
            + ["", f"The report is in {arguments.report}."]
        )
    if arguments.fail_above is not None:
        require_checked(audit, outcome)
    return FOUND_FAULTS if any(finding["score"] > limit for finding in outcome.findings) else 0


def main() -> int:
    # Python would see Ctrl-C only after the statement. Each is atomic, so ending at once is safe.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    arguments = parse_arguments()
    try:
        return run(arguments)
    # A traceback would also exit with 1, which says that the data set has faults.
    except Exception as error:
        print(f"sqlite-scene: {printable(error)}", file=sys.stderr)
        return FAILED
