"""How quickly the review app opens and goes on, and how quickly edits are written."""

import shutil
import statistics
import sys
import time

import numpy as np
from harness import SCRATCH, show, timed
from PIL import Image
from support import DATA, ROOT, connect, export, load, rows, write_files

sys.path.append(str(ROOT / "tests/packages"))
from programs import chromium, command, review_server

PICTURES = 20
# Each image links one of the pictures, and has seven boxes. Every twentieth box has a finding.
GROW = f"""
CREATE TEMP TABLE n AS WITH RECURSIVE n(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM n
  WHERE n < 99999)
  SELECT n FROM n;
INSERT INTO scene_image(name, split, width, height)
  SELECT 'copy ' || n, iif(n % 5, 'train', 'val'), 4000, 3000 FROM n WHERE n >= {PICTURES};
INSERT INTO scene_picture(image_id, digest, path)
  SELECT id, digest, path FROM scene_image JOIN scene_picture ON image_id = id % {PICTURES} + 1
  WHERE id > {PICTURES};
INSERT INTO scene_label(name) SELECT 'label ' || n FROM n WHERE n < 80;
INSERT INTO scene_region(image_id, x, y, w, h)
  SELECT id, n * 450, id * 37 % 2000, 50 + id * 53 % 800, 50 + id * 31 % 800
  FROM scene_image CROSS JOIN (SELECT n FROM n WHERE n < 7 LIMIT 7);
INSERT INTO scene_annotation(image_id, region_id, label_id) SELECT image_id, id, id % 79 + 1
  FROM scene_region;
INSERT INTO scene_keep(kind) VALUES ('run');
INSERT INTO scene_keep(kind, image_id, region_id, label)
  SELECT 'example', image_id, region_id, label FROM scene_objects WHERE region_id <= 4 * 79;
INSERT INTO scene_keep(kind, image_id, region_id, label, suggestion, score, reason, action, remedy)
  SELECT 'wrong_label', image_id, region_id, label, 'label ' || (region_id % 71),
         region_id * 7919 % 10007 / 10007.0, 'It is planted.', 'relabel', 'Relabel'
  FROM scene_objects WHERE region_id % 20 = 0;
"""
# Milliseconds from the key to the frame that has the next finding and its picture.
PRESS = """() => new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => resolve(performance.now() - start));
  }).observe(document.getElementById("finding"), { childList: true });
  dispatchEvent(new KeyboardEvent("keydown", { key: "a" }));
})"""


def review_app():
    """100,000 images, whose pictures are photographs enlarged to 12 megapixels, with grain."""
    (SCRATCH / "large").mkdir()
    grain = np.random.default_rng(0).integers(-6, 7, (3000, 4000, 1), dtype=np.int16)
    for file in sorted((DATA / "voc1200/images").iterdir())[:PICTURES]:
        pixels = np.asarray(Image.open(file).convert("RGB").resize((4000, 3000))) + grain
        Image.fromarray(pixels.clip(0, 255).astype("u1")).save(
            SCRATCH / "large" / file.name, quality=90
        )
    db = connect(SCRATCH / "large.scene.db")
    db.execute("PRAGMA journal_mode = WAL")
    load(db, SCRATCH / "large", pictures="link")
    db.executescript(f"BEGIN; {GROW} COMMIT;")
    db.close()
    with chromium() as browser:
        page = browser.new_page()
        start = time.perf_counter()
        with review_server("large", SCRATCH) as address:
            page.goto(address)
            page.wait_for_selector("#world img")
            show("from the command to the first picture", seconds=time.perf_counter() - start)
            for pause in (1000, 500, 0):
                waits = [page.wait_for_timeout(pause) or page.evaluate(PRESS) for _ in range(30)]
                show(
                    f"next finding, after a look of {pause} ms",
                    median_ms=round(statistics.median(waits)),
                    worst_ms=round(max(waits)),
                )
            for name, part in (("grid", "article"), ("browse", "article"), ("balance", "table")):
                start = time.perf_counter()
                page.goto(f"{address}#{name}")
                page.wait_for_selector(f"#{name} {part}")
                show(name, seconds=time.perf_counter() - start)


def applying():
    """Every hundredth box of coco256 is moved, in each format."""
    source = connect()
    load(source, DATA / "coco256", pictures="link")
    for writer in ("yolo", "voc", "coco", "csv"):
        folder = write_files(SCRATCH / writer, export(source, writer))
        db = connect(SCRATCH / f"{writer}.scene.db")
        load(db, folder, pictures="link")
        rows(db, "UPDATE scene_region SET x = x + 1 WHERE id % 100 = 0")
        patching, _ = timed(rows, db, "SELECT * FROM scene_patch()")
        seconds, result = timed(command, "apply", writer, cwd=SCRATCH)
        show(writer, scene_patch=patching, apply=seconds, said=result.stdout.strip())
        shutil.rmtree(folder)


BENCHMARKS = (review_app, applying)
