"""Draws a small YOLO data set in which only context can tell some labels apart.

A boat is drawn exactly like a car, a sheep like a cloud, and an apple like a buoy or a balloon.
The backgrounds are the same in every kind of scene, so the other objects are the only clue.
A few labels are wrong, for the audit to find.
"""

import argparse
import random
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageDraw

SIDE = 192
CELL = SIDE // 3
Colour = tuple[int, int, int]
Box = tuple[int, int, int, int]


class Pen:
    """Draws in a box whose corners are (0, 0) and (1, 1), with colours that vary a little."""

    def __init__(self, picture: Image.Image, box: Box, rng: random.Random) -> None:
        self.draw = ImageDraw.Draw(picture)
        self.box = box
        self.shade = rng.randint(-20, 20)

    def points(self, values: tuple[float, ...]) -> list[float]:
        x, y, w, h = self.box
        return [y + v * h if i % 2 else x + v * w for i, v in enumerate(values)]

    def ink(self, colour: Colour) -> tuple[int, ...]:
        return tuple(max(0, min(255, level + self.shade)) for level in colour)

    def polygon(self, colour: Colour, *values: float) -> None:
        self.draw.polygon(self.points(values), fill=self.ink(colour))

    def rectangle(self, colour: Colour, *values: float) -> None:
        self.draw.rectangle(self.points(values), fill=self.ink(colour))

    def ellipse(self, colour: Colour, *values: float) -> None:
        self.draw.ellipse(self.points(values), fill=self.ink(colour))


WHITE, RED, DARK = (245, 245, 240), (205, 50, 45), (45, 45, 55)
GREEN, BROWN, YELLOW = (50, 140, 65), (120, 80, 45), (245, 200, 50)
BLUE, ORANGE, PURPLE = (50, 90, 180), (240, 135, 40), (150, 70, 175)


def vehicle(pen: Pen) -> None:
    pen.rectangle(BLUE, 0.3, 0, 0.7, 0.5)
    pen.rectangle(WHITE, 0.4, 0.12, 0.6, 0.4)
    pen.polygon(BLUE, 0, 0.5, 1, 0.5, 0.9, 1, 0.1, 1)


def puff(pen: Pen) -> None:
    pen.ellipse(WHITE, 0, 0.3, 0.6, 1)
    pen.ellipse(WHITE, 0.4, 0.3, 1, 1)
    pen.ellipse(WHITE, 0.2, 0, 0.8, 0.8)


def ball(pen: Pen) -> None:
    pen.ellipse(RED, 0, 0, 1, 1)
    pen.ellipse(WHITE, 0.2, 0.2, 0.35, 0.35)


def tree(pen: Pen) -> None:
    pen.rectangle(BROWN, 0.4, 0.6, 0.6, 1)
    pen.ellipse(GREEN, 0, 0, 1, 0.75)


def barn(pen: Pen) -> None:
    pen.rectangle(BROWN, 0.1, 0.4, 0.9, 1)
    pen.polygon(DARK, 0, 0.4, 0.5, 0, 1, 0.4)
    pen.rectangle(WHITE, 0.4, 0.6, 0.6, 1)


def lighthouse(pen: Pen) -> None:
    pen.polygon(WHITE, 0.25, 0.2, 0.75, 0.2, 1, 1, 0, 1)
    pen.rectangle(RED, 0.15, 0.5, 0.85, 0.65)
    pen.rectangle(YELLOW, 0.3, 0, 0.7, 0.2)


def fish(pen: Pen) -> None:
    pen.ellipse(ORANGE, 0, 0, 0.75, 1)
    pen.polygon(ORANGE, 0.6, 0.5, 1, 0, 1, 1)
    pen.ellipse(DARK, 0.15, 0.3, 0.25, 0.5)


def traffic_light(pen: Pen) -> None:
    pen.rectangle(DARK, 0, 0, 1, 1)
    for row, colour in enumerate((RED, YELLOW, GREEN)):
        pen.ellipse(colour, 0.2, 0.06 + row * 0.31, 0.8, 0.32 + row * 0.31)


