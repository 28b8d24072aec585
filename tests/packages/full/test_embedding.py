"""--embed, with networks from the Hugging Face hub."""

import numpy as np
import pytest
from programs import audit_command
from support import connect, info, one, rows


@pytest.mark.parametrize("model", ["facebook/dinov2-small", "microsoft/resnet-50"])
def test_vectors_are_stored_and_trained_on(tiny_dataset, tmp_path, model):
    audit_command(tiny_dataset, "--embed", model, "--database", "a.db", cwd=tmp_path)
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
    result = audit_command(tiny_dataset, "--embed", model, cwd=tmp_path, status=2)
    assert "has no weights for pooler" in result.stderr.splitlines()[-1]


def test_a_folder_that_holds_no_network_is_an_error(tiny_dataset, tmp_path):
    [line] = audit_command(
        tiny_dataset, "--embed", tmp_path, cwd=tmp_path, status=2
    ).stderr.splitlines()
    assert str(tmp_path) in line
