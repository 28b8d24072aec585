"""The command `sqlite-scene`."""

import argparse
import signal
import sys
from importlib.metadata import version

import apsw

from sqlite_scene.commands import apply, audit, diff, export, label, merge, review, split
from sqlite_scene.commands.shared import printable

FAILED = 2


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="sqlite-scene", epilog="The usual way is audit, then review, then apply."
    )
    parser.add_argument("--version", action="version", version=version("sqlite-scene"))
    verbs = parser.add_subparsers(required=True, metavar="VERB")
    for verb in (audit, review, apply, export, merge, diff, split, label):
        verb.add_to(verbs).set_defaults(run=verb.run)
    return parser.parse_args()


def main() -> int:
    # Python would see Ctrl-C only after the statement. Each is atomic, so ending at once is safe.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = parse_arguments()
    # A browser that closes its connection must not end the server.
    if arguments.run is not review.run:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        return int(arguments.run(arguments))
    except apsw.BusyError:
        cause = "the database is locked: another program is writing to it. Try again afterwards"
    # A traceback would also exit with 1, which says that the data set has faults.
    except Exception as error:
        cause = printable(error)
    print(f"sqlite-scene: {cause}", file=sys.stderr)
    return FAILED
