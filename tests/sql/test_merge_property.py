"""Any sequence of file changes, edits, verdicts, imports and undos ends as the reference says.

SCENE_HISTORIES sets the number of sequences.
"""

import itertools
import json
import os
import random
import shutil
from dataclasses import replace

import pytest
from merge_reference import CELLS, LABELS, SHIFTS, Box, File, Reference
from support import add, connect, copy_of, dump, fails, one, plain_picture, rows, write_files

HISTORIES = int(os.environ.get("SCENE_HISTORIES", 24))
BOXES = """
SELECT region_id, image, round(x, 6), label, region_id IN (SELECT region_id FROM scene_feature),
       region_id IN (SELECT region_id FROM scene_checked)
FROM scene_objects"""
LABEL_ID = "(SELECT id FROM scene_label WHERE name = ?)"


def picture(number):
    return plain_picture((200, 50), (number % 256, number // 256, 0))


class Session:
    """Does each thing to the database and to the reference."""

    def __init__(self, folder, seed):
        self.rng = random.Random(seed)
        self.folder = folder
        self.db = connect()
        self.db.execute(f"PRAGMA recursive_triggers = {seed % 2}")
        self.db.execute("PRAGMA trusted_schema = OFF")
        self.options = json.dumps({"pictures": "link" if seed % 3 == 0 else "store"})
        self.model = Reference()
        self.numbers = itertools.count(1)
        self.seen = set()
        # (edit, region, the box before, the box after, the image's id and its picture's arrival)
        self.edits = []
        for _ in range(4):
            self.add_file()

    def pick(self, items):
        return self.rng.choice(sorted(items))

    def value(self):
        return self.pick(LABELS), self.pick(SHIFTS)

    def file(self):
        return self.model.files[self.pick(self.model.files)]

    def add_file(self):
        number = next(self.numbers)
        boxes = {cell: self.value() for cell in self.rng.sample(CELLS, 3)}
        self.model.files[number] = File(f"{number}.png", number, boxes)

    def remove_file(self):
        if len(self.model.files) > 2:
            del self.model.files[self.pick(self.model.files)]

    def rename_or_repaint(self):
        """Both at once would make it another image."""
        number = self.pick(self.model.files)
        file = self.model.files[number]
        if number % 2:
            file.name = f"{next(self.numbers)}.png"
        else:
            file.picture = next(self.numbers)

    def write_line(self):
        self.file().boxes[self.pick(CELLS)] = self.value()

    def remove_line(self):
        self.file().boxes.pop(self.pick(CELLS), None)

    def write_edit_back(self):
        box = self.model.boxes[self.pick(self.model.boxes)]
        if box.image in self.model.files:
            self.model.files[box.image].boxes[box.cell] = box.value

    def save(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        files = {"classes.txt": "\n".join(LABELS)}
        for file in self.model.files.values():
            lines = [
                f"{LABELS.index(label)} {(40 * cell + shift + 15) / 200} 0.5 0.15 0.6\n"
                for cell, (label, shift) in file.boxes.items()
            ]
            self.rng.shuffle(lines)
            files[f"images/{file.name}"] = picture(file.picture)
            files[f"labels/{file.name[:-4]}.txt"] = "".join(lines)
        write_files(self.folder, files)

    def merge(self):
        self.save()
        before, last_edit = rows(self.db, BOXES), self.last_edit()
        verb = self.pick(["INSERT", "INSERT OR IGNORE", "REPLACE"])
        read = f"{verb} INTO scene_import SELECT * FROM scene_read(?, ?) WHERE "
        cut = self.rng.randrange(30)
        for batch in (f"origin_row <= {cut}", f"origin_row > {cut}"):
            rows(self.db, read + batch, str(self.folder), self.options)
        self.model.merge()
        merged = dump(self.db)
        rows(self.db, read + "1", str(self.folder), self.options)
        assert dump(self.db) == merged
        # Nothing is lost: the history can take the database back to where it was.
        back = copy_of(self.db)
        undo = "INSERT INTO scene_undo SELECT id FROM scene_edit WHERE id > ? ORDER BY id DESC"
        rows(back, undo, last_edit)
        assert set(before) - set(rows(back, BOXES)) == set()

    def last_edit(self):
        return one(self.db, "SELECT coalesce(max(id), 0) FROM scene_edit")

    def basis(self, image):
        sql = "SELECT id, arrival FROM scene_image JOIN scene_picture ON image_id = id "
        name, _ = self.model.images.get(image, (None, None))
        return (rows(self.db, sql + "WHERE name = ?", name) or [(None, None)])[0]

    def edit(self):
        region = self.pick(self.model.boxes)
        box, last_edit = self.model.boxes[region], self.last_edit()
        label, shift = self.value()
        match self.rng.randrange(3):
            case 0:
                sql = f"UPDATE scene_annotation SET label_id = {LABEL_ID} WHERE region_id = ?"
                rows(self.db, sql, label, region)
                self.model.change(region, label, box.shift)
            case 1 if shift != box.shift:
                sql = "UPDATE scene_region SET x = ? WHERE id = ?"
                rows(self.db, sql, 40 * box.cell + shift, region)
                self.model.change(region, box.label, shift)
            case 2:
                rows(self.db, "DELETE FROM scene_region WHERE id = ?", region)
                del self.model.boxes[region]
        after = self.model.boxes.get(region)
        assert (self.last_edit() > last_edit) == (after != box)
        if after != box:
            self.edits.append((self.last_edit(), region, box, after, self.basis(box.image)))

    def undo(self):
        if not self.edits:
            return
        edit, region, before, after, basis = self.edits.pop(self.rng.randrange(len(self.edits)))
        boxes, undo = self.model.boxes, f"INSERT INTO scene_undo VALUES ({edit})"
        if self.basis(before.image)[0] != basis[0] or (after and region not in boxes):
            with fails("has been deleted since"):
                self.db.execute(undo)
            return
        self.db.execute(undo)
        if not after:
            boxes[region] = replace(before, vector=False, verdict=False)
        elif before.label != after.label:
            self.model.change(region, before.label, boxes[region].shift)
        else:
            self.model.change(region, boxes[region].label, before.shift)
        box = boxes[region]
        if box.shift == before.shift and self.basis(box.image) == basis:
            vector = box.vector or (before.vector and not (after and after.vector))
            verdict = box.verdict or (before.verdict and box.label == before.label)
            boxes[region] = replace(box, vector=vector, verdict=verdict)

    def add_box(self):
        number, cell = self.pick(self.model.images), self.pick(CELLS)
        label, shift = self.value()
        name, _ = self.model.images[number]
        add(self.db, image=name, x=40 * cell + shift, y=10, w=30, h=30, label=label)
        self.model.add(Box(number, cell, label, shift))

    def delete_image(self):
        number = self.pick(self.model.images)
        rows(self.db, "DELETE FROM scene_image WHERE name = ?", self.model.images[number][0])
        self.model.delete_image(number)

    def judge(self):
        region = self.pick(self.model.boxes)
        rows(self.db, "REPLACE INTO scene_feature VALUES (?, 'mine', zeroblob(4))", region)
        rows(
            self.db,
            "INSERT INTO scene_checked SELECT 'wrong_label', image_id, region_id, label, NULL "
            "FROM scene_objects WHERE region_id = ?",
            region,
        )
        self.model.boxes[region] = replace(self.model.boxes[region], vector=True, verdict=True)

    def compare(self):
        model = self.model
        numbers = {name: number for number, (name, _) in model.images.items()}
        assert {name for (name,) in rows(self.db, "SELECT name FROM scene_image")} == set(numbers)
        stored = {
            region: Box(numbers[image], round(x) // 40, label, round(x) % 40, vector, verdict)
            for region, image, x, label, vector, verdict in rows(self.db, BOXES)
        }
        for region in stored.keys() - self.seen:
            [new] = [key for key, box in model.boxes.items() if key < 0 and box == stored[region]]
            model.boxes[region] = model.boxes.pop(new)
            model.region_of |= {
                place: region for place, key in model.region_of.items() if key == new
            }
            self.seen.add(region)
        assert stored == model.boxes
        conflicts = "SELECT count(*) FROM scene_conflict WHERE subject IN ('region', 'annotation')"
        assert one(self.db, conflicts) == model.conflicts
        for name, data in rows(
            self.db, "SELECT name, data FROM scene_image JOIN scene_pixels ON id = image_id"
        ):
            assert data == picture(model.images[numbers[name]][1])


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_a_history_ends_as_the_reference_says(tmp_path, seed):
    session = Session(tmp_path / "set", seed)
    of_files = {
        session.merge: 4,
        session.add_file: 1,
        session.remove_file: 0.5,
        session.rename_or_repaint: 1,
        session.write_line: 6,
        session.remove_line: 2,
    }
    of_boxes = {
        session.edit: 6,
        session.undo: 3,
        session.judge: 4,
        session.add_box: 1,
        session.write_edit_back: 2,
        session.delete_image: 0.3,
    }
    session.merge()
    for _ in range(120):
        session.compare()
        steps = of_files | (of_boxes if session.model.boxes else {})
        session.rng.choices(list(steps), list(steps.values()))[0]()
    session.compare()
    assert rows(session.db, "PRAGMA integrity_check") == [("ok",)]
