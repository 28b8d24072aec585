"""Stores a pretrained network's vector for each region. Needs `sqlite-scene[embed]`."""

import io
import json

import torch
from PIL import Image
from tqdm import tqdm
from transformers import AutoImageProcessor, AutoModel

from sqlite_scene import Connection

BATCH = 64
WAITING = """
SELECT id FROM scene_region JOIN {pictures} USING (image_id)
WHERE NOT EXISTS (SELECT 1 FROM scene_feature WHERE region_id = id AND space = ?)
ORDER BY image_id, id"""


class Network:
    """A vision model of the transformers library, from the Hugging Face hub or a folder."""

    def __init__(self, name: str, side: int) -> None:
        self.size = (side, side)
        self.processor = AutoImageProcessor.from_pretrained(name)
        self.layers, loading = AutoModel.from_pretrained(name, output_loading_info=True)
        # They would be drawn at random, and anew in each run.
        if missing := sorted(loading["missing_keys"]):
            raise ValueError(f"'{name}' has no weights for {missing[0]}; choose another model")

    def square(self, crop: bytes) -> Image.Image:
        return Image.open(io.BytesIO(crop)).resize(self.size, Image.Resampling.BICUBIC)

    def vectors(self, crops: list[bytes]) -> list[bytes]:
        # The model's own cropping would cut the ends off an object.
        pixels = self.processor(
            [self.square(crop) for crop in crops],
            do_resize=False,
            do_center_crop=False,
            return_tensors="pt",
        )["pixel_values"]
        # A model of pictures and text, such as CLIP, has a method for its half that sees.
        see = getattr(self.layers, "get_image_features", self.layers)
        with torch.inference_mode():
            output = see(pixels.to(self.layers.dtype), interpolate_pos_encoding=True)
        units = torch.nn.functional.normalize(output.pooler_output.flatten(1).float())
        return [unit.numpy().astype("<f4").tobytes() for unit in units]


def embed_regions(db: Connection, model: str, side: int = 112) -> None:
    """Fills the space of scene_feature that is named after the model. The caller commits.

    Regions that have a vector are skipped, so a run that was stopped can be continued.
    """
    network = Network(model, side)
    [(version,)] = db.execute("SELECT value FROM scene_meta WHERE key = 'schema_version'")
    pictures = "scene_pixels" if version == 1 else "scene_picture"
    waiting = [region for (region,) in db.execute(WAITING.format(pictures=pictures), [model])]
    crop = """SELECT value, scene_crop(value, '{"margin":0.15}') FROM json_each(?)"""
    with tqdm(
        total=len(waiting), desc="embedding", unit="region", leave=False, disable=None
    ) as bar:
        for first in range(0, len(waiting), BATCH):
            crops = dict(db.execute(crop, [json.dumps(waiting[first : first + BATCH])]).fetchall())
            rows = zip(crops, network.vectors(list(crops.values())), strict=True)
            db.execute(
                "INSERT INTO scene_feature(region_id, space, vector) VALUES "
                + ", ".join(["(?, ?, ?)"] * len(crops)),
                [cell for region, vector in rows for cell in (region, model, vector)],
            )
            bar.update(len(crops))
