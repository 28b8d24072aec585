"""What the page can do. Each runs in a transaction, and sql/decisions.sql has the rules."""

from typing import Any

from sqlite_scene.database import Database, Row

NEWEST = "SELECT max(id) FROM scene_decision"


def box_of(request: Row) -> list[float | None]:
    return [float(side) for side in request["box"]] if request.get("box") else [None] * 4


def decide(database: Database, request: Row) -> Row:
    """Of several findings, those that have been overtaken are passed over."""
    made = []
    for finding in request["findings"]:
        is_open = database.value("SELECT count(*) FROM scene_open_finding WHERE id = ?", finding)
        if is_open or len(request["findings"]) == 1:
            values: list[Any] = [finding, request["decision"], request.get("label")]
            sql = "INSERT INTO scene_decide VALUES (?, ?, ?, ?, ?, ?, ?)"
            database.value(sql, *values, *box_of(request))
            made.append(database.value(NEWEST))
    return {"decisions": made}


def change(database: Database, request: Row) -> Row:
    values = [request.get(key) for key in ("action", "image", "region", "old_label", "label")]
    sql = "INSERT INTO scene_change VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    database.value(sql, *values, *box_of(request), int(request["seen"]))
    return {"decisions": [database.value(NEWEST)]}


def undo(database: Database, request: Row) -> Row:
    for decision in sorted(request["decisions"], reverse=True):
        database.value("INSERT INTO scene_take_back VALUES (?)", decision)
    return {}
