"""The main job as a few statements: import a data set, train on it, and list its findings."""

import json
from dataclasses import dataclass
from typing import Any

import apsw

import sqlite_scene

MODEL = "sqlite-scene audit"
# What a model can find however little it was trained on.
KINDS_WITHOUT_LABELS = (
    "odd_box",
    "duplicate_box",
    "bad_picture",
    "duplicate_image",
    "split_leak",
    "label_alias",
    "unknown_label",
)
# How long to wait for another connection that is writing, in milliseconds.
PATIENCE = 60_000
Row = dict[str, Any]


@dataclass
class Outcome:
    images: int
    labels: int
    # What was wrong with pictures and objects as they were read.
    flaws: list[Row]
    # Why wrong and missing labels were not looked for.
    too_small: str | None
    # The worst first.
    findings: list[Row]


def as_options(**options: object) -> str:
    return json.dumps({key: value for key, value in options.items() if value is not None})


class Audit:
    def __init__(self, database: str, threads: int | None) -> None:
        """An empty path gives a temporary database."""
        self.threads = threads
        self.db = apsw.Connection(database)
        self.db.set_busy_timeout(PATIENCE)
        sqlite_scene.load(self.db)

    def rows(self, sql: str, *parameters: str | bytes) -> list[Row]:
        cursor = self.db.execute(sql, parameters)
        return [
            {column[0]: cell for column, cell in zip(cursor.get_description(), row, strict=True)}
            for row in cursor
        ]

    def value(self, sql: str, *parameters: str) -> Any:
        return self.db.execute(sql, parameters).get

    def count_labels(self) -> int:
        return int(self.value("SELECT count(*) FROM scene_annotation WHERE score IS NULL"))

    def read(self, dataset: str, **options: object) -> None:
        with self.db:
            self.value("SELECT scene_init()")
            # Reading without it would copy every picture into a database that links them.
            if self.value("SELECT count(path) FROM scene_picture"):
                options["pictures"] = "link"
            sql = "INSERT INTO scene_import SELECT * FROM scene_read(?, ?)"
            self.rows(sql, dataset, as_options(threads=self.threads, **options))
            if not self.count_labels():
                raise ValueError(f"'{dataset}' has no annotations with labels")

    def train(self) -> None:
        # An INSERT that trained would hold the write lock all the while.
        model = self.value("SELECT scene_train('vsim', ?)", as_options(threads=self.threads))
        self.rows("REPLACE INTO scene_model(name, data) VALUES (?, ?)", MODEL, model)

    def outcome(self, min_score: float) -> Outcome:
        too_small = self.value("SELECT scene_info(?) ->> 'too_small'", MODEL)
        kinds = KINDS_WITHOUT_LABELS if too_small else None
        options = as_options(threads=self.threads, min_score=min_score, kinds=kinds)
        return Outcome(
            images=self.value("SELECT count(*) FROM scene_image"),
            labels=self.count_labels(),
            flaws=self.rows(
                "SELECT name AS image, region_id, message FROM scene_flaw "
                "LEFT JOIN scene_image ON scene_image.id = image_id"
            ),
            too_small=too_small,
            findings=self.rows(
                "SELECT * FROM scene_audit(?, ?) ORDER BY score DESC", MODEL, options
            ),
        )

    def report(self, min_score: float) -> str:
        options = as_options(threads=self.threads, min_score=min_score)
        return str(self.value("SELECT scene_report(?, ?)", MODEL, options))
