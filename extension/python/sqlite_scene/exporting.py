"""Writes the rows of scene_export into a folder."""

from pathlib import Path

from sqlite_scene.database import Database, as_options

FORMATS = ("coco", "csv", "cvat", "folder", "label_studio", "voc", "yolo")
# The formats of labelling tools, which can show suggestions.
OF_TOOLS = ("cvat", "label_studio")
NOTE_AS_SENT = """
INSERT OR IGNORE INTO scene_sent(image_id, last_edit, last_region)
SELECT id, (SELECT coalesce(max(id), 0) FROM scene_edit),
       (SELECT coalesce(max(id), 0) FROM scene_region)
FROM temp.chosen"""


def require_empty(folder: Path, dataset: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"'{folder}' is not an empty folder")
    if dataset.is_dir() and folder.resolve().is_relative_to(dataset):
        raise ValueError(f"'{folder}' lies in the data set, and would be read as part of it")


def export(database: Database, writer: str, folder: Path, *, sends: bool, **options: object) -> str:
    """Of the images in temp.chosen. `sends` says that they will come back. Returns a summary."""
    sql = "SELECT * FROM scene_export(?, ?)"
    if writer in OF_TOOLS:
        options["suggestions"] = sends
    chosen = as_options(images="chosen", **options)
    for name, content in database.connection.execute(sql, (writer, chosen)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    if sends or writer in OF_TOOLS:
        database.value(NOTE_AS_SENT)
    summary = f"Wrote {database.value('SELECT count(*) FROM temp.chosen')} images into {folder}."
    if (folder / "not_exported.txt").exists():
        summary += " What the format cannot hold is listed in not_exported.txt there."
    return summary
