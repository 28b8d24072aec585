"""sqlite-scene review, in a real browser."""

import http.client
import json
import shutil
import socket
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from programs import audit_command, chromium, command, review_server, run
from support import connect, one, rows

needs_chromium = pytest.mark.skipif(
    not shutil.which("chromium"), reason="Chromium is not installed"
)
MARKUP = '<img src=x onerror="throw 1">'


@pytest.fixture(scope="module")
def audited_once(dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    audit_command(dataset, cwd=folder)
    return folder


@pytest.fixture
def audited(audited_once, tmp_path):
    """A working folder in which the data set has been audited."""
    return shutil.copytree(audited_once, tmp_path / "work")


def database_in(folder):
    [path] = folder.glob("*.scene.db")
    return connect(path)


def opened(browser, address):
    page = browser.new_page()
    page.goto(address)
    return page


def shown(page):
    return int(page.locator("#finding article[data-id]").get_attribute("data-id"))


def press(page, *keys):
    """Until the next finding is there. Returns the one that the keys were about."""
    finding = shown(page)
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#finding article")).not_to_have_attribute("data-id", str(finding))
    return finding


def choose(page, label):
    expect(page.locator("#typed")).to_be_focused()
    page.keyboard.type(label)
    page.keyboard.press("Enter")


def drag(page, start, by):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + by[0], start[1] + by[1], steps=3)
    page.mouse.up()


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@needs_chromium
def test_a_whole_week(dataset, tmp_path):
    data = shutil.copytree(dataset, tmp_path / "data")

    def git(*words):
        return run(
            "git", "-c", "user.name=test", "-c", "user.email=test@localhost", *words, cwd=data
        ).stdout

    git("init")
    git("add", ".")
    git("commit", "-m", "Monday")
    audit_command("data", cwd=tmp_path)
    db = database_in(tmp_path)

    def line_of(finding):
        """Its file, and its row there as it was."""
        sql = """SELECT file, place FROM scene_imported JOIN scene_finding AS f USING (region_id)
            WHERE f.id = ?"""
        [(file, place)] = rows(db, sql, finding)
        return file, (dataset / file).read_text().splitlines()[place - 1]

    with chromium() as browser, review_server("data", tmp_path) as address:
        page = opened(browser, address)
        accepted, dismissed, undone = press(page, "a"), press(page, "d"), press(page, "a")
        press(page, "u")
        assert shown(page) == undone
        sent = press(page, "r")
        renamed = shown(page)
        page.keyboard.press("l")
        choose(page, "zeppelin")
        expect(page.locator("#status")).to_have_text("Labelled as zeppelin.")
        expect(page.locator("#finding article")).not_to_have_attribute("data-id", str(renamed))
        dragged = shown(page)
        drag(page, centre(page.locator("#world .subject .nw")), (20, 0))
        expect(page.locator("#status")).to_have_text("Saved.")
        page.reload()
        assert shown(page) == dragged
        expect(page.locator("#list")).to_contain_text("rework (1)")

    lines = {finding: line_of(finding) for finding in (accepted, renamed, dragged)}
    assert "+  - zeppelin" in command("apply", "data", "--dry-run", cwd=tmp_path).stdout
    assert git("status", "--short") == ""
    command("apply", "data", cwd=tmp_path)
    diff = [line for line in git("diff", "-U0").splitlines() if line[:2] not in ("--", "++")]
    added = [line[1:].split() for line in diff if line[0] == "+"]
    assert sorted(line[1:] for line in diff if line[0] == "-") == sorted(
        row for _, row in lines.values()
    )
    assert set(git("status", "--short").split()) == {
        "M",
        "data.yaml",
        *(file for file, _ in lines.values()),
    }
    assert len(added) == 4
    suggested = (
        "SELECT number FROM scene_finding AS f JOIN scene_label ON name = suggestion WHERE f.id = ?"
    )
    zeppelin = one(db, "SELECT number FROM scene_label WHERE name = 'zeppelin'")
    for finding, number in ((accepted, one(db, suggested, accepted)), (renamed, zeppelin)):
        assert [str(number), *lines[finding][1].split()[1:]] in added
    old = lines[dragged][1].split()
    [narrower] = [row for row in added if row[::2] == old[::2]]
    assert float(narrower[3]) < float(old[3])

    # Somebody else reorders the file of the dismissed finding, and doubles a box.
    file = data / line_of(dismissed)[0]
    file.write_text("\n".join(reversed(file.read_text().splitlines())) + "\n")
    doubled = data / "labels/val/0079.txt"
    doubled.write_text(doubled.read_text() + doubled.read_text().splitlines()[0] + "\n")
    again = json.loads(audit_command("data", "--json", cwd=tmp_path).stdout)
    listed = {found["region_id"] for found in again["findings"] if found["kind"] == "wrong_label"}
    regions = dict(rows(db, "SELECT id, region_id FROM scene_finding"))
    assert listed & {regions[n] for n in (accepted, dismissed, renamed, sent)} == {regions[sent]}
    assert ("duplicate_box", "val/0079.jpg") in [
        (found["kind"], found["image"]) for found in again["new"]
    ]
    assert regions[sent] not in [found["region_id"] for found in again["new"]]
    assert again["conflicts"] == []


