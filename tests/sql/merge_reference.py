"""What a data set and its database should hold, in a few dictionaries.

Each box lies in a cell of its own, so the cell says which box is which.
"""

from dataclasses import dataclass, field, replace

LABELS = ["cat", "dog", "owl"]
CELLS = range(5)
SHIFTS = [0, 2, 4]


@dataclass(frozen=True)
class Box:
    image: int
    cell: int
    label: str
    shift: int
    vector: bool = False
    verdict: bool = False

    @property
    def value(self):
        return self.label, self.shift


@dataclass
class File:
    name: str
    picture: int
    # {cell: (label, shift)}
    boxes: dict = field(default_factory=dict)


class Reference:
    """Images are known by their file's number. A new box has a negative id, until it is seen."""

    def __init__(self):
        self.files = {}
        self.read = {}
        self.region_of = {}
        # {number: (name, picture)}
        self.images = {}
        self.boxes = {}
        self.conflicts = 0

    def add(self, box):
        region = min([0, *self.boxes]) - 1
        self.boxes[region] = box
        return region

    def change(self, region, label, shift):
        box = self.boxes[region]
        vector = box.vector and shift == box.shift
        verdict = box.verdict and (label, shift) == box.value
        self.boxes[region] = replace(box, label=label, shift=shift, vector=vector, verdict=verdict)

    def delete_image(self, number):
        self.images.pop(number, None)
        self.boxes = {region: box for region, box in self.boxes.items() if box.image != number}

    def merge(self):
        """Counts the conflicts over boxes. Those over whole images are not its business."""
        for number in self.read.keys() - self.files.keys():
            self.delete_image(number)
            del self.read[number]
        for number, file in self.files.items():
            old = self.read.get(number)
            if number not in self.images:
                if old and (old.picture, old.boxes) == (file.picture, file.boxes):
                    continue
                old = File(file.name, file.picture)
            self.images[number] = file.name, file.picture
            for region, box in self.boxes.items():
                if box.image == number and old.picture != file.picture:
                    self.boxes[region] = replace(box, vector=False, verdict=False)
            for cell in CELLS:
                self.merge_cell(number, cell, old.boxes.get(cell), file.boxes.get(cell))
            self.read[number] = replace(file, boxes=dict(file.boxes))

    def merge_cell(self, number, cell, old, new):
        if old == new:
            return
        place = number, cell
        region = self.region_of.pop(place, None) if old else None
        box = self.boxes.get(region)
        if old and (box.value not in (old, new) if box else new):
            self.conflicts += 1
        if not new:
            self.boxes.pop(region, None)
        elif box:
            self.change(region, *new)
            self.region_of[place] = region
        else:
            own = [
                region
                for region, box in self.boxes.items()
                if not old
                and (box.image, box.cell, box.value) == (number, cell, new)
                and region != self.region_of.get(place)
            ]
            self.region_of[place] = min(own) if own else self.add(Box(number, cell, *new))
