"""The arguments and the printing that the verbs share."""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from sqlite_scene import hub
from sqlite_scene.database import Database, Row, existing, require_writable, usual_path

if TYPE_CHECKING:
    Verbs = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Verbs = argparse.Action


def score(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"a score is from 0 to 1, not {text}")
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"it must be 1 or more, not {text}")
    return int(text)


def add_verb(verbs: Verbs, name: str, summary: str, *, reads: bool) -> argparse.ArgumentParser:
    """One that works on a data set and its database. `reads` says that it imports the files."""
    parser = verbs.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="a folder, or its data.yaml or annotation file")
    add("--database", metavar="FILE", help="(NAME.scene.db); none for a temporary one")
    add("--threads", type=count, metavar="N", help="(one a core)")
    if reads:
        add("--format", help="the data set's format, if it should not be recognised")
        add("--image-root", metavar="FOLDER", help="the pictures, if they are not in a usual place")
    return parser


def add_network_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--embed",
        default=hub.DEFAULT,
        metavar="MODEL",
        help="a name, a folder or none (%(default)s)",
    )


def database_path(arguments: argparse.Namespace) -> Path | None:
    dataset = existing(arguments.dataset)
    if arguments.database == "none":
        return None
    return Path(arguments.database) if arguments.database else usual_path(dataset)


def read_dataset(arguments: argparse.Namespace, *, needs_labels: bool = False) -> Database:
    """Its database, made or brought up to date."""
    path = database_path(arguments)
    is_new = path is not None and not path.exists()
    if path:
        require_writable(path)
    database = Database(path, arguments.threads)
    root = arguments.image_root and str(existing(arguments.image_root))
    try:
        database.read(existing(arguments.dataset), format=arguments.format, image_root=root)
        if needs_labels and not database.count_labels():
            raise ValueError(f"'{arguments.dataset}' has no annotations with labels")
    except Exception:
        database.close()
        if path and is_new:
            path.unlink()
        raise
    return database


def open_kept(arguments: argparse.Namespace) -> Database:
    """Its database, as an earlier command left it."""
    path = database_path(arguments)
    if path is None or not path.is_file():
        raise ValueError(f"there is no database '{path}'; run sqlite-scene audit first")
    require_writable(path)
    database = Database(path, arguments.threads)
    if not database.holds(existing(arguments.dataset)):
        raise ValueError(
            f"'{path}' does not hold '{arguments.dataset}'; if that has moved, audit it again"
        )
    database.value("SELECT scene_init()")
    return database


def printable(text: object) -> str:
    """A data set's names must not steer the terminal or break the line."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def show(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def tally(rows: list[Row], column: str = "kind") -> str:
    counts = Counter(row[column] for row in rows).most_common()
    return ", ".join(f"{number} {value}" for value, number in counts) or "none"
