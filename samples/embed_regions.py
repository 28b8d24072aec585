"""Stores a pretrained network's vector for each region, and trains a model that uses them.

Needs the packages of samples/embed_requirements.txt, and a Python that can load SQLite extensions.
Regions that have a vector are skipped, so a run that was stopped can be continued.
"""

import argparse
import io
import sqlite3
import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel

BATCH = 64
# The statistics of ImageNet's pixels, by which such networks expect their input to be scaled.
MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
SPREAD = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)


def network_input(crop: bytes, side: int) -> torch.Tensor:
    square = Image.open(io.BytesIO(crop)).resize((side, side), Image.Resampling.BICUBIC)
    return (torch.from_numpy(np.array(square)).permute(2, 0, 1) / 255 - MEAN) / SPREAD


def embed_regions(db: sqlite3.Connection, model: str, side: int = 112) -> None:
    """The space in scene_feature is named after the model."""
    network = AutoModel.from_pretrained(model).eval()
    waiting = [
        region
        for (region,) in db.execute(
            "SELECT id FROM scene_region JOIN scene_pixels USING (image_id) WHERE NOT EXISTS "
            "(SELECT 1 FROM scene_feature WHERE region_id = id AND space = ?)",
            [model],
        )
    ]
    crop = """SELECT scene_crop(?, '{"margin":0.15}')"""
    for first in range(0, len(waiting), BATCH):
        regions = waiting[first : first + BATCH]
        crops = [db.execute(crop, [region]).fetchone()[0] for region in regions]
        with torch.inference_mode():
            output = network(pixel_values=torch.stack([network_input(c, side) for c in crops]))
        vectors = torch.nn.functional.normalize(output.pooler_output.flatten(1)).numpy()
        with db:
            db.executemany(
                "INSERT INTO scene_feature(region_id, space, vector) VALUES (?, ?, ?)",
                [
                    (r, model, v.astype("<f4").tobytes())
                    for r, v in zip(regions, vectors, strict=True)
                ],
            )
        if sys.stderr.isatty():
            print(f"\r{first + len(regions)} of {len(waiting)} regions", end="", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="one with an imported corpus")
    parser.add_argument("--model", default="facebook/dinov2-small", help="a hub name or a folder")
    parser.add_argument("--name", default="embedded", help="the name to store the new model under")
    parser.add_argument("--library", default=Path(__file__).resolve().parents[1] / "build/scene")
    arguments = parser.parse_args()
    if not arguments.database.is_file():
        parser.error(f"{arguments.database} does not exist")
    db = sqlite3.connect(arguments.database)
    db.enable_load_extension(True)
    db.load_extension(str(arguments.library))
    if db.execute("SELECT 1 FROM scene_model WHERE name = ?", [arguments.name]).fetchone():
        parser.error(f"a model is named '{arguments.name}' already; choose another with --name")
    embed_regions(db, arguments.model)
    with db:
        db.execute(
            "INSERT INTO scene_model(name, data) VALUES (?, scene_train('vsim'))", [arguments.name]
        )
    print(f"\nTrained the model '{arguments.name}'. Try it with scene_audit or scene_posterior.")


if __name__ == "__main__":
    main()
