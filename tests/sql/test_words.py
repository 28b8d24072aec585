"""Codebooks, scene_words and scene_histogram."""

import itertools
import json
import math
from collections import Counter

import pytest
from PIL import Image, ImageDraw, ImageFilter
from support import add, encoded, fails, info, one, plain_picture, rows

DETECTORS = ["harris_affine", "sift", "dense"]
GRAPHS = ["none", "knn", "radius", "delaunay"]


def codebook(db, name="c", **options):
    blob = one(db, "SELECT scene_train('codebook', ?)", json.dumps({"words": 20, **options}))
    rows(db, "REPLACE INTO scene_model(name, data) VALUES (?, ?)", name, blob)
    return blob


def words(db, image):
    return rows(db, "SELECT x, y, scale, word FROM scene_words('c') WHERE image_id = ?", image)


def histogram(db, image, **options):
    sql = "SELECT term, n FROM scene_histogram('c', ?) WHERE doc = ?"
    return dict(rows(db, sql, json.dumps(options), image))


def pairs_of(found, edges):
    ends = (sorted([found[a][3], found[b][3]]) for a, b in edges)
    return Counter(10_000 * first + second for first, second in ends)


def add_picture(db, name, pixels):
    add(db, image=name, pixels=pixels)
    return one(db, "SELECT id FROM scene_image WHERE name = ?", name)


def spots(places, size=(200, 100), radius=4):
    picture = Image.new("L", size)
    for x, y in places:
        ImageDraw.Draw(picture).ellipse([x - radius, y - radius, x + radius, y + radius], 60)
    return encoded(picture.filter(ImageFilter.GaussianBlur(radius / 2)))


@pytest.mark.parametrize("keypoints", DETECTORS)
def test_histograms_count_the_words_and_their_neighbours(small, keypoints):
    codebook(small, keypoints=keypoints, upright=False)
    found = words(small, 1)
    assert len(found) > 20
    assert all(0 < x < 192 and 0 < y < 192 and scale > 0 for x, y, scale, _ in found)
    assert histogram(small, 1) == Counter(word for *_, word in found)
    firsts = sorted({place[:2]: n for n, place in reversed(list(enumerate(found)))}.values())

    def distance(a, b):
        return (found[a][0] - found[b][0]) ** 2 + (found[a][1] - found[b][1]) ** 2

    near = [(a, b) for a, b in itertools.combinations(firsts, 2) if distance(a, b) < 17**2]
    assert histogram(small, 1, graph="radius", radius=17) == pairs_of(found, near)
    nearest = {
        frozenset([a, b]) for a in firsts for b in sorted(firsts, key=lambda b: distance(a, b))[1:4]
    }
    assert histogram(small, 1, graph="knn", neighbors=3) == pairs_of(found, nearest)
    assert 2 * len(firsts) < sum(histogram(small, 1, graph="delaunay").values()) < 3 * len(firsts)
    if keypoints == "dense":
        beside = [(a, b) for a, b in near if distance(a, b) == 8**2]
        assert histogram(small, 1, graph="grid") == pairs_of(found, beside)


def test_histograms_go_into_scene_count_and_train_topics(small):
    codebook(small, words=10_000, tree=True)
    delaunay = """scene_histogram('c', '{"graph":"delaunay"}')"""
    rows(small, f"INSERT INTO scene_count SELECT 'pairs', * FROM {delaunay}")
    trained = """scene_train('lda', '{"matrix":"pairs"}')"""
    rows(small, f"INSERT INTO scene_model(name, data) VALUES ('t', {trained})")
    assert info(small, "t")["terms"] == one(small, "SELECT count(DISTINCT term) FROM scene_count")
    ends = "SELECT term / 10000 FROM scene_count UNION SELECT term % 10000 FROM scene_count"
    assert set(rows(small, ends)) <= set(rows(small, "SELECT word FROM scene_words('c')"))
    assert info(small, "c")["options"]["words"] == 10_000


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_picture_with_few_keypoints(small, count):
    codebook(small)
    places = [(60, 50), (140, 40)][:count]
    image = add_picture(small, "spots", spots(places))
    found = sorted(words(small, image))
    assert len(found) == count
    for (x, y), (found_x, found_y, *_) in zip(places, found, strict=True):
        assert math.dist((x + 0.5, y + 0.5), (found_x, found_y)) < 0.5
    totals = [sum(histogram(small, image, graph=graph, radius=99).values()) for graph in GRAPHS]
    assert totals == [count, *[count // 2] * 3]


def test_places_and_scales_are_in_the_frame_of_a_large_picture(small):
    codebook(small)
    image = add_picture(small, "large", spots([(1500, 400)], (2000, 1500), 40))
    [(x, y, scale, _)] = words(small, image)
    assert math.dist((x, y), (1500.5, 400.5)) < 3
    assert 25 < scale < 40


@pytest.mark.parametrize("keypoints", DETECTORS)
def test_tiny_thin_and_missing_pictures_have_no_words(small, keypoints):
    codebook(small, keypoints=keypoints)
    sizes = [(1, 1), (5, 5), (3000, 1), (2, 400)]
    for pixels in [None, *map(plain_picture, sizes)]:
        image = add_picture(small, f"odd {hash(pixels)}", pixels)
        assert words(small, image) == []
        for graph in GRAPHS + ["grid"] * (keypoints == "dense"):
            assert histogram(small, image, graph=graph) == {}


def test_a_changed_picture_or_codebook_gives_new_words(small):
    codebook(small)
    first, second = words(small, 1), words(small, 2)
    rows(small, "REPLACE INTO scene_pixels SELECT 1, data FROM scene_pixels WHERE image_id = 2")
    assert words(small, 1) == second != first
    codebook(small, seed=1)
    assert words(small, 2) != second


def test_a_codebook_does_not_depend_on_the_threads(small):
    assert codebook(small, threads=1) == codebook(small, threads=3) != codebook(small, seed=1)


def test_wrong_calls_name_what_is_allowed(small):
    with fails("harris_affine, sift, dense"):
        codebook(small, keypoints="surf")
    with fails("10000"):
        codebook(small, words=10_001)
    codebook(small)
    with fails("none, knn, radius, delaunay, grid"):
        histogram(small, 1, graph="mesh")
    with fails("grid needs dense keypoints"):
        histogram(small, 1, graph="grid")
    with fails("needs a vsim model or a tagger, and 'c' is of the kind codebook"):
        rows(small, "SELECT * FROM scene_presence('c')")
    with fails("is of the kind codebook"):
        rows(small, "SELECT * FROM scene_topics('c')")


def test_nothing_to_learn_from(db):
    add(db, image="bare", label="cat")
    with fails("no chosen image has a picture"):
        codebook(db)
    add_picture(db, "plain", plain_picture())
    with fails("no picture has a sift keypoint"):
        codebook(db)
