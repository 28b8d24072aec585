"""--embed with other architectures, and the backbone beside transformers' own."""

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from programs import audit_command
from sqlite_scene import hub
from sqlite_scene.embedding import Network
from support import add, connect, encoded, info, one, rows
from tiny_network import MEAN, SPREAD, cosines, store_backbone, unpack


def test_vectors_are_stored_and_trained_on(tiny_dataset, tmp_path):
    model = "microsoft/resnet-50"
    audit_command(tiny_dataset, "--database", "a.db", embed=model, cwd=tmp_path)
    db = connect(tmp_path / "a.db")
    assert any(model in space for space in info(db, "sqlite-scene audit")["spaces"])
    found = rows(db, "SELECT label, vector FROM scene_objects JOIN scene_feature USING (region_id)")
    assert len(found) == one(db, "SELECT count(*) FROM scene_region")
    labels = np.array([label for label, _ in found])
    vectors = np.stack([np.frombuffer(vector, "<f4") for _, vector in found])
    similarity = vectors @ vectors.T
    assert np.allclose(similarity.diagonal(), 1, atol=1e-4)
    same = labels[:, None] == labels
    others = ~np.eye(len(labels), dtype=bool)
    assert similarity[same & others].mean() > similarity[~same].mean() + 0.1


def test_a_network_that_lacks_weights_is_refused(tiny_dataset, tmp_path):
    model = "google/vit-base-patch16-224"
    result = audit_command(tiny_dataset, embed=model, cwd=tmp_path, status=2)
    assert "has no weights for pooler" in result.stderr.splitlines()[-1]


def test_a_folder_that_holds_no_network_is_an_error(tiny_dataset, tmp_path):
    [line] = audit_command(tiny_dataset, embed=tmp_path, cwd=tmp_path, status=2).stderr.splitlines()
    assert str(tmp_path) in line


@pytest.mark.parametrize("normalises", [True, False])
def test_clip_gets_its_own_preprocessing(tmp_path, normalises):
    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.CLIPConfig(text_config=small, vision_config={**small, "patch_size": 16})
    model = transformers.CLIPModel(config).eval()
    model.save_pretrained(tmp_path)
    processor = transformers.CLIPImageProcessor(do_normalize=normalises)
    processor.save_pretrained(tmp_path)
    picture = Image.effect_noise((224, 224), 60).convert("RGB")
    [vector] = Network(str(tmp_path), 224).vectors([encoded(picture)])
    with torch.inference_mode():
        expected = model.get_image_features(**processor(picture, return_tensors="pt")).pooler_output
    assert cosines(np.frombuffer(vector, "<f4"), expected[0].numpy()) > 0.9999


def test_the_backbone_gives_the_tokens_of_transformers(dataset):
    picture = Image.open(dataset / "images/train/0000.jpg").resize((28 * 14, 21 * 14))
    add(db := connect(), image="a", pixels=encoded(picture))
    store_backbone(db, hub.backbone_folder(hub.DEFAULT))
    data = one(db, """SELECT data FROM scene_embed('net', '{"resolution":339}')""")
    pixels = torch.tensor((np.asarray(picture) / 255 - MEAN) / SPREAD).float().permute(2, 0, 1)
    with torch.inference_mode():
        expected = transformers.AutoModel.from_pretrained(hub.DEFAULT)(pixels[None])[0][0].numpy()
    assert cosines(unpack(data, 384)[1][:, 384:], expected).mean() > 0.98
