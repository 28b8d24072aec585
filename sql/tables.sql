-- The stored tables. Nothing here calls the extension, so any SQLite tool can open the file.
-- No id is used twice, so whatever names a row by its id can never mean another.
-- A column named attributes has a JSON object of whatever else a data set says, kept for export.

CREATE TABLE scene_meta(
  key TEXT PRIMARY KEY NOT NULL,
  value NOT NULL
) WITHOUT ROWID;
INSERT INTO scene_meta VALUES ('schema_version', 2);

-- The data sets that were imported. A digest is given once, and stays when the files change or move.
CREATE TABLE scene_origin(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  path TEXT NOT NULL UNIQUE,
  digest TEXT NOT NULL UNIQUE,
  attributes TEXT
);
-- The rows that schema 1 imported. Only a migrated database has any.
CREATE TABLE scene_origin_row(
  origin_id INTEGER NOT NULL,
  number INTEGER NOT NULL,
  had_pixels INTEGER NOT NULL,
  PRIMARY KEY (origin_id, number)
) WITHOUT ROWID;

CREATE TABLE scene_image(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  split TEXT,
  width INTEGER,
  height INTEGER,
  origin_id INTEGER,
  attributes TEXT,
  CONSTRAINT "attributes are a JSON object"
    CHECK (attributes IS NULL OR attributes GLOB '{*'),
  CONSTRAINT "an image's width and height are positive numbers"
    CHECK (width > 0 AND width <= 1e9 AND height > 0 AND height <= 1e9)
);
CREATE INDEX scene_image_by_split ON scene_image(split);

CREATE TABLE scene_pixels(
  image_id INTEGER PRIMARY KEY,
  data BLOB NOT NULL,
  CONSTRAINT "pixels are the bytes of a picture file" CHECK (typeof(data) = 'blob')
);

CREATE TABLE scene_region(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  image_id INTEGER NOT NULL,
  x REAL NOT NULL,
  y REAL NOT NULL,
  w REAL NOT NULL,
  h REAL NOT NULL,
  source TEXT,
  crowd INTEGER NOT NULL DEFAULT 0,
  origin_id INTEGER,
  -- Of the outline, as the data set states it. COCO's size bands go by it.
  area REAL,
  attributes TEXT,
  polygon TEXT,
  mask TEXT,
  CONSTRAINT "attributes are a JSON object"
    CHECK (attributes IS NULL OR attributes GLOB '{*'),
  CONSTRAINT "a box is four numbers, with w and h not negative" CHECK (
    x BETWEEN -1e10 AND 1e10 AND y BETWEEN -1e10 AND 1e10
    AND w BETWEEN 0 AND 1e10 AND h BETWEEN 0 AND 1e10)
);
CREATE INDEX scene_region_by_image ON scene_region(image_id, source, origin_id);

CREATE TABLE scene_label(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  number INTEGER,
  origin_id INTEGER,
  attributes TEXT,
  CONSTRAINT "attributes are a JSON object"
    CHECK (attributes IS NULL OR attributes GLOB '{*'),
  CONSTRAINT "a label's name is not empty" CHECK (name <> '')
);

CREATE TABLE scene_annotation(
  image_id INTEGER NOT NULL,
  region_id INTEGER,
  label_id INTEGER NOT NULL,
  score REAL,
  -- These two are of a tag. An annotation of a region has the region's.
  source TEXT,
  attributes TEXT,
  origin_id INTEGER,
  annotation_id INTEGER PRIMARY KEY AUTOINCREMENT,
  CONSTRAINT "attributes are a JSON object"
    CHECK (attributes IS NULL OR attributes GLOB '{*'),
  CONSTRAINT "a score is a number" CHECK (score BETWEEN -1e308 AND 1e308)
);
CREATE INDEX scene_annotation_by_image ON scene_annotation(image_id, region_id);
CREATE UNIQUE INDEX scene_annotation_one_given_label ON scene_annotation(region_id)
  WHERE score IS NULL;

CREATE TABLE scene_feature(
  region_id INTEGER NOT NULL,
  space TEXT NOT NULL,
  vector BLOB NOT NULL,
  PRIMARY KEY (region_id, space),
  CONSTRAINT "a vector is a BLOB of float32 values"
    CHECK (typeof(vector) = 'blob' AND length(vector) > 0 AND length(vector) % 4 = 0)
);

CREATE TABLE scene_count(
  matrix TEXT NOT NULL,
  doc NOT NULL,
  term NOT NULL,
  n NUMERIC NOT NULL
);
-- It has every column, so a matrix or one of its documents is read in one pass.
CREATE INDEX scene_count_by_matrix ON scene_count(matrix, doc, term, n);

-- The digest comes before the data, so that reading it does not walk the BLOB.
CREATE TABLE scene_model(
  name TEXT NOT NULL UNIQUE,
  digest BLOB GENERATED ALWAYS AS (substr(data, 13, 16)) STORED,
  data BLOB NOT NULL
);

CREATE TABLE scene_flaw(
  image_id INTEGER,
  region_id INTEGER,
  message TEXT NOT NULL,
  origin_id INTEGER
);
CREATE INDEX scene_flaw_by_image ON scene_flaw(image_id, region_id);

-- The findings of scene_audit that someone has looked at. They stay off later lists.
CREATE TABLE scene_checked(
  kind TEXT NOT NULL,
  image_id INTEGER,
  region_id INTEGER,
  label TEXT,
  suggestion TEXT
);
CREATE INDEX scene_checked_by_image ON scene_checked(image_id, region_id);

CREATE VIEW scene_objects(image, split, region_id, x, y, w, h, label, score, source, image_id, crowd) AS
SELECT i.name, i.split, r.id, r.x, r.y, r.w, r.h, l.name, a.score, r.source, i.id, r.crowd
FROM scene_region AS r
JOIN scene_image AS i ON i.id = r.image_id
LEFT JOIN scene_annotation AS a ON a.image_id = r.image_id AND a.region_id = r.id
LEFT JOIN scene_label AS l ON l.id = a.label_id
UNION ALL
SELECT i.name, i.split, a.region_id, NULL, NULL, NULL, NULL, l.name, a.score, a.source, i.id, NULL
FROM scene_annotation AS a
JOIN scene_image AS i ON i.id = a.image_id
JOIN scene_label AS l ON l.id = a.label_id
WHERE a.region_id IS NULL;
