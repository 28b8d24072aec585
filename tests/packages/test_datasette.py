"""The plugin, in a real Datasette on this machine and a real browser."""

import json
import re
import shutil
import subprocess
import urllib.error
import urllib.parse
import urllib.request

import pytest
import sqlite_scene
from programs import SCRIPTS, run

# Datasette adds it to each page. It notes the size that each picture has once it is decoded.
MEASURE = """addEventListener("load", () => { document.title = JSON.stringify(
  [...document.querySelectorAll("td img")].map((i) => [i.naturalWidth, i.naturalHeight])) });"""


@pytest.fixture(scope="module")
def address_of(database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "measure.js").write_text(MEASURE)
    (folder / "metadata.json").write_text(json.dumps({"extra_js_urls": ["/own/measure.js"]}))
    command = [SCRIPTS / "datasette", database, "--host", "127.0.0.1", "--port", "0"]
    command += ["--metadata", folder / "metadata.json", "--static", f"own:{folder}"]
    command += ["--setting", "sql_time_limit_ms", "60000"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            site = next(filter(None, found))[0]
            yield lambda page, **query: f"{site}/{page}?{urllib.parse.urlencode(query)}"
        finally:
            server.terminate()


def fetch(address):
    return (
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).read().decode()
    )


def test_crops_and_drawings_are_pictures_and_text_stays_text(address_of, tmp_path):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    sql = """SELECT scene_crop(region_id, '{"size":48}') AS crop,
        scene_draw(image_id, '{"size":96,"format":"jpeg"}') AS scene,
        '<img src=x>' AS text, CAST('<img src=x>' AS BLOB) AS bytes
        FROM scene_audit('m') WHERE kind = 'wrong_label' LIMIT 3"""
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking"]
    browser += ["--no-proxy-server", f"--user-data-dir={tmp_path}", "--dump-dom"]
    page = run(*browser, address_of("corpus", sql=sql), timeout=120).stdout
    sizes = json.loads(re.search("<title>(.*?)</title>", page)[1])
    assert [max(size) for size in sizes] == [48, 96] * 3


def test_stored_pictures_show_in_their_table(address_of):
    assert fetch(address_of("corpus/scene_pixels", _size=4)).count("data:image/jpeg;base64,") == 4


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT * FROM scene_read('.')", "no such table"),
        ("SELECT scene_train('vsim')", "no such function"),
        (f"SELECT load_extension('{sqlite_scene.loadable_path()}')", "not authorized"),
    ],
)
def test_a_visitor_cannot_read_files_or_train(address_of, sql, cause):
    with pytest.raises(urllib.error.HTTPError) as refusal:
        fetch(address_of("corpus.json", sql=sql))
    assert cause in json.load(refusal.value)["error"]
