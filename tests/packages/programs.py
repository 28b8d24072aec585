"""Runs other programs for the tests."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from support import LIBRARY

BUILD = Path(LIBRARY).parent
SCRIPTS = Path(sys.executable).parent


def run(*words, status=0, **options):
    result = subprocess.run(
        [str(word) for word in words], capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def python(*arguments, **options):
    """Returns what it printed."""
    return run(sys.executable, "-B", *arguments, **options).stdout


def command(*arguments, **options):
    return run(SCRIPTS / "sqlite-scene", *arguments, **options)


def audit_command(*arguments, cwd, embed="none", **options):
    """Without a network, unless `embed` names one or is None."""
    network = [] if embed is None else ["--embed", embed]
    return command("audit", *arguments, *network, cwd=cwd, **options)


@contextmanager
def review_server(dataset, cwd):
    """Gives its address. It is killed at the end, so that it can save nothing more."""
    words = [SCRIPTS / "sqlite-scene", "review", dataset, "--no-browser"]
    with subprocess.Popen(words, cwd=cwd, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.kill()


@contextmanager
def chromium():
    """Gives a context for pages, which can reach only this machine. A script's error fails it."""
    from playwright.sync_api import sync_playwright

    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        context = browser.new_context(viewport={"width": 1280, "height": 760})
        context.on("weberror", lambda error: errors.append(error.error))
        yield context
    assert errors == []
