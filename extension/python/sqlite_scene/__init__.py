"""Loads the sqlite-scene extension into a connection of sqlite3 or apsw."""

from pathlib import Path
from typing import Any, Protocol

__all__ = ["Connection", "load", "loadable_path"]


class Connection(Protocol):
    """A connection of sqlite3 or apsw."""

    def execute(self, sql: str, parameters: Any = ..., /) -> Any: ...


def loadable_path() -> str:
    """The library's file, as the shell's `.load` takes it."""
    return str(Path(__file__).with_name("scene.so"))


def load(
    connection: Connection, *, restricted: bool = False, pictures: str | Path | None = None
) -> None:
    """Adds the extension's functions, and leaves the loading of extensions switched off.

    `restricted` leaves out those that read files, train or write, for other people's SQL.
    `pictures` is the one folder from which linked pictures may be read. Without it, a restricted
    connection reads none, and any other reads them wherever they are.
    """
    if not (hasattr(connection, "enable_load_extension") and hasattr(connection, "load_extension")):
        raise RuntimeError(
            "this Python's sqlite3 module cannot load extensions. Connect with "
            "apsw.Connection(path) instead, which is installed with sqlite-scene, or use your "
            "distribution's Python"
        )
    connection.enable_load_extension(True)
    try:
        if restricted:
            # Before Python 3.12, the method takes no entry point.
            sql = "SELECT load_extension(?, 'sqlite3_scene_restricted_init')"
            connection.execute(sql, [loadable_path()]).fetchall()
        else:
            connection.load_extension(loadable_path())
    finally:
        connection.enable_load_extension(False)
    if pictures is not None:
        _name_picture_folder(connection, str(Path(pictures).absolute()))


def _name_picture_folder(connection: Any, folder: str) -> None:
    if hasattr(connection, "create_scalar_function"):
        connection.create_scalar_function("scene_picture_folder", lambda: folder, 0)
    else:
        connection.create_function("scene_picture_folder", 0, lambda: folder)
