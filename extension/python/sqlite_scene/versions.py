"""Sets another version of a data set beside the one in a database."""

from pathlib import Path

from sqlite_scene.database import IMPORT, Database, Row, as_options

SOURCE = "other version"
COMPARE = "SELECT * FROM scene_compare(?)"
ITS_ORIGINS = f"SELECT id FROM scene_origin WHERE path GLOB '*#{SOURCE}'"
# The images that both have.
SHARED = f"""
CREATE TEMP TABLE shared AS SELECT DISTINCT image_id FROM scene_origin_image AS o
JOIN scene_image AS i ON i.id = image_id
WHERE o.origin_id IN ({ITS_ORIGINS}) AND i.origin_id IS NOT o.origin_id"""
UNKNOWN = f"SELECT name FROM scene_image WHERE origin_id IN ({ITS_ORIGINS}) ORDER BY name"


def attach(database: Database, path: Path, reader: str | None) -> list[str]:
    """Returns the names of the images that only it has."""
    options = database.options(source=SOURCE, attach=True, pictures="link", format=reader)
    database.value(IMPORT, str(path), options)
    database.value(SHARED)
    if not database.value("SELECT count(*) FROM temp.shared"):
        raise ValueError(f"no image of '{path}' has the name or the picture of one in the data set")
    return database.column(UNKNOWN)


def detach(database: Database) -> None:
    """Without a trace in the history."""
    for origin in database.column(ITS_ORIGINS):
        database.value("DELETE FROM scene_origin WHERE id = ?", origin)
        database.value("DELETE FROM scene_edit WHERE subject = 'origin' AND origin_id = ?", origin)


def comparing(**options: object) -> str:
    return as_options(source=SOURCE, images="shared", **options)


def differences(database: Database, **options: object) -> list[Row]:
    return database.rows(f"{COMPARE} WHERE change <> 'same'", comparing(**options))


def described(row: Row) -> str:
    labels = dict.fromkeys(filter(None, (row["other_label"], row["label"])))
    overlap = f" (IoU {row['iou']:.2f})" if row["change"] == "moved" else ""
    return f"{row['image']}: {row['change']} {' as '.join(labels)}{overlap}"
