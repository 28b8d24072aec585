"""Plants known faults, for tests and benchmarks. Each function returns what it changed."""

import io
import random
from collections import Counter

from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from support import add, encoded, one, rows

GIVEN = "SELECT region_id, label FROM scene_objects WHERE region_id AND score IS NULL ORDER BY 1"
LABEL_ID = "(SELECT id FROM scene_label WHERE name = ?)"
MOVE = "UPDATE scene_region SET (x, y, w, h) = (?, ?, ?, ?) WHERE id = ?"
RELABEL = f"UPDATE scene_annotation SET label_id = {LABEL_ID}"


def redraw_labels(db, how, share=0.05, seed=0):
    """`how` is "uniform", "frequency", or a partner for each. Returns {region: true label}."""
    rng = random.Random(seed)
    given = rows(db, GIVEN)
    every = [label for _, label in given]
    pool = every if how == "frequency" else sorted(set(every))
    changed = dict(rng.sample(given, round(share * len(given))))
    db.execute("BEGIN")
    for region, label in changed.items():
        wrong = how[label] if isinstance(how, dict) else label
        while wrong == label:
            wrong = rng.choice(pool)
        rows(db, f"{RELABEL} WHERE region_id = ? AND score IS NULL", wrong, region)
    db.execute("COMMIT")
    return changed


def swap_labels(db, pairs, share=0.05, seed=0):
    """A share of the regions that have a label of a pair get the other. Returns as above."""
    partners = dict(pairs) | {second: first for first, second in pairs}
    given = [(region, label) for region, label in rows(db, GIVEN) if label in partners]
    changed = dict(random.Random(seed).sample(given, round(share * len(given))))
    db.execute("BEGIN")
    for region, label in changed.items():
        rows(db, f"{RELABEL} WHERE region_id = ? AND score IS NULL", partners[label], region)
    db.execute("COMMIT")
    return changed


def confusable_partners(db, model):
    """For each label, the other one to which its regions' looks give the most probability."""
    given = dict(rows(db, GIVEN))
    mass = {label: Counter() for label in given.values()}
    sql = """SELECT region_id, label, appearance FROM scene_posterior(?, '{"top_k":0}')"""
    for region, label, probability in db.execute(sql, [model]):
        if label != given[region]:
            mass[given[region]][label] += probability
    counts = Counter(given.values())
    # Damped by frequency, or the commonest label would be nearly every label's partner.
    return {
        label: max(others, key=lambda other: others[other] / counts[other] ** 0.5)
        for label, others in mass.items()
    }


def _regions(db, count, rng):
    sql = "SELECT region_id, image, x, y, w, h, label FROM scene_objects WHERE score IS NULL"
    return rng.sample(rows(db, sql + " AND region_id ORDER BY 1"), count)


def repeat_boxes(db, count, seed=0):
    """Each side is moved by up to 3% of the box."""
    rng = random.Random(seed)
    added = set()
    for _, image, x, y, w, h, label in _regions(db, count, rng):
        dx, dy, dw, dh = (rng.uniform(-0.03, 0.03) * side for side in (w, h, w, h))
        add(db, image=image, x=x + dx, y=y + dy, w=w + dw, h=h + dh, label=label)
        added.add(one(db, "SELECT max(id) FROM scene_region"))
    return added


def distort_boxes(db, count, seed=0):
    """A box shrinks to a dot or a sliver, or grows to nearly the whole frame."""
    rng = random.Random(seed)
    chosen = _regions(db, count, rng)
    for region, image, x, y, w, h, _ in chosen:
        [(width, height)] = rows(db, "SELECT width, height FROM scene_image WHERE name = ?", image)
        box = rng.choice(
            [
                (x, y, w / 20, h / 20),
                (x, y, w / 20, h),
                (x, y, w, h / 20),
                (0.02 * width, 0.02 * height, 0.96 * width, 0.96 * height),
            ]
        )
        rows(db, MOVE, *box, region)
    return {region for region, *_ in chosen}


def overlap(a, b):
    """The intersection over union of two boxes (x, y, w, h)."""
    across = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    down = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    shared = max(across, 0) * max(down, 0)
    return shared and shared / (a[2] * a[3] + b[2] * b[3] - shared)


def loosened(box, frame, rng):
    """Each edge moves by a normal draw of a quarter of the side, within the frame."""
    x, y, w, h = box
    while True:
        left, right = (min(max(rng.gauss(at, w / 4), 0), frame[0]) for at in (x, x + w))
        top, bottom = (min(max(rng.gauss(at, h / 4), 0), frame[1]) for at in (y, y + h))
        loose = (left, top, right - left, bottom - top)
        if min(loose[2:]) > 0 and 0.35 <= overlap(loose, box) <= 0.65:
            return loose


def spoil_boxes(db, share=0.05, seed=0):
    """Deletes a share of the boxes, and loosens another.

    Returns the deleted ones as (image, label, box), and {loosened region: its true box}.
    """
    rng = random.Random(seed)
    count = round(share * len(rows(db, GIVEN)))
    chosen = _regions(db, 2 * count, rng)
    db.execute("BEGIN")
    for region, *_ in chosen[:count]:
        rows(db, "DELETE FROM scene_region WHERE id = ?", region)
    loose = {region: (image, box) for region, image, *box, _ in chosen[count:] if min(box[2:]) > 0}
    for region, (image, box) in loose.items():
        [frame] = rows(db, "SELECT width, height FROM scene_image WHERE name = ?", image)
        rows(db, MOVE, *loosened(box, frame, rng), region)
    db.execute("COMMIT")
    deleted = [(image, label, box) for _, image, *box, label in chosen[:count]]
    return deleted, {region: box for region, (_, box) in loose.items()}


