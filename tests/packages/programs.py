"""Runs other programs for the tests."""

import subprocess
import sys
from pathlib import Path

from support import LIBRARY

BUILD = Path(LIBRARY).parent
SCRIPTS = Path(sys.executable).parent


def run(*command, status=0, **options):
    result = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def python(*arguments, **options):
    """Returns what it printed."""
    return run(sys.executable, "-B", *arguments, **options).stdout


def audit_command(*arguments, cwd, embed="none", **options):
    """Without a network, unless `embed` names one or is None."""
    network = [] if embed is None else ["--embed", embed]
    return run(SCRIPTS / "sqlite-scene", "audit", *arguments, *network, cwd=cwd, **options)
