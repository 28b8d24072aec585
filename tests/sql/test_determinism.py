import pytest
from support import connect, copy_of, load, one, posterior, rows, train


@pytest.mark.parametrize("options", [{}, {"preset": "paper", "samples": 20, "rounds": 2}])
def test_the_same_seed_gives_the_same_bytes_at_any_thread_count(drawn_folder, options):
    db = connect()
    load(db, drawn_folder)
    rows(db, "DELETE FROM scene_image WHERE id % 5 > 1")
    options = {"iterations": 30, "folds": 3, **options}
    blobs = [train(db, seed=7, threads=threads, **options) for threads in (1, 2, 8)]
    assert blobs[0] == blobs[1] == blobs[2]
    assert train(db, seed=8, **options) != blobs[0]


@pytest.mark.parametrize("use_labels", [False, True])
def test_a_region_alone_equals_the_whole_corpus(trained, model, use_labels):
    whole = posterior(trained, model, use_labels=use_labels, threads=8)
    last = one(trained, "SELECT max(id) FROM scene_region")
    for region in range(1, last, 211):
        alone = posterior(copy_of(trained), model, f"region_id = {region}", use_labels=use_labels)
        assert alone == {key: value for key, value in whole.items() if key[0] == region}


def test_an_edit_or_a_rollback_leaves_no_stale_answer(trained):
    before = posterior(trained, where="image_id = 1")
    for edit in (
        "UPDATE scene_region SET w = w / 2 WHERE image_id = 1",
        "UPDATE scene_region SET polygon = json_array(x, y, x + 5, y, x, y + 5)",
        "DELETE FROM scene_pixels",
        "UPDATE scene_model SET data = (SELECT data FROM scene_model WHERE name = 'paper')",
    ):
        rows(trained, "BEGIN")
        rows(trained, edit)
        assert posterior(trained, where="image_id = 1") != before
        rows(trained, "ROLLBACK")
        assert posterior(trained, where="image_id = 1") == before
