"""What crops and neighbours keep between calls never outlives an edit."""

import pytest
from support import copy_of, plain_picture, rows

CALLS = (
    "SELECT scene_crop(id) FROM scene_region WHERE image_id = 1",
    "SELECT * FROM scene_neighbors('m') WHERE image_id = 1",
)
EDITS = (
    f"UPDATE scene_pixels SET data = x'{plain_picture((192, 192)).hex()}' WHERE image_id = 1",
    "UPDATE scene_image SET width = 2 * width WHERE id = 1",
    "UPDATE scene_region SET x = x + 9 WHERE image_id = 1",
)


@pytest.mark.parametrize("call", CALLS, ids=["crop", "neighbors"])
def test_an_edit_and_its_rollback(trained, call):
    before = rows(trained, call)
    for edit in EDITS:
        edited = copy_of(trained)
        edited.execute(edit)
        trained.executescript(f"BEGIN; {edit}")
        assert rows(trained, call) == rows(edited, call) != before
        trained.execute("ROLLBACK")
        assert rows(trained, call) == before


def test_neighbours_under_other_options_or_another_model(trained):
    for arguments in ("'m'", """'m', '{"top_k":2}'""", """'m', '{"space":"sift"}'""", "'paper'"):
        call = f"SELECT * FROM scene_neighbors({arguments}) WHERE image_id = 1"
        assert rows(trained, call) == rows(copy_of(trained), call)
