"""Trains on a data set, and plots each label's accuracy and the model's calibration.

Needs sqlite-scene, pandas and matplotlib.
"""

import argparse
import sqlite3

import matplotlib.pyplot as plt
import pandas as pd
import sqlite_scene

# Each image is scored by the parts of the model that never saw it, so no split is held out.
GUESSES = """
SELECT o.label AS given, p.probability, p.label = o.label AS correct
FROM scene_posterior('m', '{"top_k":1}') AS p
JOIN scene_objects AS o ON o.region_id = p.region_id AND o.image_id = p.image_id
WHERE o.score IS NULL AND o.label NOT NULL"""


def guesses_on(dataset: str) -> pd.DataFrame:
    db = sqlite3.connect("")
    sqlite_scene.load(db)
    db.execute("SELECT scene_init()")
    db.execute("INSERT INTO scene_import SELECT * FROM scene_read(?)", [dataset])
    [model] = db.execute("SELECT scene_train('vsim')").fetchone()
    db.execute("INSERT INTO scene_model(name, data) VALUES ('m', ?)", [model])
    return pd.read_sql_query(GUESSES, db)


def plot(guesses: pd.DataFrame, path: str) -> None:
    # A label with dollar signs is no formula.
    plt.rcParams["text.parse_math"] = False
    figure, (by_label, calibration) = plt.subplots(1, 2, figsize=(11, 5), layout="constrained")
    commonest = guesses["given"].value_counts().index[:20]
    accuracy = guesses.groupby("given")["correct"].mean()[commonest].sort_values()
    accuracy.plot.barh(ax=by_label, title="The commonest labels", xlabel="accuracy", ylabel="")
    bins = guesses.groupby(pd.cut(guesses["probability"], 10), observed=True)
    calibration.plot([0, 1], [0, 1], ":", color="grey")
    calibration.plot(bins["probability"].mean(), bins["correct"].mean(), "o-")
    calibration.set(title="Calibration", xlabel="probability", ylabel="accuracy")
    figure.savefig(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("picture", help="the file to write, such as plots.png")
    arguments = parser.parse_args()
    guesses = guesses_on(arguments.dataset)
    plot(guesses, arguments.picture)
    print(f"Accuracy {guesses['correct'].mean():.3f} on {len(guesses)} regions")
