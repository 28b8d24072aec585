-- From schema 1, last part: fills the new tables. The extension has added the pictures' digests.

-- Verdicts and vectors may still name rows that are gone.
INSERT INTO sqlite_sequence(name, seq)
SELECT column1, coalesce(column2, 0) FROM (VALUES
  ('scene_origin', (SELECT max(id) FROM scene_origin)),
  ('scene_annotation', (SELECT max(rowid) FROM scene_annotation)),
  ('scene_label', (SELECT max(id) FROM (SELECT id FROM scene_label UNION ALL SELECT label_id FROM scene_annotation)
                   WHERE typeof(id) = 'integer')),
  ('scene_image', (SELECT max(id) FROM (
    SELECT id FROM scene_image UNION ALL SELECT image_id FROM scene_region UNION ALL
    SELECT image_id FROM scene_annotation UNION ALL SELECT image_id FROM scene_pixels UNION ALL
    SELECT image_id FROM scene_checked) WHERE typeof(id) = 'integer')),
  ('scene_region', (SELECT max(id) FROM (
    SELECT id FROM scene_region UNION ALL SELECT region_id FROM scene_annotation UNION ALL
    SELECT region_id FROM scene_feature UNION ALL SELECT region_id FROM scene_checked) WHERE typeof(id) = 'integer')));

INSERT INTO scene_checked_copies
SELECT DISTINCT image_id, kind, (SELECT coalesce(max(arrival), 0) FROM scene_picture) FROM scene_checked
WHERE kind IN ('duplicate_image', 'split_leak') AND image_id NOT NULL;

INSERT INTO scene_origin_migrated(origin_id) SELECT id FROM scene_origin;

-- A region's own annotation is the one that came with it, or else its given label.
INSERT INTO scene_origin_object(
  image_id, origin_id, key, region_id, annotation_id, label_id, assumed, label, x, y, w, h, score, source,
  crowd, attributes, flaw, polygon, mask)
SELECT r.image_id, r.origin_id, printf('a%015x', r.id), r.id, a.annotation_id, a.label_id, 1, l.name, x, y, w, h,
       a.score, r.source, crowd, r.attributes,
       (SELECT message FROM scene_flaw WHERE image_id = r.image_id AND region_id = r.id), polygon, mask
FROM scene_region AS r
LEFT JOIN scene_annotation AS a ON a.annotation_id = (
  SELECT annotation_id FROM scene_annotation WHERE image_id = r.image_id AND region_id = r.id
    AND (origin_id NOT NULL OR score IS NULL) ORDER BY origin_id IS NULL)
LEFT JOIN scene_label AS l ON l.id = a.label_id
WHERE r.origin_id IN (SELECT id FROM scene_origin)
UNION ALL
SELECT a.image_id, a.origin_id, printf('b%015x', annotation_id), NULL, annotation_id, label_id, 1, l.name, NULL,
       NULL, NULL, NULL, score, source, 0, a.attributes, NULL, NULL, NULL
FROM scene_annotation AS a JOIN scene_label AS l ON l.id = a.label_id
WHERE region_id IS NULL AND a.origin_id IN (SELECT id FROM scene_origin);

INSERT INTO scene_origin_image(key, origin_id, image_id, name, split, width, height, attributes, flaw, digest, assumed)
SELECT printf('%04x%012x', o.origin_id, row_number() OVER ()), o.origin_id, i.id, name, split, width, height, attributes,
       (SELECT message FROM scene_flaw WHERE image_id = i.id AND region_id IS NULL AND origin_id = o.origin_id),
       (SELECT digest FROM scene_picture WHERE image_id = i.id), 1
FROM (SELECT origin_id, id AS image_id FROM scene_image WHERE origin_id IN (SELECT id FROM scene_origin)
      UNION SELECT origin_id, image_id FROM scene_origin_object) AS o
JOIN scene_image AS i ON i.id = o.image_id;

INSERT INTO scene_origin_label(origin_id, name, label_id, number, attributes, assumed)
SELECT origin_id, name, id, number, attributes, 1 FROM scene_label WHERE origin_id IN (SELECT id FROM scene_origin);

INSERT INTO scene_origin_note
SELECT origin_id, printf('a%015x', rowid), message FROM scene_flaw
WHERE image_id IS NULL AND origin_id IN (SELECT id FROM scene_origin);

-- An import numbered its images and its regions in turn, so a deletion left a gap in the ids. The rows
-- that are missing beyond those gaps were tags, or came last.
WITH images AS (
  SELECT origin_id, count(*) AS rows, max(image_id) AS last, max(image_id) - min(image_id) + 1 - count(*) AS gaps
  FROM scene_origin_image GROUP BY 1
), objects AS (
  SELECT origin_id, count(*) AS rows, max(region_id) AS last,
         max(region_id) - min(region_id) + 1 - count(region_id) AS gaps
  FROM scene_origin_object GROUP BY 1
), lost AS MATERIALIZED (
  SELECT o.id, images.last AS last_image, objects.last AS last_region, images.gaps + coalesce(objects.gaps, 0) AS gaps,
         (SELECT count(*) FROM scene_origin_row WHERE origin_id = o.id) - images.rows - coalesce(objects.rows, 0)
         - (SELECT count(*) FROM scene_origin_label WHERE origin_id = o.id AND coalesce(number, attributes) NOT NULL)
         - (SELECT count(*) FROM scene_origin_note WHERE origin_id = o.id) - (o.attributes NOT NULL) AS rows
  FROM scene_origin AS o JOIN images ON images.origin_id = o.id LEFT JOIN objects ON objects.origin_id = o.id
)
UPDATE scene_origin_image AS i SET gaps = 16 + iif(lost.rows <= 0, 0,
  1 * (NOT EXISTS (SELECT 1 FROM scene_region WHERE image_id = i.image_id AND origin_id = i.origin_id) OR EXISTS (
    SELECT 1 FROM scene_region AS r WHERE image_id = i.image_id AND origin_id = i.origin_id
      AND (r.id > 1 AND NOT EXISTS (SELECT 1 FROM scene_region WHERE id = r.id - 1)
           OR iif(r.id = last_region, lost.rows > lost.gaps, NOT EXISTS (SELECT 1 FROM scene_region WHERE id = r.id + 1)))))
  + 2 * (i.image_id > 1 AND NOT EXISTS (SELECT 1 FROM scene_image WHERE id = i.image_id - 1))
  + 4 * iif(i.image_id = last_image, lost.rows > lost.gaps, NOT EXISTS (SELECT 1 FROM scene_image WHERE id = i.image_id + 1))
  + 8 * (lost.rows > lost.gaps))
FROM lost WHERE lost.id = i.origin_id;

UPDATE scene_meta SET value = 2 WHERE key = 'schema_version';
