"""Import, features, training, posteriors and audit on coco256, beside Python libraries."""

import random
import shutil

import numpy as np
from harness import SCRATCH, measured_shell, show, training
from sklearn.metrics import average_precision_score
from support import DATA, connect, rows

# Of the stack's SIFT. On train, 4 was the most accurate of 4, 8 and 16. It is also our own.
STRIDES = (4, 8)


def with_slips_in_val(folder):
    """A copy in which 5% of val's labels are redrawn. Returns it, and val's true labels."""
    copy = shutil.copytree(folder, SCRATCH / "slipped", copy_function=shutil.copyfile)
    rng = random.Random(0)
    truth = []
    for path in sorted(copy.glob("labels/val/*.txt")):
        lines = [line.split() for line in path.read_text().splitlines()]
        truth += [int(line[0]) for line in lines]
        for line in lines:
            line[0] = str(rng.randrange(80)) if rng.random() < 0.05 else line[0]
        path.write_text("".join(" ".join(line) + "\n" for line in lines))
    return copy, np.array(truth)


def run_extension(folder):
    """Returns the seconds, and the given label, the guess and the doubt of each box of val."""
    database = SCRATCH / "whole_job.db"
    seconds, _ = measured_shell(
        database,
        "SELECT scene_init()",
        f"INSERT INTO scene_import SELECT * FROM scene_read('{folder}/data.yaml')",
        training("m", split="train"),
        """CREATE TABLE guess AS SELECT * FROM scene_posterior('m', '{"split":"val"}')""",
        """CREATE TABLE finding AS SELECT * FROM scene_audit('m', '{"min_score":0}')""",
    )
    found = rows(
        connect(database),
        "SELECT given.number, guessed.number, f.score FROM guess AS g "
        "JOIN finding AS f ON f.region_id = g.region_id AND kind = 'wrong_label' "
        "JOIN scene_label AS given ON given.name = f.label "
        "JOIN scene_label AS guessed ON guessed.name = g.label "
        "WHERE rank = 1 ORDER BY g.image, g.region_id",
    )
    return seconds, *np.array(found).T


def whole_job():
    from python_stack import run_stack

    folder, truth = with_slips_in_val(DATA / "coco256")
    seconds, given, guesses, doubts = run_extension(folder)

    def quality(guesses, doubts):
        precision = average_precision_score(given != truth, doubts)
        return {"accuracy": float(np.mean(guesses == truth)), "wrong_label_AP": precision}

    show("sqlite-scene", seconds=seconds, **quality(guesses, doubts))
    for stride in STRIDES:
        corpus, posteriors, doubts, stages = run_stack(folder, stride)
        val = corpus.fold < 0
        assert (corpus.labels[val] == given).all(), "the two have val's boxes in different orders"
        total = sum(stages.values())
        scores = quality(posteriors[val].argmax(axis=1), doubts[val])
        show(f"the stack, SIFT every {stride} pixels", seconds=total, **scores)
        show("  its seconds", **stages)
        show("  sqlite-scene beside it", times_as_fast=total / seconds)


BENCHMARKS = (whole_job,)
