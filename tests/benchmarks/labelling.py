"""Region labelling: quality, speed and memory."""

import itertools
import os
import signal
import statistics
import subprocess
import time
from pathlib import Path

from harness import coco256, show, timed, training
from support import DATA, LIBRARY, connect, evaluate, info, load, one, rows, train


def show_quality(name, db, model, **selection):
    plain = evaluate(db, model, **selection)
    known = evaluate(db, model, use_labels=True, **selection)
    for evidence, scores, prefix in (
        ("appearance alone", plain, "appearance_"),
        ("no label known", plain, ""),
        ("use_labels", known, ""),
    ):
        metrics = {
            metric: scores[prefix + metric] for metric in ("accuracy", "map", "log_loss", "ece")
        }
        show(f"{name}, {evidence}", regions=scores["regions"], **metrics)


def quality():
    db = connect(coco256())
    show("model", MB=one(db, "SELECT length(data) / 1e6 FROM scene_model WHERE name = 'm'"))
    show_quality("coco256 val", db, "m", split="val")
    show(
        "paper preset, training",
        seconds=timed(train, db, "paper", split="train", preset="paper")[0],
    )
    show_quality("coco256 val, paper preset", db, "paper", split="val")
    db = connect()
    load(db, DATA / "msrc21")
    show("msrc21, training", seconds=timed(train, db)[0], images=info(db)["images"])
    show_quality("msrc21 out of fold", db, "m")


def latency():
    db = connect(coco256())
    first, *others = [
        id for (id,) in rows(db, "SELECT id FROM scene_image WHERE split = 'val' LIMIT 501")
    ]
    query = "SELECT * FROM scene_posterior('m') WHERE image_id = ?"
    show("first image, with decoding the model", ms=1000 * timed(rows, db, query, first)[0])
    # Each image is asked for once, so no answer comes from the cache.
    times = sorted(1000 * timed(rows, db, query, image)[0] for image in others)
    show("one new image", median_ms=statistics.median(times), worst_ms=times[-1])
    shell = ["sqlite3", ":memory:", f".load {LIBRARY}"]
    times = [1000 * timed(subprocess.run, shell, check=True)[0] for _ in range(100)]
    show("start the shell and load", median_ms=statistics.median(times))


def interrupts():
    db = connect(coco256())
    polls = []
    db.set_progress_handler(lambda: polls.append(time.perf_counter()), 100)
    train(db, "polled", split="train")
    show(
        "longest time without a check for Ctrl-C",
        seconds=max(b - a for a, b in itertools.pairwise(polls)),
    )
    delays = []
    for share in (0.02, 0.2, 0.5, 0.8):
        shell = ["sqlite3", coco256(), f".load {LIBRARY}", training("stopped", split="train")]
        with subprocess.Popen(shell, stderr=subprocess.DEVNULL) as process:
            time.sleep(share * (polls[-1] - polls[0]))
            process.send_signal(signal.SIGINT)
            delays.append(timed(process.wait)[0])
    assert one(db, "SELECT count(*) FROM scene_model WHERE name = 'stopped'") == 0
    show("Ctrl-C until the shell has ended", worst_seconds=max(delays))


def kernels():
    # A machine may pin OpenBLAS to older kernels, which would slow FAISS down.
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")
    }
    program = Path(LIBRARY).parent / "tests/kernels_benchmark"
    subprocess.run([program, DATA / "coco256/images/val"], check=True, env=environment)


BENCHMARKS = (quality, latency, interrupts, kernels)
