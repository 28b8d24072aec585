"""Runs both papers' experiments. Usage: papers.py BUILD DATA

DATA has the folders coco256 and sun09. The tables are printed as Markdown. The plots and the
databases go to BUILD/papers, in place of those of an earlier run. docs/papers.md reads the results.
"""

import csv
import gzip
import sqlite3
import sys
from pathlib import Path

import bootstrap
import rivals
from output import plot, print_grid, print_table


def open_database(build: Path, name: str) -> sqlite3.Connection:
    path = build / "papers" / f"{name}.db"
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    db = sqlite3.connect(path)
    db.enable_load_extension(True)
    db.load_extension(str(build / "scene"))
    db.execute("SELECT scene_init()").fetchall()
    return db


def run(db: sqlite3.Connection, script: str) -> None:
    db.executescript(Path(__file__).with_name(script).read_text())


def photographs(build: Path, name: str, data: Path) -> sqlite3.Connection:
    db = open_database(build, name)
    db.execute("INSERT INTO scene_import SELECT * FROM scene_read(?)", [str(data / "coco256")])
    run(db, "truth.sql")
    return db


def report_retrieval(db: sqlite3.Connection, name: str, plots: Path) -> None:
    run(db, "retrieval.sql")
    print_grid(db, f"Figure 9, {name}: accuracy of the top N labels", "SELECT * FROM top_labels")
    print_grid(
        db,
        f"Table 3, {name}: precision at 0.25 false positives an image, of the commonest labels",
        """SELECT method, label, precision FROM precision_at_fppi JOIN training_size USING (label)
        WHERE place <= 5 ORDER BY method, place""",
    )
    print_grid(
        db,
        f"Figure 10, {name}: the same by quarter of the labels",
        "SELECT * FROM precision_by_size",
    )
    for table in ("top_labels", "precision_by_size"):
        plot(db, plots / f"{name}_{table}.png", f"SELECT '{name}', * FROM {table}")


def regions(build: Path, data: Path) -> None:
    db = photographs(build, "regions", data)
    run(db, "regions.sql")
    run(db, "neighbours.sql")
    gains = "SELECT label, nnlda - neighbours AS gain FROM ap_gain ORDER BY gain"
    print_table(db, "Table 1: the highest gains in AP", f"{gains} DESC LIMIT 7")
    print_table(db, "Table 1: the lowest gains in AP", f"{gains} LIMIT 7")
    print_table(
        db,
        "Table 1: all labels",
        """SELECT avg(neighbours) AS neighbours, avg(nnlda) AS nnlda, count(*) AS labels,
        sum(nnlda > neighbours) AS gaining FROM ap_gain""",
    )
    plot(
        db,
        build / "papers/ap_gain.png",
        """SELECT 'nnLDA against nearest neighbours', 'a label',
        log10(examples) AS "log10 of its training examples", nnlda - neighbours AS "gain in AP"
        FROM ap_gain JOIN training_size USING (label)""",
        style="o",
    )
    rivals.correspondence_lda(db)
    rivals.total_scene_understanding(db)
    run(db, "scenes.sql")
    print_table(db, "Table 2: distance to the true scene", "SELECT * FROM scene_distance")
    report_retrieval(db, "coco256", build / "papers")


def detector(build: Path, data: Path) -> None:
    db = open_database(build, "detector")
    for text in (
        (data / "sun09/presence.csv").read_bytes(),
        gzip.decompress((data / "sun09/scores.csv.gz").read_bytes()),
    ):
        db.executemany(
            "INSERT INTO scene_import(image, split, label, score) VALUES (?, ?, ?, ?)",
            (
                (row["image"], row["split"], row["label"], row.get("score"))
                for row in csv.DictReader(text.decode().splitlines())
            ),
        )
    run(db, "truth.sql")
    rivals.context_tree(db)
    run(db, "detector.sql")
    report_retrieval(db, "sun09", build / "papers")


def dictionary(build: Path, data: Path) -> None:
    db = photographs(build, "dictionary", data)
    run(db, "dictionary.sql")
    if not db.execute("SELECT 1 FROM scored_label").fetchall():
        sys.exit("papers: no label has ten images outside the split train")
    print_grid(db, "The relational dictionary: mean ROC AUC", "SELECT * FROM mean_auc")
    bootstrap.compare_graphs(db)
    db.commit()
    print_grid(
        db, "The gain of pairs over words, with its 95% interval", "SELECT * FROM pairs_gain"
    )
    plot(
        db,
        build / "papers/roc.png",
        "SELECT label || ': ' || tagger, graph, false_positives, true_positives FROM roc",
        across=4,
        style="-",
    )


def main(arguments: list[str]) -> None:
    if len(arguments) != 2:
        sys.exit(__doc__)
    build, data = map(Path, arguments)
    for needed in ("coco256", "sun09/presence.csv", "sun09/scores.csv.gz"):
        if not (data / needed).exists():
            sys.exit(f"papers: {data / needed} does not exist; see docs/benchmarks.md for the data")
    for experiments in (regions, detector, dictionary):
        experiments(build, data)
    print(f"\nThe plots and the databases are in {build / 'papers'}")


if __name__ == "__main__":
    main(sys.argv[1:])
