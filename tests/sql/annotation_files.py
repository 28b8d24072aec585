"""One small data set, as each labelling tool writes it. A layout is {path: text or bytes}."""

import json

from support import plain_picture

NAME = "café au lait.jpg"
BOXES = [("crème brûlée", 10, 5, 20, 25), ("dog", 50, 10, 40, 30)]
EXPECTED = [(NAME, *box) for box in BOXES]
PICTURE = plain_picture(kind="JPEG")


def as_json(content):
    return json.dumps(content, indent=1, ensure_ascii=False)


def elements(order, **children):
    return "".join(f"<{name}>{text}</{name}>\n" for name, text in list(children.items())[::order])


def coco(boxes=BOXES, size=(100, 50)):
    content = {
        "images": [{"id": 7, "file_name": NAME, "width": size[0], "height": size[1]}],
        "annotations": [
            {"image_id": 7, "category_id": number, "bbox": box}
            for number, (_, *box) in enumerate(boxes)
        ],
        "categories": [{"id": number, "name": box[0]} for number, box in enumerate(boxes)],
    }
    return {"instances.json": as_json(content)}


def yolo(boxes=BOXES, size=(100, 50)):
    width, height = size
    text = "".join(
        f"{number} {(x + w / 2) / width} {(y + h / 2) / height} {w / width} {h / height}\n"
        for number, (_, x, y, w, h) in enumerate(boxes)
    )
    return {"labels/café au lait.txt": text, "classes.txt": "\n".join(box[0] for box in boxes)}


def voc(boxes=BOXES, size=(100, 50), order=1):
    parts = [elements(order, filename=NAME, size=elements(order, width=size[0], height=size[1]))]
    for label, x, y, w, h in boxes:
        corners = elements(order, xmin=x + 1, ymin=y + 1, xmax=x + w, ymax=y + h)
        parts.append(f"<object>\n{elements(order, name=label, bndbox=corners)}</object>\n")
    return {"Annotations/café au lait.xml": f"<annotation>\n{''.join(parts[::order])}</annotation>"}


def corners_of(x, y, w, h):
    return [[x, y], [x + w, y], [x + w, y + h], [x, y + h]]


def labelme_xml(boxes=BOXES, size=(100, 50), order=1):
    parts = [
        elements(order, filename=NAME, imagesize=elements(order, nrows=size[1], ncols=size[0]))
    ]
    for label, *box in boxes:
        points = "".join(f"<pt>{elements(order, x=x, y=y)}</pt>" for x, y in corners_of(*box))
        shape = elements(order, name=f"\n{label}\n", deleted=0, polygon=points)
        parts.append(f"<object>{shape}</object>\n")
    return {"Annotations/café au lait.xml": f"<annotation>{''.join(parts[::order])}</annotation>"}


def cvat_file(shapes, size=(100, 50), order=1):
    image = f'<image id="0" name="{NAME}" width="{size[0]}" height="{size[1]}">\n{shapes}</image>\n'
    parts = ["<meta><task><labels><label><name>dog</name></label></labels></task></meta>\n", image]
    return {"annotations.xml": f"<annotations>\n{''.join(parts[::order])}</annotations>"}


def cvat(boxes=BOXES, size=(100, 50), order=1):
    shapes = "".join(
        f'<box label="{label}" xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}"/>\n'
        for label, x, y, w, h in boxes
    )
    return cvat_file(shapes, size, order)


def labelme_file(shapes, size=(100, 50), **members):
    content = {
        "shapes": shapes,
        "imagePath": f"..\\images\\{NAME}",
        "imageData": None,
        "imageWidth": size[0],
        "imageHeight": size[1],
    }
    return {"drawn/café au lait.json": as_json({**content, **members})}


def labelme_json(boxes=BOXES, size=(100, 50)):
    shapes = [
        {"label": label, "shape_type": "rectangle", "points": [[x + w, y], [x, y + h]]}
        for label, x, y, w, h in boxes
    ]
    return labelme_file(shapes, size)


def studio_result(size=(100, 50), **value):
    return {"original_width": size[0], "original_height": size[1], "value": value}


def studio_file(results, **members):
    data = {"image": "/data/upload/8/caf%C3%A9%20au%20lait.jpg"}
    task = {"id": 1, "annotations": [{"result": results}], "data": data}
    return {"project.json": as_json([{**task, **members}])}


def label_studio(boxes=BOXES, size=(100, 50)):
    across, down = 100 / size[0], 100 / size[1]
    return studio_file(
        [
            studio_result(
                size, x=x * across, y=y * down, width=w * across, height=h * down, labels=[label]
            )
            for label, x, y, w, h in boxes
        ]
    )


def csv(boxes=BOXES, size=(100, 50)):
    lines = [f"{NAME},{size[0]},{size[1]},{c},{x},{y},{x + w},{y + h}\n" for c, x, y, w, h in boxes]
    return {"boxes.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\n" + "".join(lines)}


XML_FORMATS = (voc, labelme_xml, cvat)
FORMATS = (coco, yolo, *XML_FORMATS, labelme_json, label_studio, csv)


def with_picture(layout, picture=PICTURE, name=NAME):
    return {**layout, f"images/{name}": picture}