def cone(pen: Pen) -> None:
    pen.polygon(ORANGE, 0.5, 0, 1, 1, 0, 1)
    pen.polygon(WHITE, 0.3, 0.4, 0.7, 0.4, 0.8, 0.6, 0.2, 0.6)


def sun(pen: Pen) -> None:
    pen.polygon(ORANGE, 0.5, 0, 1, 0.5, 0.5, 1, 0, 0.5)
    pen.ellipse(YELLOW, 0.12, 0.12, 0.88, 0.88)


def kite(pen: Pen) -> None:
    pen.polygon(PURPLE, 0.5, 0, 1, 0.35, 0.5, 1, 0, 0.35)


# How each label is drawn, and its width over its height.
SHAPES: dict[str, tuple[Callable[[Pen], None], float]] = {
    "apple": (ball, 1),
    "balloon": (ball, 1),
    "barn": (barn, 1.1),
    "boat": (vehicle, 1.8),
    "buoy": (ball, 1),
    "car": (vehicle, 1.8),
    "cloud": (puff, 1.5),
    "cone": (cone, 0.8),
    "fish": (fish, 1.8),
    "kite": (kite, 0.7),
    "lighthouse": (lighthouse, 0.45),
    "sheep": (puff, 1.5),
    "sun": (sun, 1),
    "traffic light": (traffic_light, 0.45),
    "tree": (tree, 0.8),
}
# The labels that give each kind of scene away, and those that look like another scene's.
SCENES = {
    "farm": (["barn", "tree"], ["sheep", "apple"]),
    "harbour": (["lighthouse", "fish"], ["boat", "buoy"]),
    "street": (["traffic light", "cone"], ["car"]),
    "sky": (["sun", "kite"], ["cloud", "balloon"]),
}


def draw_scene(rng: random.Random) -> tuple[Image.Image, list[tuple[str, Box]]]:
    telling, lookalikes = rng.choice(list(SCENES.values()))
    labels = rng.choices(telling, k=rng.randint(1, 3)) + rng.choices(
        lookalikes, k=rng.randint(1, 3)
    )
    ground = tuple(rng.randint(150, 205) for _ in range(3))
    # Soft blotches, so that no two pictures are alike.
    blotches = bytes(level + rng.randint(-22, 22) for _ in range(36) for level in ground)
    picture = Image.frombytes("RGB", (6, 6), blotches).resize(
        (SIDE, SIDE), Image.Resampling.BICUBIC
    )
    objects = []
    for label, cell in zip(labels, rng.sample(range(9), len(labels)), strict=True):
        shape, aspect = SHAPES[label]
        size = rng.randint(CELL // 2, CELL - 6)
        w, h = round(size * min(1, aspect)), round(size * min(1, 1 / aspect))
        x = cell % 3 * CELL + rng.randint(1, CELL - w - 1)
        y = cell // 3 * CELL + rng.randint(1, CELL - h - 1)
        shape(Pen(picture, (x, y, w, h), rng))
        objects.append((label, (x, y, w, h)))
    return picture, objects


def write_corpus(folder: Path, images: int = 500, seed: int = 0, slips: float = 0) -> None:
    """Every fifth image is in val. `slips` is the share of labels that are drawn at random."""
    rng = random.Random(seed)
    annotator = random.Random(seed + 1)
    names = list(SHAPES)
    for number in range(images):
        split = "val" if number % 5 == 4 else "train"
        picture, objects = draw_scene(rng)
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True, exist_ok=True)
        picture.save(folder / f"images/{split}/{number:04}.jpg", quality=90)
        rows = []
        for label, (x, y, w, h) in objects:
            fractions = " ".join(f"{value / SIDE:.6f}" for value in (x + w / 2, y + h / 2, w, h))
            given = annotator.choice(names) if annotator.random() < slips else label
            rows.append(f"{names.index(given)} {fractions}\n")
        (folder / f"labels/{split}/{number:04}.txt").write_text("".join(rows))
    listed = "".join(f"  - {name}\n" for name in names)
    (folder / "data.yaml").write_text(f"train: images/train\nval: images/val\nnames:\n{listed}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write_corpus(parser.parse_args().folder, slips=0.01)
