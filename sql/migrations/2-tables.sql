-- From schema 1, second part. The tables keep their rows where they are, and whatever columns, indexes
-- and triggers the user has added: only the text of their definitions changes, in the ways that
-- SQLite's manual allows under "Making Other Kinds Of Table Schema Changes".

UPDATE sqlite_schema
SET sql = replace(replace(sql, 'json_valid(attributes) AND ', ''),
                  '  id INTEGER PRIMARY KEY,', '  id INTEGER PRIMARY KEY AUTOINCREMENT,')
WHERE type = 'table' AND name IN ('scene_origin', 'scene_image', 'scene_region', 'scene_label', 'scene_annotation');

-- The new column is another name for the rowid, so no stored row lacks it.
UPDATE sqlite_schema
SET sql = replace(sql, 'CONSTRAINT "attributes',
                  'annotation_id INTEGER PRIMARY KEY AUTOINCREMENT,' || char(10) || '  CONSTRAINT "attributes')
WHERE type = 'table' AND name = 'scene_annotation';

-- Makes this connection read the definitions again.
PRAGMA writable_schema = RESET;
