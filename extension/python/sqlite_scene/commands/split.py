"""`sqlite-scene split`"""

import argparse
from contextlib import closing

from sqlite_scene.commands import shared
from sqlite_scene.commands.shared import score, show

GATHER = "CREATE TEMP TABLE dealt AS SELECT * FROM scene_split(NULL, ?)"
MOVE = """
UPDATE scene_image SET split = dealt.split FROM temp.dealt
WHERE id = image_id AND scene_image.split IS NOT dealt.split"""
COUNTS = """
SELECT split, count(*) AS images, sum((
  SELECT count(*) FROM scene_annotation WHERE image_id = i.id AND score IS NULL)) AS labels
FROM scene_image AS i GROUP BY split ORDER BY images DESC"""

# The frequent labels that are far from their share in train.
WORST = """
SELECT label, avg(split = 'train') AS share FROM scene_objects WHERE score IS NULL
  AND label NOT NULL
GROUP BY label HAVING count(*) >= 100 AND abs(share - ?1) > 0.03 ORDER BY abs(share - ?1) DESC"""


def add_to(verbs: shared.Verbs) -> argparse.ArgumentParser:
    summary = "deal the images into train, val and test, with copies and frames together"
    parser = shared.add_verb(verbs, "split", summary, reads=True)
    add = parser.add_argument
    add("--val", type=score, default=0.1, metavar="SHARE", help="(%(default)s)")
    add("--test", type=score, default=0.1, metavar="SHARE", help="(%(default)s)")
    add("--seed", type=int, metavar="N", help="(0)")
    return parser


def run(arguments: argparse.Namespace) -> int:
    with closing(shared.read_dataset(arguments)) as database:
        database.value(
            GATHER, database.options(val=arguments.val, test=arguments.test, seed=arguments.seed)
        )
        database.value(MOVE)
        moved = database.value("SELECT changes()")
        counts = database.rows(COUNTS)
        uneven = database.rows(WORST, 1 - arguments.val - arguments.test)
    show(*("{split}: {images} images with {labels} labels".format(**row) for row in counts))
    if uneven:
        worst = "{share:.0%} of {label}".format(**uneven[0])
        show(f"Note: large groups of copies or frames had to stay whole, so train has {worst}.")
    show(f"{moved} images have changed their split. Write that with sqlite-scene apply, or export.")
    return 0
