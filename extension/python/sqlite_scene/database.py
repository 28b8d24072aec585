"""The database that the command keeps for a data set."""

import itertools
import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

import sqlite_scene

Row = dict[str, Any]
# How long to wait for another connection that is writing, in milliseconds.
PATIENCE = 10_000
# The data sets that have brought images, and not only a second set of boxes.
OWN_ORIGINS = "SELECT path FROM scene_origin WHERE id IN (SELECT origin_id FROM scene_image)"
IMPORT = "INSERT INTO scene_import SELECT * FROM scene_read(?, ?)"


def as_options(**options: object) -> str:
    return json.dumps({key: value for key, value in options.items() if value is not None})


def require_writable(path: Path) -> None:
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ValueError(f"cannot write the file '{path}'")


def existing(dataset: str) -> Path:
    """As scene_read knows it: a link to a file stands for that file in the link's folder."""
    path = Path(dataset)
    if not path.exists():
        raise ValueError(f"cannot read '{dataset}': No such file or directory")
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


class Database:
    def __init__(self, path: Path | None, threads: int | None = None) -> None:
        """Without a path, it is a temporary one."""
        self.path = path
        self.threads = threads
        is_new = path is not None and not path.exists()
        self.connection = apsw.Connection(str(path.absolute()) if path else "")
        self.connection.set_busy_timeout(PATIENCE)
        sqlite_scene.load(self.connection)
        if is_new:
            # The review app can then write while an audit reads.
            self.value("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self.connection.close()

    def rows(self, sql: str, *parameters: Any) -> list[Row]:
        cursor = self.connection.execute(sql, parameters)
        return [
            {column[0]: cell for column, cell in zip(cursor.get_description(), row, strict=True)}
            for row in cursor
        ]

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql, parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        return self.connection.execute(sql, parameters).get

    def options(self, **options: object) -> str:
        return as_options(threads=self.threads, **options)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that has the write lock from its start."""
        self.value("BEGIN IMMEDIATE")
        try:
            yield
            self.value("COMMIT")
        finally:
            if self.connection.in_transaction:
                self.value("ROLLBACK")

    def count_labels(self) -> int:
        return int(self.value("SELECT count(*) FROM scene_annotation WHERE score IS NULL"))

    def datasets(self) -> list[Path]:
        if not self.value("SELECT count(*) FROM sqlite_schema WHERE name = 'scene_origin'"):
            return []
        return [Path(path) for path in self.column(OWN_ORIGINS)]

    def holds(self, dataset: Path) -> bool:
        # Darknet's list of names stands for its folder.
        folder = dataset.parent if dataset.is_file() else None
        return any(path.is_relative_to(dataset) or path == folder for path in self.datasets())

    def holds_another(self, dataset: Path) -> bool:
        """One whose path is gone may be this one, after a move."""
        return not self.holds(dataset) and any(path.exists() for path in self.datasets())

    def refuse_another(self, other: Path) -> ValueError:
        return ValueError(
            f"'{self.path}' holds another data set, '{other}'; name another file with --database"
        )

    def reading_options(self) -> dict[str, str]:
        """Those with which the data set was read before."""
        kept = self.value("SELECT value FROM scene_meta WHERE key = 'reading_options'")
        return dict(json.loads(kept or "{}"))

    def merge_files(self, dataset: Path, where: str = "1") -> None:
        # A database that stores its pictures may be meant to travel alone.
        stores = self.value("SELECT count(*) > 0 AND count(path) = 0 FROM scene_picture")
        options = self.options(pictures="store" if stores else "link", **self.reading_options())
        self.value(f"{IMPORT} WHERE {where}", str(dataset), options)

    def read(self, dataset: Path, **given: str | None) -> None:
        """Imports the data set, or merges what has changed in it."""
        with self.writing():
            before = self.datasets()
            if self.holds_another(dataset):
                raise self.refuse_another(before[0])
            self.value("SELECT scene_init()")
            options = self.reading_options() | json.loads(as_options(**given))
            self.value("REPLACE INTO scene_meta VALUES ('reading_options', ?)", json.dumps(options))
            is_known = not before or self.holds(dataset)
            self.merge_files(dataset)
            if not is_known and (stayed := set(before) & set(self.datasets())):
                raise self.refuse_another(min(stayed))


def usual_path(dataset: Path) -> Path:
    """NAME.scene.db in the working folder, with a number if another data set has that name."""
    if dataset.is_dir():
        name = dataset.name
    else:
        name = dataset.parent.name if dataset.suffix in (".yaml", ".yml") else dataset.stem
    for number in itertools.count(1):
        path = Path(f"{name}.scene.db" if number == 1 else f"{name}-{number}.scene.db")
        if not path.exists():
            break
        with closing(Database(path)) as database:
            if not database.holds_another(dataset):
                break
    return path
