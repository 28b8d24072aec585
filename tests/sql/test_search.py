"""Vectors, and search by looks."""

import json

import numpy as np
import pytest
from support import add, copy_of, fails, one, rows

PICTURE = "SELECT data FROM scene_pixels WHERE image_id = ?"


@pytest.fixture(params=["backbone", "model with one", "classic"])
def viewer(request):
    """A database, and the name of something in it that sees."""
    db = request.getfixturevalue("trained" if request.param == "classic" else "seeing")
    return db, "net" if request.param == "backbone" else "m"


def vectors(db, model, where="1", **options):
    sql = f"SELECT image_id, region_id, vector FROM scene_vectors(?, ?) WHERE {where}"
    found = rows(db, sql, model, json.dumps(options))
    return {(image, region): np.frombuffer(vector, "<f4") for image, region, vector in found}


def search(db, model, picture, **options):
    sql = "SELECT rank, image_id, region_id, similarity FROM scene_search(?, ?, ?)"
    return rows(db, sql, model, picture, json.dumps(options))


def test_each_picture_and_region_has_a_vector_of_length_one(viewer):
    db, model = viewer
    add(db, image="no picture", split="val", x=1, y=1, w=5, h=5, label="car")
    found = vectors(db, model, split="val")
    of_val = "FROM scene_objects JOIN scene_pixels USING (image_id) WHERE split = 'val'"
    regions = set(rows(db, f"SELECT image_id, region_id {of_val}"))
    assert set(found) == regions | {(image, None) for image, _ in regions}
    assert np.allclose([np.linalg.norm(vector) for vector in found.values()], 1, atol=1e-4)
    assert set(vectors(db, model, split="val", level="region")) == regions
    for key, vector in vectors(db, model, where=f"region_id = {min(regions)[1]}").items():
        assert (vector == found[key]).all()


def test_a_search_ranks_by_the_product_of_those_vectors(viewer):
    db, model = viewer
    every = vectors(db, model, level="image")
    products = {image: float(vector @ every[7, None]) for (image, _), vector in every.items()}
    found = search(db, model, one(db, PICTURE, 7), top_k=4)
    assert [image for _, image, _, _ in found] == sorted(products, key=products.get, reverse=True)[
        :4
    ]
    assert found[0] == (1, 7, None, pytest.approx(1, abs=1e-5))
    assert all(
        similarity == pytest.approx(products[image], abs=1e-5) for _, image, _, similarity in found
    )


def test_a_crop_finds_regions_of_its_kind(trained):
    db, model = trained, "m"
    labels = dict(rows(db, "SELECT region_id, label FROM scene_objects"))
    tree = min(region for region, label in labels.items() if label == "tree")
    found = search(db, model, one(db, "SELECT scene_crop(?)", tree), level="region", split="val")
    assert [labels[region] for _, _, region, _ in found].count("tree") >= 7


def test_a_search_follows_the_database(seeing):
    picture = one(seeing, PICTURE, 7)
    search(seeing, "m", picture)
    rows(seeing, "UPDATE scene_pixels SET data = ? WHERE image_id = 9", picture)
    seeing.execute("DELETE FROM scene_image WHERE id = 7")
    assert search(seeing, "m", picture, top_k=1)[0][1] == 9


@pytest.mark.parametrize(("picture", "cause"), [(b"junk", "cannot be decoded"), ("a.jpg", "BLOB")])
def test_a_search_needs_a_picture(seeing, picture, cause):
    with fails(cause):
        search(seeing, "m", picture)


@pytest.mark.parametrize("corpus", ["seeing", "trained"])
def test_a_picture_without_boxes_gets_the_ranking_of_a_search(request, corpus):
    db = request.getfixturevalue(corpus)
    image = one(db, "SELECT min(id) FROM scene_image WHERE split = 'val'")
    rows(db, "DELETE FROM scene_region WHERE image_id = ?", image)
    found = search(db, "m", one(db, PICTURE, image), split="train", top_k=0)
    exact = {other: similarity for _, other, _, similarity in found}
    sql = "SELECT similar_image_id, similarity FROM scene_similar('m') WHERE image_id = ?"
    similar = rows(db, sql, image)
    assert len(similar) == 5
    for (other, similarity), (*_, best) in zip(similar, found, strict=False):
        assert similarity == pytest.approx(exact[other], abs=0.01)
        assert similarity == pytest.approx(best, abs=0.01)


def test_with_a_backbone_no_label_changes_what_is_similar_unless_asked(seeing):
    sql = "SELECT * FROM scene_similar('m', ?) WHERE image_id = 1"
    other = copy_of(seeing)
    other.execute("UPDATE scene_annotation SET label_id = 1")
    assert rows(other, sql, "{}") == rows(seeing, sql, "{}")
    assert rows(other, sql, '{"by":"scene"}') != rows(seeing, sql, '{"by":"scene"}')


def test_with_a_backbone_neighbours_are_one_ranking(seeing):
    sql = "SELECT space, rank FROM scene_neighbors('m') WHERE region_id = 1"
    assert rows(seeing, sql) == [("looks", rank) for rank in range(1, 6)]


def test_the_papers_preset_has_no_vectors(trained):
    with fails("cannot compare looks"):
        vectors(trained, "paper")