@needs_chromium
def test_two_tabs_do_not_overwrite_each_other(dataset, audited):
    with chromium() as browser, review_server(dataset, audited) as address:
        first, second = opened(browser, address), opened(browser, address)
        assert shown(first) == shown(second)
        finding = press(first, "d")
        press(second, "a")
        expect(second.locator("#status")).to_contain_text("has been decided")
        for page, answer in ((first, "Saved."), (second, "changed elsewhere")):
            drag(page, centre(page.locator("#world .subject")), (15, 15))
            expect(page.locator("#status")).to_contain_text(answer)
    decisions = rows(database_in(audited), "SELECT finding_id, decision FROM scene_decision")
    assert decisions == [(finding, "dismiss"), (None, "move_box")]


@needs_chromium
def test_boxes_are_added_and_deleted_and_labels_stay_text_on_every_page(dataset, audited):
    db = database_in(audited)
    detections = """INSERT INTO scene_import(image, x, y, w, h, label, score)
        SELECT image, x + 60 * (region_id % 9 = 0), y, w, h, label, 0.9 FROM scene_objects"""
    rows(db, detections)
    with chromium() as browser, review_server(dataset, audited) as address:
        page = opened(browser, address + "#one?image=1")
        boxes = page.locator("#world .box")
        expect(boxes.first).to_be_visible()
        before = boxes.count()
        page.keyboard.press("n")
        drag(page, centre(page.locator("#stage")), (60, 60))
        choose(page, MARKUP)
        expect(page.locator("#status")).to_have_text("Saved.")
        expect(page.locator("#world .box span", has_text=MARKUP)).to_have_count(1)
        page.mouse.click(*centre(boxes.first))
        page.keyboard.press("Delete")
        expect(boxes).to_have_count(before)
        page.keyboard.press("s")
        expect(page.locator("#pictures article")).to_have_count(60)
        page.get_by_role("link", name="Balance").click()
        expect(page.locator("#balance td", has_text=MARKUP)).to_have_count(1)
        page.reload()
        page.get_by_role("link", name="Browse").click()
        page.locator("#browse-label").select_option(MARKUP)
        expect(page.locator("#pictures article")).to_have_count(1)
        page.locator("#browse-label").select_option("")
        page.locator("#browse-split").select_option("val")
        expect(page.locator("#pictures article")).to_have_count(16)
        page.get_by_role("link", name="Detector").click()
        for text in ("By scene", "False boxes", "Missed boxes", MARKUP):
            expect(page.locator("#detector")).to_contain_text(text)
        page.get_by_role("link", name="Grid").click()
        page.locator("#list").select_option("wrong_label")
        page.get_by_role("button", name="Select all").click()
        page.keyboard.press("a")
        expect(page.locator("#status")).to_contain_text("Saved ")
        expect(page.locator("#finding-cards article")).to_have_count(0)
        page.keyboard.press("u")
        expect(page.locator("#status")).to_have_text("Undone.")
    assert rows(db, "SELECT decision FROM scene_decision") == [("add_box",), ("delete_box",)]


@needs_chromium
def test_the_static_report_keeps_its_ticks(audited):
    with chromium() as browser:
        page = opened(browser, (audited / "scene-report.html").as_uri())
        page.locator("input.accept").first.check()
        script = page.locator("#sql").input_value()
        page.reload()
        expect(page.locator("input:checked")).to_have_count(1)
        assert page.locator("#sql").input_value() == script


def test_only_this_machines_own_page_is_answered(dataset, audited):
    with review_server(dataset, audited) as address:
        url = urlsplit(address)

        def status(path, method="GET", **headers):
            body = json.dumps({"findings": [1], "decision": "dismiss"})
            with closing(http.client.HTTPConnection(url.netloc)) as server:
                server.request(method, path, body, {"Content-Type": "application/json", **headers})
                return server.getresponse().status

        assert url.hostname == "127.0.0.1"
        assert status(url.path + "overview") == 200
        assert status("/overview") == status("/guess/overview") == status("/") == 403
        assert status(url.path + "overview", Host="example.org") == 400
        assert status(url.path + "overview", Origin="http://example.org") == 403
        assert status(url.path + "decide", "POST") == 403
        assert status(url.path + "decide", "POST", Origin="http://127.0.0.1:1") == 403
        assert one(database_in(audited), "SELECT count(*) FROM scene_decision") == 0
        assert status(url.path + "decide", "POST", Origin=f"http://{url.netloc}") == 200
        assert status(url.path + "findings?list='%20OR%201--") == 200


def test_a_port_in_use_or_a_missing_database_gets_one_line(dataset, audited, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for arguments, cwd, cause in (
            ([dataset, "--port", port], audited, f"cannot listen on port {port}"),
            ([dataset], tmp_path, "run sqlite-scene audit first"),
            (["nowhere"], audited, "nowhere"),
        ):
            [line] = command(
                "review", *arguments, "--no-browser", cwd=cwd, status=2
            ).stderr.splitlines()
            assert cause in line
