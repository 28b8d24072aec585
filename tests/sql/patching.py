"""Data sets in each format that edits can be written to, and the carrying out of a patch."""

import json

from support import connect, load, plain_picture, rows

SIZE = (200, 100)
LABELS = ["cat", "dog", "crème brûlée", "person"]


def picture(number):
    return plain_picture(SIZE, (number, 0, 0))


def yolo_rows(boxes, end):
    return "".join(
        f"{LABELS.index(label)} {(x + w / 2) / 200} {(y + h / 2) / 100}  {w / 200} {h / 100}{end}"
        for label, x, y, w, h in boxes
    )


# Each layout takes {(split, stem): boxes}, and gives {path: content}. Splits share their stems.
def yolo(images):
    names = "".join(f"  {number}: {label}  # kept\n" for number, label in enumerate(LABELS))
    files = {"data.yaml": f"train: images/train\nval: images/val\nnames:\n{names}nc: 4\n"}
    for number, ((split, stem), boxes) in enumerate(images.items()):
        files[f"images/{split}/{stem}.png"] = picture(number)
        if boxes:
            files[f"labels/{split}/{stem}.txt"] = "# by hand\r\n" + yolo_rows(boxes, "\r\n")[:-2]
    return files


def darknet(images):
    files = {"obj.names": "\n".join(LABELS), "train.txt": "", "valid.txt": ""}
    for number, ((split, _), boxes) in enumerate(images.items()):
        files[f"obj/{number}.png"] = picture(number)
        files[f"obj/{number}.txt"] = yolo_rows(boxes, "\n")
        files["train.txt" if split == "train" else "valid.txt"] += f"data/obj/{number}.png\n"
    return files


def voc(images):
    files = {f"ImageSets/Main/{name}.txt": "" for name in ("train", "val", "trainval")}
    for number, ((split, _), boxes) in enumerate(images.items()):
        objects = "".join(
            f"\n\t<object><!-- <name> --><name> <![CDATA[{label}]]> </name>"
            f"<bndbox><xmin>{x + 1}</xmin><ymin>{y + 1}</ymin>"
            f"<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>"
            for label, x, y, w, h in boxes
        )
        size = "<size><width>200</width><height>100</height></size>"
        files[f"Annotations/{number}.xml"] = (
            f"\ufeff<annotation>\r\n\t{size}{objects}\n</annotation>\n"
        )
        files[f"JPEGImages/{number}.png"] = picture(number)
        for name in (split, "trainval"):
            files[f"ImageSets/Main/{name}.txt"] += f"{number}\n"
    return files | {"classes.txt": "\n".join(LABELS) + "\n"}


def coco(images, indent=2):
    files = {}
    for split in ("train", "val"):
        content = {"info": {"note": 'a "]" stays'}, "images": [], "annotations": []}
        for number, ((own, stem), boxes) in enumerate(images.items()):
            if own != split:
                continue
            name = f"{split}{stem}.png"
            files[f"{split}/{name}"] = picture(number)
            content["images"].append({"id": number, "file_name": name, "width": 200, "height": 100})
            for label, *box in boxes:
                entry = {"image_id": number, "category_id": 10 + LABELS.index(label), "bbox": box}
                content["annotations"].append({"id": len(content["annotations"]) + 1, **entry})
        content["categories"] = [{"id": 10 + n, "name": label} for n, label in enumerate(LABELS)]
        files[f"annotations/instances_{split}.json"] = json.dumps(content, indent=indent)
    return files


def flat_coco(images):
    return coco(images, None)


def csv(images, spell=lambda x, y, w, h: f"{x};{y};{x + w};{y + h}", box="xmin;ymin;xmax;ymax"):
    lines = ["Boxes of March", f"filename;split;class;{box}"]
    files = {}
    for number, ((split, _), boxes) in enumerate(images.items()):
        files[f"images/{number}.png"] = picture(number)
        lines += [f'{number}.png;{split};"{label}";{spell(*sides)}' for label, *sides in boxes]
        lines += [] if boxes else [f"{number}.png;{split};;;;;"]
    return files | {"boxes.csv": "\r\n".join(lines)}


def fractions_csv(images):
    def spell(x, y, w, h):
        sides = ((x + w / 2) / 200, (y + h / 2) / 100, w / 200, h / 100)
        return ";".join(map(str, sides)).replace(".", ",")

    return csv(images, spell, "x_center;y_center;w;h")


def folders(images):
    return {
        f"{split}/{boxes[0][0] if boxes else 'cat'}/{stem}.png": picture(number)
        for number, ((split, stem), boxes) in enumerate(images.items())
    }


LAYOUTS = (yolo, darknet, voc, coco, flat_coco, csv, fractions_csv, folders)


def patch(db, **options):
    return rows(db, "SELECT * FROM scene_patch(?)", json.dumps(options))


def problems(db):
    return [
        problem
        for (problem,) in rows(db, "SELECT problem FROM scene_pending() WHERE problem NOT NULL")
    ]


def carry_out(changes, folder):
    for path, content, _, _, moved_from in changes:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if moved_from:
            (folder / moved_from).rename(folder / path)
        elif content is None:
            (folder / path).unlink(missing_ok=True)
        else:
            (folder / path).write_bytes(content)


def imported(folder):
    db = connect()
    load(db, folder)
    return db


def substance(db):
    """What the database says of each picture, whatever its name."""
    return rows(
        db,
        """SELECT digest, i.split, label, round(x, 1), round(y, 1), round(w, 1), round(h, 1)
        FROM scene_picture AS p JOIN scene_image AS i ON i.id = p.image_id
        LEFT JOIN scene_objects AS o ON o.image_id = i.id ORDER BY 1, 3, 4, 5, 6, 7""",
    )
