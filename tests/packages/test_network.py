"""The command with a backbone: a drawn one, the real one, and one that is out of reach."""

import http.server
import json
import os
import sys
import threading

import pytest
from PIL import Image
from programs import audit_command, run
from sqlite_scene import hub
from support import add, connect, encoded, info, one
from tiny_network import cosines, read_safetensors, store_backbone, tokens_of, unpack, write_network


@pytest.fixture
def refusing_hub(tmp_path):
    """The environment of a machine that has fetched nothing, and whose hub has nothing."""

    class Refusal(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.serve_forever).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": address, "PATH": os.environ["PATH"]}
        server.shutdown()


def test_a_run_that_was_stopped_embeds_only_the_rest(dataset, tmp_path):
    options = {"embed": write_network(tmp_path / "net"), "cwd": tmp_path}

    def findings(database):
        printed = audit_command(dataset, "--json", "--database", database, **options).stdout
        return json.loads(printed)["findings"]

    first = findings("a.db")
    db = connect(tmp_path / "a.db")
    assert info(db, "sqlite-scene audit")["backbone"]["width"] == 48
    db.execute("DELETE FROM scene_embedding WHERE rowid % 4 = 1")
    db.execute("INSERT INTO scene_embedding VALUES ('of a picture that is gone', '', 0, x'')")
    assert findings("a.db") == first != []
    assert one(db, "SELECT count(*) FROM scene_embedding") == 80
    assert one(db, "SELECT count(*) FROM scene_embedding WHERE rowid > 80") == 20
    assert findings("none") == first
    audit_command(dataset, "--database", "a.db", embed="none", cwd=tmp_path)
    assert "backbone" not in info(db, "sqlite-scene audit")


@pytest.mark.parametrize("offline", [{"HF_HUB_OFFLINE": "1"}, {}])
def test_without_the_hub_it_goes_on_and_says_so(tiny_dataset, tmp_path, refusing_hub, offline):
    options = {"embed": None, "cwd": tmp_path, "env": refusing_hub | offline}
    result = audit_command(tiny_dataset, **options)
    assert result.stderr == "Fetching facebook/dinov2-small from the Hugging Face hub, once.\n"
    assert "Note: facebook/dinov2-small could not be fetched, so no pretrained" in result.stdout
    assert json.loads(audit_command(tiny_dataset, "--json", **options).stdout)["not_checked"]
    for_the_demo = run(sys.executable, "-m", "sqlite_scene.hub", hub.DEFAULT, env=options["env"])
    assert for_the_demo.stdout == ""
    assert "could not be fetched" in for_the_demo.stderr


def test_a_name_that_the_hub_lacks_is_an_error(tiny_dataset, tmp_path, refusing_hub):
    result = audit_command(tiny_dataset, embed="no/such", cwd=tmp_path, env=refusing_hub, status=2)
    assert "'no/such' is no folder, and the hub" in result.stderr


def test_the_real_network_is_the_default(dataset, tmp_path):
    try:
        folder = hub.backbone_folder(hub.DEFAULT)
    except hub.UnreachableError:
        if os.environ.get("SCENE_NEEDS_HUB"):
            raise
        pytest.skip("the Hugging Face hub is out of reach")
    result = audit_command(dataset, "--json", embed=None, cwd=tmp_path)
    printed = json.loads(result.stdout)
    assert (result.stderr, printed["not_checked"]) == ("", None)
    assert sum(finding["kind"] == "wrong_label" for finding in printed["findings"]) >= 5

    picture = Image.open(dataset / "images/train/0000.jpg").resize((9 * 14, 4 * 14))
    add(db := connect(), image="a", pixels=encoded(picture))
    store_backbone(db, folder)
    data = one(db, """SELECT data FROM scene_embed('net', '{"resolution":84}')""")
    weights = read_safetensors((folder / "model.safetensors").read_bytes())
    expected = tokens_of(picture, weights, json.loads((folder / "config.json").read_text()))
    assert cosines(unpack(data, 384)[1], expected).mean() > 0.98
