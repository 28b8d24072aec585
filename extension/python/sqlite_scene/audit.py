"""The main job as a few statements: train on a data set, and keep its findings."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from sqlite_scene import hub
from sqlite_scene.database import IMPORT, PATIENCE, Database, Row

MODEL = "sqlite-scene audit"
# What can be found without a model.
KINDS_OF_PICTURES = ("bad_picture", "duplicate_image", "split_leak")
# Pictures that are embedded from one commit to the next.
BATCH = 128
FINDINGS = """
SELECT kind, image_id, name AS image, region_id, label, suggestion, score, reason, other_image_id,
       other_region_id, x, y, w, h
FROM scene_finding AS f LEFT JOIN scene_image AS i ON i.id = image_id
WHERE last_run = (SELECT max(id) FROM scene_run) AND (first_run = last_run OR NOT ?)
ORDER BY score DESC, f.id"""


@dataclass
class Contents:
    images: int
    labels: int
    # What was wrong with pictures and objects as they were read.
    flaws: list[Row]
    # Edits that the files have overruled.
    conflicts: list[Row]


@dataclass
class Outcome:
    # Why wrong and missing labels were not looked for.
    too_small: str | None
    # Why missing, loose and empty boxes were not.
    boxes_not_checked: str | None
    # The worst first.
    findings: list[Row]
    # Those that no earlier audit has listed. None at the first.
    new: list[Row] | None


class Audit:
    def __init__(self, database: Database) -> None:
        self.db = database
        self.backbone: str | None = None
        # A model that took minutes is worth a longer wait for the lock.
        database.connection.set_busy_timeout(6 * PATIENCE)

    def read_predictions(self, path: str) -> None:
        self.db.value(IMPORT, path, self.db.options(format="predictions"))

    def share_without_picture(self) -> float:
        sql = "SELECT avg(id NOT IN (SELECT image_id FROM scene_picture)) FROM scene_image"
        return float(self.db.value(sql))

    def contents(self) -> Contents:
        return Contents(
            images=self.db.value("SELECT count(*) FROM scene_image"),
            labels=self.db.count_labels(),
            flaws=self.db.rows(
                "SELECT name AS image, region_id, message FROM scene_flaw "
                "LEFT JOIN scene_image ON scene_image.id = image_id"
            ),
            conflicts=self.db.rows("SELECT image, region_id, message FROM scene_conflict"),
        )

    def add_network(self, model: str) -> str | None:
        """Returns what goes unchecked, if the network is out of reach."""
        if model == "none" or not self.db.value("SELECT EXISTS (SELECT 1 FROM scene_picture)"):
            return None
        name = f"backbone {model}"
        is_stored = self.db.value("SELECT count(*) FROM scene_model WHERE name = ?", name)
        # A folder's files may have changed since they were stored.
        if Path(model).is_dir() or not is_stored:
            try:
                folder = hub.backbone_folder(model)
            except hub.UnreachableError as error:
                return str(error)
            if folder is None:
                self.embed_by_extra(model)
                return None
            self.store_model(name, self.db.value("SELECT scene_backbone(?)", str(folder)))
        self.backbone = name
        # Training looks at each picture once, so embeddings are worth storing only for a later run.
        if self.db.path:
            self.embed()
        return None

    def embed_by_extra(self, model: str) -> None:
        # The library reads this as it loads.
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        try:
            from sqlite_scene.embedding import embed_regions
        except ModuleNotFoundError as error:
            raise ValueError(f"'{model}' needs the extra sqlite-scene[embed] ({error})") from error
        embed_regions(self.db.connection, model)

    def store_model(self, name: str, data: bytes) -> None:
        self.db.value("REPLACE INTO scene_model(name, data) VALUES (?, ?)", name, data)

    def embed(self) -> None:
        """Commits in batches, so that a run which is stopped can be continued."""
        connection = self.db.connection
        gone = "picture NOT IN (SELECT digest FROM scene_picture WHERE digest NOT NULL)"
        self.db.value(f"DELETE FROM scene_embedding WHERE {gone}")
        waiting = """SELECT count(DISTINCT digest) FROM scene_picture WHERE digest NOT IN (
            SELECT picture FROM scene_embedding WHERE backbone = ? AND resolution = ?)"""
        # One bar for all the batches takes the place of the extension's.
        connection.create_scalar_function("scene_progress", lambda *_: 0, 3)
        options = self.db.options(limit=1)
        with tqdm(desc="embedding", unit="picture", leave=False, disable=None) as bar:
            sql = "SELECT * FROM scene_embed(?, ?)"
            while batch := connection.execute(sql, (self.backbone, options)).fetchall():
                _, identity, resolution, _ = batch[0]
                bar.total = bar.total or self.db.value(waiting, identity, resolution)
                with self.db.writing():
                    connection.executemany("INSERT INTO scene_embedding VALUES (?, ?, ?, ?)", batch)
                bar.update(len(batch))
                options = self.db.options(limit=BATCH, resolution=resolution)
        connection.create_scalar_function("scene_progress", lambda *_: None, 3)

    def train(self) -> None:
        options = {"backbone": self.backbone, **json.loads(self.db.options())}
        # An INSERT that trained would hold the write lock all the while.
        self.store_model(MODEL, self.db.value("SELECT scene_train('vsim', ?)", json.dumps(options)))

    def findings_of_pictures(self, min_score: float) -> list[Row]:
        options = self.db.options(min_score=min_score, kinds=KINDS_OF_PICTURES)
        return self.db.rows("SELECT * FROM scene_audit(NULL, ?) ORDER BY score DESC", options)

    def info(self, key: str) -> str | None:
        found: str | None = self.db.value("SELECT scene_info(?) ->> ?", MODEL, key)
        return found

    def outcome(self, min_score: float) -> Outcome:
        # Gathering them first keeps the write lock short.
        gather = "CREATE TEMP TABLE found AS SELECT * FROM scene_review(?, ?)"
        self.db.value(gather, MODEL, self.db.options(min_score=min_score))
        with self.db.writing():
            self.db.value("INSERT INTO scene_keep SELECT * FROM temp.found ORDER BY rowid")
            self.db.value("DROP TABLE temp.found")
        runs = self.db.value("SELECT count(*) FROM scene_run")
        return Outcome(
            too_small=self.info("too_small"),
            boxes_not_checked=self.info("boxes_not_checked"),
            findings=self.db.rows(FINDINGS, False),
            new=self.db.rows(FINDINGS, True) if runs > 1 else None,
        )

    def report(self, min_score: float) -> str:
        options = self.db.options(min_score=min_score)
        return str(self.db.value("SELECT scene_report(?, ?)", MODEL, options))
