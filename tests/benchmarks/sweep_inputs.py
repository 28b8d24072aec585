"""Data sets of awkward shapes, put together from real photographs. Each is a COCO folder."""

import itertools
import json

import numpy as np
from harness import SCRATCH
from PIL import Image
from support import DATA


def write_coco(name, scenes):
    """Each scene is a picture and its objects: a label, and a box in fractions of the picture."""
    folder = SCRATCH / name
    (folder / "images").mkdir(parents=True)
    images, objects, labels = [], [], {}
    for image, (picture, boxes) in enumerate(scenes):
        picture.save(folder / f"images/{image}.jpg", quality=90)
        width, height = picture.size
        images.append({"id": image, "file_name": f"{image}.jpg", "width": width, "height": height})
        for label, box in boxes:
            category = labels.setdefault(label, len(labels))
            pixels = (np.array(box) * (width, height, width, height)).tolist()
            objects.append(
                {"id": len(objects), "image_id": image, "category_id": category, "bbox": pixels}
            )
    categories = [{"id": number, "name": label} for label, number in labels.items()]
    content = {"images": images, "annotations": objects, "categories": categories}
    (folder / "instances.json").write_text(json.dumps(content))
    return folder


def yolo_scenes(pictures, labels):
    for path in sorted(labels.glob("*.txt")):
        table = [line.split() for line in path.read_text().splitlines()]
        boxes = [(row[0], *map(float, row[1:])) for row in table]
        if boxes:
            picture = Image.open(pictures / f"{path.stem}.jpg").convert("RGB")
            yield picture, [(f"c{n}", (x - w / 2, y - h / 2, w, h)) for n, x, y, w, h in boxes]


def thumbnails():
    return yolo_scenes(DATA / "coco256/images/train", DATA / "coco256/labels/train")


def small():
    """100 pictures of 256 x 256."""
    return itertools.islice(thumbnails(), 100)


def photographs():
    """40 pictures of 12 megapixels. Grain makes their files as large as a camera's."""
    grain = np.random.default_rng(0).integers(0, 16, (3000, 4000, 1), "uint8")
    for picture, boxes in itertools.islice(thumbnails(), 40):
        enlarged = np.minimum(picture.resize((4000, 3000), Image.Resampling.BILINEAR), 240)
        yield Image.fromarray(enlarged + grain), boxes


def many_labels():
    """300 pictures, whose boxes are dealt out to 1,000 labels."""
    turn = itertools.cycle(range(1000))
    for picture, boxes in itertools.islice(thumbnails(), 300):
        yield picture, [(f"c{next(turn)}", box) for _, box in boxes]


def crowds():
    """30 mosaics, with 500 regions each."""
    side = 10
    tiles = thumbnails()
    for _ in range(30):
        mosaic = Image.new("RGB", (side * 128, side * 128))
        objects = []
        for row, column in itertools.product(range(side), repeat=2):
            picture, boxes = next(tiles)
            mosaic.paste(picture.reduce(2), (column * 128, row * 128))
            objects += [(name, np.add(box, (column, row, 0, 0)) / side) for name, box in boxes]
        yield mosaic, objects[:500]
