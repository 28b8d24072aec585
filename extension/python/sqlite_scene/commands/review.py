"""`sqlite-scene review`"""

import argparse
import secrets
import socket
import threading
import webbrowser
from contextlib import closing

from sqlite_scene.commands import shared

LOOPBACK = "127.0.0.1"


def add_to(verbs: shared.Verbs) -> argparse.ArgumentParser:
    summary = "go through the findings in a browser, and mend the labels"
    parser = shared.add_verb(verbs, "review", summary, reads=False)
    parser.add_argument("--port", type=int, default=0, metavar="N", help="(any that is free)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    return parser


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise ValueError(f"cannot listen on port {port}: {error}") from error


def run(arguments: argparse.Namespace) -> int:
    # The other verbs start sooner without these.
    import waitress

    from sqlite_scene.review.app import create_app

    with closing(shared.open_kept(arguments)) as database, database.writing():
        path = database.path
    listener = listen(arguments.port)
    port = listener.getsockname()[1]
    token = secrets.token_urlsafe(24)
    address = f"http://{LOOPBACK}:{port}/{token}/"
    app = create_app(path, token)
    shared.show(f"Open {address}", "Every decision is saved at once. Press Ctrl-C to stop.")
    if not arguments.no_browser:
        # A browser for the terminal would keep the call from returning.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    # A browser opens six connections, and a decision must not wait behind six pictures.
    waitress.serve(app, sockets=[listener], threads=8, _quiet=True)
    return 0
