"""For each group of parsers, the files that the fuzzer writes and some sound contents of each."""

import json
import sqlite3
from contextlib import closing

import annotation_files as layouts
from support import ROOT, add, connect, export, plain_picture, rows
from test_export import COCO
from test_shapes import MASKS, OUTLINES

FIXTURE = ROOT / "tests/fixtures/version1.sqlite"
# What a data set has beside the file that is fuzzed.
SURROUNDINGS = {
    f"images/{layouts.NAME}": layouts.PICTURE,
    "rows/classes.txt": "cat\ndog",
    "declared/labels/val/a.txt": "0 .5 .5 .2 .2",
    "declared/images/val/a.png": plain_picture(),
    "painted/masks/a.png": plain_picture((8, 8), "red"),
}


def tables():
    db = connect()
    mask = json.dumps(COCO["annotations"][2]["segmentation"])
    for outline in ({"polygon": "[[1,1,5,1,5,5]]"}, {"mask": mask, "attributes": '{"a":[1]}'}):
        add(db, image="=a", width=100, height=50, label='"b', x=2, y=10, w=2, h=5, **outline)
    return {
        "a.csv": [
            *layouts.csv().values(),
            export(db, "csv")["annotations.csv"].decode(),
            'Title\r\nImageID;LabelName;Confidence;XMin;XMax;YMin;YMax\r\na;b;1;"0,1";0,5;0;1',
            "image\tclass_id\tcx\tcy\twidth\theight\tsplit\na\t1\t1,234.5\t2\t3\t4\tval",
        ]
    }


def lines():
    return {
        "rows/a.txt": ["0 .5 .5 .2 .2\n1 0,1 0,1 .9 .1 .5 .9 0.7\r\n# note"],
        "declared/data.yaml": ["path: ../x\nval: [images/val]\nnames: {0: a}\nkpt_shape: [1, 3]"],
        "painted/labelmap.txt": ["# label\nbackground:0,0,0::\ncow:255,0,0::"],
        "a.counts": ["2 0:1 5:2.5\n1 3:1\n", "2\n3\n2\n1 1 4\n2 3 1\n"],
    }


def trees():
    files = [*(layout() for layout in layouts.FORMATS), *MASKS, *(case[0] for case in OUTLINES)]
    files.append({"a.json": json.dumps(COCO)})
    texts = [(path, text) for layout in files for path, text in layout.items()]
    return {
        f"a{extension}": [text for path, text in texts if path.endswith(extension)]
        for extension in (".json", ".xml")
    }


def of_files(contents):
    """The files' names, and the inputs."""
    inputs = [
        bytes([number]) + text.encode()
        for number, texts in enumerate(contents.values())
        for text in texts
    ]
    return list(contents), inputs


def models():
    with closing(sqlite3.connect(f"file:{FIXTURE}?immutable=1", uri=True)) as db:
        blobs = rows(db, "SELECT data FROM scene_model")
        current = connect()
        db.backup(current)
    # Those go through the conversion of format 1, and these have a layout of their own.
    small = {"topics": 2, "iterations": 5}
    for kind, options in (
        ("lda", small),
        ("vsim", {**small, "preset": "paper", "visual_topics": 2, "folds": 2}),
        ("tagger", {"codebook": "codebook", "preset": "paper", "topics": 2, "folds": 2}),
    ):
        blobs += rows(current, "SELECT scene_train(?, ?)", kind, json.dumps(options))
    return [], [data for (data,) in blobs]


GROUPS = {
    "csv": lambda: of_files(tables()),
    "lines": lambda: of_files(lines()),
    "trees": lambda: of_files(trees()),
    "models": models,
}
