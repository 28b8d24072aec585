"""Carries out the rows of scene_patch, so that each file is whole at every moment."""

import itertools
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from sqlite_scene.database import Database

# A moved picture is renamed, so its bytes are not needed.
PATCH = """
SELECT folder, path, iif(moved_from IS NULL, content, NULL), was, moved_from FROM scene_patch(?)"""


@dataclass
class FileChange:
    folder: Path
    name: str
    content: bytes | None
    was: str | None
    moved_from: str | None

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def removes(self) -> bool:
        return self.content is None and self.moved_from is None


def changes_of(database: Database, options: str) -> list[FileChange]:
    rows = database.connection.execute(PATCH, (options,))
    changes = [FileChange(Path(folder), *rest) for folder, *rest in rows]
    # Renaming takes a moved file from its old place.
    moved = {change.moved_from for change in changes}
    return [change for change in changes if not (change.removes and change.name in moved)]


def require_unchanged(database: Database, change: FileChange) -> None:
    found = change.path.read_bytes() if change.path.exists() else None
    if database.value("SELECT scene_digest(?)", found) != change.was:
        raise ValueError(f"'{change.path}' has changed since it was read; audit the data set again")


def require_permission(change: FileChange) -> None:
    folder = next(parent for parent in change.path.parents if parent.exists())
    old = [(change.folder / change.moved_from).parent] if change.moved_from else []
    rewritten = [change.path] if change.content is not None and change.was else []
    for path in (folder, *old, *rewritten):
        if not os.access(path, os.W_OK):
            raise ValueError(f"cannot write to '{path}'; nothing was changed")


def replace(path: Path, content: bytes) -> None:
    # A second run uses the same name, and so clears up after one that was killed.
    scrap = path.with_name(".sqlite-scene-writing")
    scrap.unlink(missing_ok=True)
    try:
        with scrap.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, scrap)
        scrap.replace(path)
    except OSError as error:
        scrap.unlink(missing_ok=True)
        raise ValueError(f"cannot write '{path}': {error.strerror}") from error


def set_aside(path: Path) -> None:
    """Under a hidden name without a picture's ending, which no trainer reads."""
    names = (f".{path.name}{f'.{n}' if n > 1 else ''}.removed" for n in itertools.count(1))
    path.rename(next(aside for aside in map(path.with_name, names) if not os.path.lexists(aside)))


def sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def carry_out(database: Database, changes: list[FileChange]) -> None:
    for change in changes:
        require_permission(change)
    touched = set()
    for change in changes:
        require_unchanged(database, change)
        change.path.parent.mkdir(parents=True, exist_ok=True)
        touched.add(change.path.parent)
        if change.content is not None:
            replace(change.path.resolve(), change.content)
        elif change.moved_from:
            touched.add((change.folder / change.moved_from).parent)
            (change.folder / change.moved_from).rename(change.path)
        else:
            set_aside(change.path)
    # The database is about to note that the files have the edits.
    for folder in touched:
        sync(folder)
        # A trainer would take an empty folder for a class without pictures.
        if not any(folder.iterdir()):
            folder.rmdir()
