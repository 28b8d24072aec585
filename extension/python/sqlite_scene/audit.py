"""The main job as a few statements: import a data set, train on it, and list its findings."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import apsw
from tqdm import tqdm

import sqlite_scene

MODEL = "sqlite-scene audit"
# What can be found without a model, and with one however little it was trained on.
KINDS_OF_PICTURES = ("bad_picture", "duplicate_image", "split_leak")
KINDS_WITHOUT_LABELS = ("odd_box", "empty_box", "duplicate_box", "label_alias", "unknown_label")
# Pictures that are embedded from one commit to the next.
BATCH = 128
# How long to wait for another connection that is writing, in milliseconds.
PATIENCE = 60_000
Row = dict[str, Any]


@dataclass
class Contents:
    images: int
    labels: int
    # What was wrong with pictures and objects as they were read.
    flaws: list[Row]


@dataclass
class Outcome:
    # Why wrong and missing labels were not looked for.
    too_small: str | None
    # Why missing, loose and empty boxes were not.
    boxes_not_checked: str | None
    # The worst first.
    findings: list[Row]


def as_options(**options: object) -> str:
    return json.dumps({key: value for key, value in options.items() if value is not None})


class Audit:
    def __init__(self, database: str, threads: int | None) -> None:
        """An empty path gives a temporary database."""
        self.threads = threads
        self.backbone: str | None = None
        self.db = apsw.Connection(database)
        self.db.set_busy_timeout(PATIENCE)
        sqlite_scene.load(self.db)

    def rows(self, sql: str, *parameters: str | bytes | None) -> list[Row]:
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

    def read_predictions(self, path: str) -> None:
        sql = "INSERT INTO scene_import SELECT * FROM scene_read(?, ?)"
        self.rows(sql, path, as_options(threads=self.threads, format="predictions"))

    def share_without_picture(self) -> float:
        sql = "SELECT avg(id NOT IN (SELECT image_id FROM scene_picture)) FROM scene_image"
        return float(self.value(sql))

    def contents(self) -> Contents:
        return Contents(
            images=self.value("SELECT count(*) FROM scene_image"),
            labels=self.count_labels(),
            flaws=self.rows(
                "SELECT name AS image, region_id, message FROM scene_flaw "
                "LEFT JOIN scene_image ON scene_image.id = image_id"
            ),
        )

    def has_pictures(self) -> bool:
        return bool(self.value("SELECT EXISTS (SELECT 1 FROM scene_picture)"))

    def has_model(self, name: str) -> bool:
        return bool(self.value("SELECT count(*) FROM scene_model WHERE name = ?", name))

    def store_backbone(self, name: str, folder: Path) -> None:
        data = self.value("SELECT scene_backbone(?)", str(folder))
        self.rows("REPLACE INTO scene_model(name, data) VALUES (?, ?)", name, data)

    def embed(self) -> None:
        """Commits in batches, so that a run which is stopped can be continued."""
        gone = "picture NOT IN (SELECT digest FROM scene_picture WHERE digest NOT NULL)"
        self.rows(f"DELETE FROM scene_embedding WHERE {gone}")
        waiting = """SELECT count(DISTINCT digest) FROM scene_picture WHERE digest NOT IN (
            SELECT picture FROM scene_embedding WHERE backbone = ? AND resolution = ?)"""
        # One bar for all the batches takes the place of the extension's.
        self.db.create_scalar_function("scene_progress", lambda *_: 0, 3)
        options = as_options(threads=self.threads, limit=1)
        with tqdm(desc="embedding", unit="picture", leave=False, disable=None) as bar:
            sql = "SELECT * FROM scene_embed(?, ?)"
            while batch := self.db.execute(sql, (self.backbone, options)).fetchall():
                _, identity, resolution, _ = batch[0]
                bar.total = bar.total or self.db.execute(waiting, (identity, resolution)).get
                with self.db:
                    self.db.executemany("INSERT INTO scene_embedding VALUES (?, ?, ?, ?)", batch)
                bar.update(len(batch))
                options = as_options(threads=self.threads, limit=BATCH, resolution=resolution)
        self.db.create_scalar_function("scene_progress", lambda *_: None, 3)

    def train(self) -> None:
        options = {"backbone": self.backbone, **json.loads(as_options(threads=self.threads))}
        # An INSERT that trained would hold the write lock all the while.
        model = self.value("SELECT scene_train('vsim', ?)", json.dumps(options))
        self.rows("REPLACE INTO scene_model(name, data) VALUES (?, ?)", MODEL, model)

    def findings(self, model: str | None, min_score: float, kinds: object) -> list[Row]:
        options = as_options(threads=self.threads, min_score=min_score, kinds=kinds)
        return self.rows("SELECT * FROM scene_audit(?, ?) ORDER BY score DESC", model, options)

    def outcome(self, min_score: float) -> Outcome:
        too_small = self.value("SELECT scene_info(?) ->> 'too_small'", MODEL)
        boxes_not_checked = self.value("SELECT scene_info(?) ->> 'boxes_not_checked'", MODEL)
        kinds = KINDS_OF_PICTURES + KINDS_WITHOUT_LABELS if too_small else None
        return Outcome(too_small, boxes_not_checked, self.findings(MODEL, min_score, kinds))

    def report(self, min_score: float) -> str:
        options = as_options(threads=self.threads, min_score=min_score)
        return str(self.value("SELECT scene_report(?, ?)", MODEL, options))
