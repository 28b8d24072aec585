"""Reading a large COCO file, and what other programs read in our exports."""

import contextlib
import io
import json
import math
import random
import sys
from collections import Counter

import numpy as np
import supervision
from harness import SCRATCH, measured_shell, show
from pycocotools import mask as masks
from pycocotools.coco import COCO
from support import DATA, connect, export, load, rows, write_files


def drawn_annotation(rng):
    """Like COCO's own: an outline of about 28 points, with two decimals."""
    x, y, radius = rng.uniform(120, 520), rng.uniform(120, 360), rng.uniform(5, 110)
    corners = rng.randint(8, 48)
    outline = [
        round(centre + radius * turn(math.tau * corner / corners), 2)
        for corner in range(corners)
        for centre, turn in ((x, math.cos), (y, math.sin))
    ]
    box = [round(value, 2) for value in (x - radius, y - radius, 2 * radius, 2 * radius)]
    entry = {"segmentation": [outline], "area": math.pi * radius**2, "iscrowd": 0, "bbox": box}
    return json.dumps({**entry, "category_id": rng.randint(1, 80)}, separators=(",", ":"))


def write_coco(path, megabytes):
    """With the proportions of COCO's instances_train2017.json, which has 450 MB."""
    rng = random.Random(0)
    images = [
        {"id": n, "file_name": f"{n:012}.jpg", "width": 640, "height": 480, "license": 1}
        | {"coco_url": f"http://example.org/train2017/{n:012}.jpg", "date_captured": "2013-11-14"}
        for n in range(262 * megabytes)
    ]
    categories = [{"id": n, "name": f"class {n}"} for n in range(1, 81)]
    shapes = [drawn_annotation(rng)[:-1] for _ in range(20_000)]
    with path.open("w") as file:
        size = file.write(json.dumps({"images": images, "categories": categories})[:-1])
        count = 0
        while size < megabytes * 10**6:
            count += 1
            size += file.write(', "annotations": [' if count == 1 else ",")
            ids = f',"image_id":{rng.randrange(len(images))},"id":{count}}}'
            size += file.write(rng.choice(shapes) + ids)
        file.write("]}")
    return count


def large_coco():
    for megabytes in (45, 450):
        file, database = SCRATCH / "large.json", SCRATCH / f"large{megabytes}.db"
        count = write_coco(file, megabytes)
        read = f"SELECT * FROM scene_read('{file}')"
        peer = SCRATCH / "load.py"
        peer.write_text(f"from pycocotools.coco import COCO\nCOCO({str(file)!r})\n")
        runs = {
            "pycocotools": measured_shell(":memory:", f".system {sys.executable} {peer}"),
            "scene_read": measured_shell(":memory:", f"SELECT count(polygon) FROM ({read})"),
            "import": measured_shell(
                database, "SELECT scene_init()", f"INSERT INTO scene_import {read}"
            ),
        }
        assert rows(connect(database), "SELECT count(polygon) FROM scene_region") == [(count,)]
        for name, (seconds, peak) in runs.items():
            show(f"{megabytes} MB, {count} objects, {name}", seconds=seconds, peak_MB=peak)
        database.unlink()
        file.unlink()


def exported(path, writer, **options):
    db = connect()
    load(db, DATA / path)
    folder = SCRATCH / f"{path} {writer} {len(options)}".replace("/", " ")
    return db, write_files(folder, export(db, writer, **options))


def coco_of(file):
    with contextlib.redirect_stdout(io.StringIO()):
        return COCO(file)


def objects_by_pycocotools(file):
    coco = coco_of(file)
    return Counter(
        (
            coco.imgs[entry["image_id"]]["file_name"].rpartition("/")[2],
            coco.cats[entry["category_id"]]["name"],
            *(entry[key] for key in ("image_id", "category_id", "iscrowd", "area")),
            tuple(entry["bbox"]),
            masks.encode(np.asfortranarray(coco.annToMask(entry)))["counts"],
        )
        for entry in coco.anns.values()
    )


def read_by_pycocotools():
    detections = "formats/coco-rle/panoptic_coco_detection_format.json"
    # The last has its masks in pictures, and COCO's own tools have made the RLE to compare with.
    for path, reference in (
        ("coco-polygons/instances.json",) * 2,
        (detections,) * 2,
        ("formats/coco-rle/panoptic_examples.json", detections),
    ):
        [file] = exported(path, "coco")[1].glob("annotations/*.json")
        ours, theirs = objects_by_pycocotools(file), objects_by_pycocotools(DATA / reference)
        show(f"{path}, masks to the pixel", objects=theirs.total(), same=(ours & theirs).total())
        assert ours == theirs


def read_by_supervision():
    """Each of its boxes against the stored one. It reads a YOLO polygon in whole pixels."""
    dataset = supervision.DetectionDataset
    readers = {
        "coco": lambda at: dataset.from_coco(at / "images", at / "annotations/instances.json"),
        "yolo": lambda at: dataset.from_yolo(at / "images", at / "labels", at / "data.yaml"),
        "voc": lambda at: dataset.from_pascal_voc(f"{at}/JPEGImages", f"{at}/Annotations"),
    }
    stored = (
        "SELECT label, x, y, x + w, y + h FROM scene_objects "
        "WHERE image = ? AND NOT (crowd AND ? = 'yolo') ORDER BY region_id"
    )
    for path in ("voc100/voc", "coco-polygons"):
        for writer, read in readers.items():
            db, folder = exported(path, writer)
            found = read(folder)
            gaps = []
            for image, objects in found.annotations.items():
                expected = rows(db, stored, image.rpartition("/")[2], writer)
                assert [found.classes[n] for n in objects.class_id] == [row[0] for row in expected]
                gaps += [abs(a - b[1:]).max() for a, b in zip(objects.xyxy, expected, strict=True)]
            show(f"{path} as {writer}", objects=len(gaps), largest_gap_px=float(max(gaps)))
            # It takes 1 from all four of VOC's corners, which are whole numbers.
            assert max(gaps) <= {"coco": 0.01, "yolo": 0.51, "voc": 1.51}[writer]


BENCHMARKS = (large_coco, read_by_pycocotools, read_by_supervision)
