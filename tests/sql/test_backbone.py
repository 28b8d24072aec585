"""Reading a backbone, its forward pass, and the cache of embeddings."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from support import (
    QUICK,
    ROOT,
    add,
    audit,
    connect,
    copy_of,
    encoded,
    evaluate,
    fails,
    info,
    one,
    plain_picture,
    posterior,
    rows,
    train,
)
from tiny_network import (
    CONFIG,
    PATCH,
    cosines,
    draw_weights,
    safetensors,
    store_backbone,
    tokens_of,
    unpack,
    write_network,
)

EMBED = "INSERT INTO scene_embedding SELECT * FROM scene_embed(?, ?)"


def noise(across, down):
    """Each patch has a colour and a grain of its own."""
    rng = np.random.default_rng(1)
    colours = rng.integers(0, 200, (down, across, 3)).repeat(PATCH, 0).repeat(PATCH, 1)
    return Image.fromarray((colours + rng.integers(0, 56, colours.shape)).astype("u1"))


def embedded(db, model="net", **options):
    return rows(db, "SELECT * FROM scene_embed(?, ?)", model, json.dumps(options))


@pytest.mark.parametrize(("across", "down"), [(5, 5), (9, 4), (12, 27)])
@pytest.mark.parametrize("kind", ["F32", "F16", "BF16"])
def test_tokens_match_a_plain_float_implementation(db, tmp_path, across, down, kind):
    store_backbone(db, write_network(tmp_path, kind=kind))
    add(db, image="a", pixels=encoded(picture := noise(across, down)))
    [(*_, data)] = embedded(db, resolution=round(PATCH * (across * down) ** 0.5))
    grid, found = unpack(data)
    expected = tokens_of(picture, draw_weights())
    assert grid == (across, down)
    assert cosines(found[0], expected[0]) > 0.998
    assert cosines(found, expected).min() > 0.985
    assert np.linalg.norm(found) == pytest.approx(np.linalg.norm(expected), rel=0.02)


def test_colours_are_scaled_as_the_folder_says(db, tmp_path):
    (tmp_path / "preprocessor_config.json").write_text('{"do_normalize": false}')
    store_backbone(db, write_network(tmp_path))
    add(db, image="a", pixels=encoded(picture := noise(5, 5)))
    [(*_, data)] = embedded(db, resolution=5 * PATCH)
    assert (
        cosines(unpack(data)[1], tokens_of(picture, draw_weights(), mean=0, spread=1)).min() > 0.985
    )


def test_tiles_put_each_patch_in_its_place(db, tmp_path):
    # Without positions and attention, a patch's token is the same in any tile.
    weights = draw_weights()
    for name, values in weights.items():
        values *= "position" not in name and "layer_scale1" not in name
    (write_network(tmp_path) / "model.safetensors").write_bytes(safetensors(weights))
    store_backbone(db, tmp_path)
    add(db, image="a", pixels=encoded(picture := noise(64, 25)))
    [(*_, data)] = embedded(db, resolution=40 * PATCH)
    assert cosines(unpack(data)[1], tokens_of(picture, weights)).min() > 0.985


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000)])
def test_a_picture_of_any_shape_has_patches(db, network_folder, size):
    store_backbone(db, network_folder)
    add(db, image="a", pixels=plain_picture(size))
    (across, down), tokens = unpack(embedded(db, resolution=112)[0][3])
    assert across * down == 64
    assert np.isfinite(tokens).all()


def test_threads_change_no_byte(small, network_folder):
    store_backbone(small, network_folder)
    assert embedded(small, threads=1) == embedded(small, threads=5)
    models = [train(copy_of(small), threads=threads, **QUICK) for threads in (1, 5)]
    assert models[0] == models[1]
    # One picture alone is shared out among the threads.
    search = "SELECT * FROM scene_search('net', ?, json_object('threads', ?))"
    picture = encoded(noise(9, 9))
    assert rows(copy_of(small), search, picture, 1) == rows(copy_of(small), search, picture, 5)


def spoil_weights(name, values):
    weights = {**draw_weights(), name: values}
    return safetensors({key: value for key, value in weights.items() if value is not None})


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", None, "config.json"),
        ("config.json", b"{", "config.json: not valid JSON"),
        ("config.json", b"[]", "config.json: "),
        ("config.json", {"model_type": "clip"}, "the architecture is 'clip'"),
        ("config.json", {"model_type": "dinov2_with_registers"}, "dinov2_with_registers"),
        ("config.json", {"use_swiglu_ffn": True}, "use_swiglu_ffn is true"),
        ("config.json", {"num_attention_heads": 5}, "does not divide"),
        ("config.json", {"hidden_size": 1e12}, "hidden_size is"),
        ("config.json", {"hidden_size": 96}, r"has the shape \[48,3,14,14\]"),
        ("config.json", {"num_hidden_layers": 4}, "no tensor 'encoder.layer.3"),
        ("config.json", {"num_hidden_layers": 2}, "more blocks"),
        ("model.safetensors", None, "model.safetensors"),
        ("model.safetensors", b"", "cut off"),
        ("model.safetensors", 100, "cut off inside its list"),
        ("model.safetensors", -1, "cut off: its tensor"),
        ("model.safetensors", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("model.safetensors", b"PK\3\4 an archive of PyTorch", "not a safetensors file"),
        ("model.safetensors", ("layernorm.bias", None), "no tensor 'layernorm.bias'"),
        ("model.safetensors", ("layernorm.bias", np.full(48, np.nan)), "not a number"),
    ],
)
def test_a_folder_that_cannot_be_read_names_the_cause(db, tmp_path, file, content, cause):
    path = write_network(tmp_path) / file
    match content:
        case None:
            path.unlink()
        case dict():
            path.write_text(json.dumps({**CONFIG, **content}))
        case int():
            path.write_bytes(path.read_bytes()[:content])
        case tuple():
            path.write_bytes(spoil_weights(*content))
        case _:
            path.write_bytes(content)
    with fails(cause):
        store_backbone(db, tmp_path)


def test_only_pictures_without_a_row_are_embedded(small, network_folder):
    store_backbone(small, network_folder)
    add(small, image="no picture")
    add(small, image="copy", pixels=one(small, "SELECT data FROM scene_pixels LIMIT 1"))
    every = embedded(small)
    assert len(every) == 10
    for left in (6, 2, 0):
        rows(small, EMBED, "net", '{"limit":4}')
        assert len(embedded(small)) == left
    assert rows(small, "SELECT * FROM scene_embedding") == every
    rows(small, "UPDATE scene_pixels SET data = ? WHERE image_id = 3", plain_picture())
    assert len(embedded(small)) == 1
    assert len(embedded(small, resolution=70)) == 10


@pytest.mark.parametrize(
    "edit",
    [
        "DELETE FROM scene_embedding",
        "UPDATE scene_embedding SET data = substr(data, 1, 5000)",
        "UPDATE scene_embedding SET data = (SELECT data FROM scene_embedding WHERE rowid = 1)",
    ],
)
def test_the_cache_changes_no_result(seeing, edit):
    other = copy_of(seeing)
    other.execute(edit)
    assert posterior(other, split="val") == posterior(seeing, split="val")
    assert train(other, split="val", **QUICK) == train(seeing, split="val", **QUICK)


def test_scoring_reads_the_cache(seeing):
    steps = []
    seeing.set_trace_callback(steps.append)
    posterior(seeing, where="image_id = 1")
    assert any("FROM main.scene_embedding" in step for step in steps)


@pytest.mark.parametrize(
    ("picture", "box", "resolution"),
    [
        (640, 300, 224),
        (640, 36, 336),
        (2000, 40, 896),
        (256, 4, 448),
        (32, None, 224),
        (900, None, 224),
    ],
)
def test_the_resolution_follows_the_boxes(db, network_folder, picture, box, resolution):
    store_backbone(db, network_folder)
    where = {"x": 0, "y": 0, "w": box, "h": box} if box else {}
    pixels = plain_picture((picture, picture))
    add(db, image="a", width=picture, height=picture, pixels=pixels, label="a", **where)
    assert embedded(db)[0][2] == resolution


def test_a_model_carries_its_backbone_and_resolution(small, network_folder):
    store_backbone(small, network_folder)
    train(small, resolution=98, **QUICK)
    assert info(small)["backbone"] == {**info(small, "net"), "resolution": 98}
    expected = posterior(small)
    small.execute("DELETE FROM scene_model WHERE name = 'net'")
    assert {row[2] for row in embedded(small, "m")} == {98}
    assert posterior(copy_of(small)) == expected


def test_which_backbone_training_takes(small, network_folder, tmp_path):
    without = {preset: train(small, preset=preset, **QUICK) for preset in ("default", "paper")}
    store_backbone(small, network_folder)
    assert train(small, backbone=None, **QUICK) == without["default"]
    assert train(small, preset="paper", **QUICK) == without["paper"]
    seeing = train(small, **QUICK)
    assert set(info(small)["spaces"]) == {"geometry", "image", "looks", "parts", "surround"}
    train(small, classic=True, **QUICK)
    assert {"looks", "sift"} <= set(info(small)["spaces"])
    store_backbone(small, write_network(tmp_path, seed=1), "other")
    assert train(small, backbone="net", **QUICK) == seeing
    assert train(small, backbone="other", **QUICK) != seeing
    for options, cause in (
        ({}, "several backbones, net, other"),
        ({"backbone": "m"}, "it needs a backbone, and 'm' is of the kind vsim"),
        ({"backbone": "net", "preset": "paper"}, "takes no backbone"),
        ({"backbone": None, "classic": False}, "it needs a backbone"),
        ({"backbone": None, "resolution": 224}, "there is none"),
    ):
        with fails(cause):
            train(small, **options)


def test_a_corpus_without_pictures_leaves_the_backbone_out(small, network_folder):
    store_backbone(small, network_folder)
    small.execute("DELETE FROM scene_pixels")
    train(small, **QUICK)
    assert "backbone" not in info(small)


def test_regions_are_labelled_by_the_backbone_alone(seeing):
    scores = evaluate(seeing, split="val")
    blind = copy_of(seeing)
    blind.execute("DELETE FROM scene_pixels")
    assert scores["appearance_accuracy"] > evaluate(blind, split="val")["appearance_accuracy"] + 0.2
    assert scores["accuracy"] > scores["appearance_accuracy"] + 0.1
    assert len(audit(seeing)) <= 5
    assert rows(seeing, "SELECT * FROM scene_proposals('m') WHERE image_id = 1")


def test_a_term_can_be_left_out(small):
    train(small, without=["pam", "nnlda"], **QUICK)
    pools = info(small)["pools"]
    assert (
        pools["round_1"]["weights"]["pam"]
        == pools["appearance"]["weights"]["nnlda:sift"]
        == [0] * 3
    )
    assert any(pools["appearance"]["weights"]["region_network"])


def test_a_tagger_reads_the_backbone(seeing):
    sql = "REPLACE INTO scene_model(name, data) VALUES ('t', scene_train('tagger', ?))"
    rows(seeing, sql, '{"split":"train"}')
    assert "backbone" in info(seeing, "t")
    assert evaluate(seeing, "t", split="val")["presence_mean_auc"] > 0.85
    with fails("has no words"):
        rows(seeing, "SELECT * FROM scene_words('t')")
    rows(seeing, sql, '{"split":"val","classic":true}')
    assert rows(seeing, "SELECT * FROM scene_words('t') WHERE image_id = 1")
    assert evaluate(seeing, "t", split="val")["presence_mean_auc"] > 0.6


def test_a_file_of_schema_1_trains_with_a_backbone_but_has_no_cache(tmp_path, network_folder):
    db = connect(shutil.copy(ROOT / "tests/fixtures/version1.sqlite", tmp_path), init=False)
    store_backbone(db, network_folder)
    train(db, "seeing", **QUICK)
    assert posterior(db, "seeing")
    with fails(r"run SELECT scene_init\(\)"):
        embedded(db)