def drop_labels(db, count, seed=0):
    """Deletes all of one label's regions in an image that has others. Returns (image id, label)."""
    rng = random.Random(seed)
    sql = "SELECT image_id FROM scene_objects GROUP BY 1 HAVING count(DISTINCT label) > 1"
    dropped = set()
    for (image,) in rng.sample(rows(db, sql), count):
        of_image = "FROM scene_objects WHERE image_id = ? AND score IS NULL"
        (label,) = rng.choice(rows(db, f"SELECT DISTINCT label {of_image} ORDER BY 1", image))
        sql = f"DELETE FROM scene_region WHERE id IN (SELECT region_id {of_image} AND label = ?)"
        rows(db, sql, image, label)
        dropped.add((image, label))
    return dropped


def _pictures(db, count, rng):
    sql = "SELECT id, split, data FROM scene_image JOIN scene_pixels ON image_id = id ORDER BY 1"
    for image, split, data in rng.sample(rows(db, sql), count):
        yield image, split, Image.open(io.BytesIO(data)).convert("RGB")


def part_of(picture, left, top, side):
    """All three are fractions of the picture."""
    width, height = picture.size
    return picture.crop((left * width, top * height, (left + side) * width, (top + side) * height))


SPOILERS = (
    lambda picture: Image.new("RGB", picture.size, picture.getpixel((0, 0))),
    lambda picture: ImageEnhance.Brightness(picture).enhance(0.1),
    lambda picture: picture.filter(ImageFilter.GaussianBlur(picture.width / 85)),
)
COPIERS = (
    lambda picture: picture,
    lambda picture: picture.resize((picture.width * 2 // 3, picture.height * 2 // 3)),
    lambda picture: ImageEnhance.Brightness(picture).enhance(1.2),
    lambda picture: ImageOps.crop(picture, picture.width // 50),
    ImageOps.mirror,
    ImageOps.grayscale,
    lambda picture: picture.transpose(Image.Transpose.ROTATE_90),
    lambda picture: picture.rotate(12, Image.Resampling.BILINEAR),
    lambda picture: part_of(picture, 0.2, 0.05, 0.8).resize(picture.size),
    lambda picture: ImageOps.flip(part_of(picture, 0.02, 0.1, 0.85)).rotate(-5, expand=True),
)


def spoil_pictures(db, count, seed=0):
    spoiled = set()
    for turn, (image, _, picture) in enumerate(_pictures(db, count, random.Random(seed))):
        data = encoded(SPOILERS[turn % len(SPOILERS)](picture), "JPEG")
        rows(db, "UPDATE scene_pixels SET data = ? WHERE image_id = ?", data, image)
        spoiled.add(image)
    return spoiled


def copy_pictures(db, count, split=None, seed=0):
    """Each copy is saved again as a JPEG, in `split` or else in its original's."""
    copies = set()
    for turn, (image, own, picture) in enumerate(_pictures(db, count, random.Random(seed))):
        name = f"copy {seed} of {image}"
        data = encoded(COPIERS[turn % len(COPIERS)](picture), "JPEG", quality=60)
        add(db, image=name, split=split or own, pixels=data)
        copies.add(one(db, "SELECT id FROM scene_image WHERE name = ?", name))
    return copies


def add_frames(db, count, seed=0):
    """Films each image with a shaky hand: shifted, zoomed and lit anew, with its boxes.

    Returns {new region: the region that it shows}.
    """
    rng = random.Random(seed)
    shown = {}
    images = "SELECT id, name, split, data FROM scene_image JOIN scene_pixels ON image_id = id"
    boxes = (
        "SELECT region_id, x, y, w, h, label FROM scene_objects WHERE image_id = ? AND region_id"
    )
    db.execute("BEGIN")
    for image, name, split, data in rows(db, images):
        picture = Image.open(io.BytesIO(data)).convert("RGB")
        width, height = picture.size
        for frame in range(count):
            side = rng.uniform(0.85, 0.97)
            left, top = (rng.uniform(0, 1 - side) for _ in range(2))
            shot = part_of(picture, left, top, side).resize(picture.size)
            shot = ImageEnhance.Brightness(shot).enhance(rng.uniform(0.85, 1.15))
            own = {"image": f"{name} frame {frame}", "split": split}
            add(db, **own, width=width, height=height, pixels=encoded(shot, "JPEG", quality=80))
            for region, x, y, w, h, label in rows(db, boxes, image):
                x0, x1 = (min(max((at - left * width) / side, 0), width) for at in (x, x + w))
                y0, y1 = (min(max((at - top * height) / side, 0), height) for at in (y, y + h))
                if min(x1 - x0, y1 - y0) > 2:
                    add(db, **own, x=x0, y=y0, w=x1 - x0, h=y1 - y0, label=label)
                    shown[one(db, "SELECT max(id) FROM scene_region")] = region
    db.execute("COMMIT")
    return shown


def give_alias(db, label, alias):
    """In a third of the images."""
    add(db, label=alias)
    rows(db, f"{RELABEL} WHERE label_id = {LABEL_ID} AND image_id % 3 = 0", alias, label)


def split_labels(db, count, seed=0):
    """Gives labels an alias: the name in capitals or in the plural, or a new word."""
    sql = "SELECT DISTINCT label FROM scene_objects WHERE label NOT NULL ORDER BY 1"
    pairs = set()
    for turn, (label,) in enumerate(random.Random(seed).sample(rows(db, sql), count)):
        alias = (label.title(), label + "s", f"thing {turn}")[turn % 3]
        give_alias(db, label, alias)
        pairs.add(frozenset((label, alias)))
    return pairs
