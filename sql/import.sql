-- The write-only view that files a data set's rows, and the steps that add what is new. They name no
-- conflict policy and rely on none, because OR REPLACE and OR IGNORE on the view would override it.
--
-- A row of scene_read has a ticket in origin_digest, which core/merge/ticket.h describes.

CREATE VIEW scene_import(
  image, split, width, height, pixels, x, y, w, h, label, score, source,
  polygon, mask, area, crowd, label_number, attributes, flaw, origin, origin_digest, origin_row
) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
       NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
WHERE 0;

CREATE TRIGGER scene_import_row INSTEAD OF INSERT ON scene_import BEGIN
  -- An image or an object that is as it was last read.
  SELECT RAISE(IGNORE) FROM scene_origin_image AS i
  WHERE i.key = substr(NEW.origin_digest, 19, 16)
    AND (i.state = substr(NEW.origin_digest, 51, 16) OR (
      SELECT place FROM scene_origin_object
      WHERE image_id = i.image_id AND origin_id = i.origin_id AND key = substr(NEW.origin_digest, 51, 16)
    ) = substr(NEW.origin_digest, 99));
  -- An object that has only gone to another line.
  UPDATE scene_origin_object SET place = substr(NEW.origin_digest, 99)
  WHERE substr(NEW.origin_digest, 51, 16) = substr(NEW.origin_digest, 67, 16)
    AND (image_id, origin_id) = (
      SELECT image_id, origin_id FROM scene_origin_image WHERE key = substr(NEW.origin_digest, 19, 16))
    AND key = substr(NEW.origin_digest, 51, 16);
  SELECT RAISE(IGNORE) WHERE changes() > 0;
  -- "v = CAST(v AS REAL)" holds for numbers, and for text that spells one.
  SELECT CASE
    WHEN NEW.image IS NULL
      AND coalesce(NEW.x, NEW.score, NEW.pixels, NEW.split, NEW.width, NEW.height) IS NOT NULL
    THEN RAISE(ABORT, 'scene_import: a row with a box, a score, a split, a size or pixels needs an image')
    WHEN coalesce(NEW.x, NEW.y, NEW.w, NEW.h, NEW.polygon, NEW.mask) IS NOT NULL AND NOT coalesce(
      NEW.x = CAST(NEW.x AS REAL) AND NEW.y = CAST(NEW.y AS REAL)
      AND NEW.w = CAST(NEW.w AS REAL) AND NEW.h = CAST(NEW.h AS REAL)
      AND min(NEW.w + 0, NEW.h + 0) >= 0
      AND max(abs(NEW.x), abs(NEW.y), NEW.w + 0, NEW.h + 0) <= 1e10, 0)
    THEN RAISE(ABORT, 'scene_import: a box is four numbers x, y, w and h, with w and h not negative')
    WHEN NEW.width <> CAST(NEW.width AS REAL) OR NEW.height <> CAST(NEW.height AS REAL)
      OR NEW.width + 0 <= 0 OR NEW.height + 0 <= 0 OR NEW.width + 0 > 1e9 OR NEW.height + 0 > 1e9
    THEN RAISE(ABORT, 'scene_import: width and height must be positive numbers or NULL')
    WHEN NEW.score <> CAST(NEW.score AS REAL) OR abs(NEW.score) > 1e308
    THEN RAISE(ABORT, 'scene_import: a score must be a number, or NULL for a given label')
    WHEN NEW.area <> CAST(NEW.area AS REAL)
    THEN RAISE(ABORT, 'scene_import: an area must be a number or NULL')
    WHEN NEW.score IS NOT NULL AND NEW.label IS NULL
    THEN RAISE(ABORT, 'scene_import: a row with a score needs a label')
    WHEN NEW.label = '' OR NEW.image = ''
    THEN RAISE(ABORT, 'scene_import: an image or a label is empty text; use NULL for none')
    WHEN typeof(NEW.pixels) NOT IN ('blob', 'null')
    THEN RAISE(ABORT, 'scene_import: pixels must be the bytes of a picture file, as a BLOB')
    WHEN (NEW.origin IS NULL) <> (NEW.origin_digest IS NULL)
      OR (NEW.origin IS NULL) <> (NEW.origin_row IS NULL)
    THEN RAISE(ABORT, 'scene_import: pass origin, origin_digest and origin_row together, or none of them')
    WHEN length(NEW.origin_digest) < 98
    THEN RAISE(ABORT, 'scene_import: origin_digest is not as scene_read gives it; read the data set again')
    WHEN NEW.attributes NOT GLOB '{*' AND coalesce(NEW.image, NEW.label) NOT NULL
    THEN RAISE(ABORT, 'scene_import: attributes are a JSON object')
    WHEN substr(NEW.origin_digest, 18, 1) = '=' THEN RAISE(IGNORE)
  END;
  INSERT INTO scene_step_meet_origin
  VALUES (NEW.origin, substr(NEW.origin_digest, 1, 16), trim(substr(NEW.origin_digest, 83, 16)));
  INSERT INTO scene_step_file_row
  VALUES (NEW.image, NEW.split, NEW.width, NEW.height, NEW.pixels, NEW.x + 0.0, NEW.y + 0.0, NEW.w + 0.0,
          NEW.h + 0.0, CAST(NEW.label AS TEXT), NEW.score + 0.0,
          -- Detections get a source of their own, so that they never share a scene with the true boxes.
          coalesce(NEW.source, iif(NEW.score IS NULL, NULL, 'detector')),
          NEW.polygon, NEW.mask, NEW.area, coalesce(NEW.crowd, 0), NEW.label_number, NEW.attributes,
          NEW.flaw, NEW.origin_digest,
          (SELECT id FROM scene_origin WHERE digest = substr(NEW.origin_digest, 1, 16)),
          coalesce(substr(NEW.origin_digest, 17, 1), CASE
            WHEN NEW.image IS NULL THEN iif(NEW.label IS NULL, 'n', 'l')
            ELSE iif(coalesce(NEW.x, NEW.label) IS NULL, 'i', 'o') END),
          substr(NEW.origin_digest, 18, 1));
END;

CREATE VIEW scene_step_meet_origin(path, digest, reading) AS SELECT NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_meet_origin_run INSTEAD OF INSERT ON scene_step_meet_origin
WHEN NEW.reading <> '' OR NEW.path IS NOT (SELECT path FROM scene_origin WHERE digest = NEW.digest)
BEGIN
  SELECT RAISE(ABORT, 'scene_import: these rows were read for another database; read the data set again')
  FROM scene_origin WHERE path = NEW.path AND digest <> NEW.digest;
  UPDATE scene_origin SET path = NEW.path WHERE digest = NEW.digest AND path <> NEW.path;
  UPDATE scene_origin_migrated SET first_reading = nullif(NEW.reading, '')
  WHERE origin_id = (SELECT id FROM scene_origin WHERE digest = NEW.digest) AND first_reading IS NULL;
  SELECT RAISE(IGNORE) FROM scene_origin WHERE digest = NEW.digest;
  INSERT INTO scene_origin(path, digest) VALUES (NEW.path, NEW.digest);
END;

-- The user's own rows are edits. What a data set adds is none.
CREATE VIEW scene_step_file_row(
  image, split, width, height, pixels, x, y, w, h, label, score, source, polygon, mask, area, crowd,
  label_number, attributes, flaw, ticket, origin_id, kind, verb
) AS SELECT *, NULL FROM scene_import;
CREATE TRIGGER scene_step_file_row_run INSTEAD OF INSERT ON scene_step_file_row BEGIN
  INSERT INTO scene_work(made_by, quiet, last_edit, origin_id, image_id, label_id)
  VALUES (iif(NEW.ticket IS NULL, 'sql', 'import'), NEW.ticket NOT NULL,
          coalesce((SELECT max(id) FROM scene_edit), 0), NEW.origin_id,
          (SELECT image_id FROM scene_origin_image WHERE key = substr(NEW.ticket, 19, 16)),
          (SELECT l.id FROM scene_origin_label AS o CROSS JOIN scene_label AS l ON l.id = o.label_id
           WHERE o.origin_id = NEW.origin_id AND o.name = NEW.label));
  INSERT INTO scene_step_find_image
  VALUES (NEW.kind, NEW.verb, NEW.ticket, NEW.image, NEW.split, NEW.width, NEW.height, NEW.pixels,
          iif(NEW.kind = 'i', NEW.attributes, NULL), NEW.flaw);
  INSERT INTO scene_step_object
  VALUES (NEW.kind = 'o', NEW.verb, substr(NEW.ticket, 51, 16), substr(NEW.ticket, 67, 16),
          substr(NEW.ticket, 99), NEW.origin_id, (SELECT image_id FROM scene_work), NEW.x, NEW.y, NEW.w,
          NEW.h, NEW.label, NEW.score, NEW.source, NEW.polygon, NEW.mask, NEW.area, NEW.crowd,
          NEW.label_number, NEW.attributes, NEW.flaw);
  INSERT INTO scene_step_other
  VALUES (NEW.kind, NEW.verb, NEW.ticket, NEW.origin_id, NEW.label, NEW.label_number, NEW.attributes, NEW.flaw);
  DELETE FROM scene_work WHERE made_by NOT NULL;
END;

-- Leaves the image's id in scene_work. An image row is merged too.
CREATE VIEW scene_step_find_image(kind, verb, ticket, name, split, width, height, pixels, attributes, flaw) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_find_image_run INSTEAD OF INSERT ON scene_step_find_image
WHEN NEW.kind = 'i' OR NEW.kind IN ('o', 'O') AND (SELECT image_id FROM scene_work) IS NULL
BEGIN
  INSERT INTO scene_step_follow_image VALUES (substr(NEW.ticket, 19, 16), substr(NEW.ticket, 35, 16));
  INSERT INTO scene_step_revive_image
  VALUES (substr(NEW.ticket, 19, 16), iif(NEW.kind = 'i', substr(NEW.ticket, 115, 16), NULL));
  SELECT RAISE(IGNORE) WHERE NEW.kind = 'O' OR NEW.name IS NULL;
  INSERT INTO scene_step_add_image
  VALUES (NEW.verb, substr(NEW.ticket, 19, 16), NEW.name, NEW.split, NEW.width, NEW.height, NEW.pixels,
          iif(NEW.kind = 'i', nullif(trim(substr(NEW.ticket, 99, 16)), ''), NULL), NEW.attributes);
  INSERT INTO scene_step_set_picture
  VALUES (NEW.ticket IS NULL AND NEW.pixels NOT NULL
            AND NOT EXISTS (SELECT 1 FROM scene_picture JOIN scene_work USING (image_id)),
          (SELECT image_id FROM scene_work), NEW.pixels, NULL, NULL, NULL, NULL);
  INSERT INTO scene_flaw(image_id, message)
  SELECT image_id, NEW.flaw FROM scene_work WHERE NEW.ticket IS NULL AND NEW.kind = 'i' AND NEW.flaw NOT NULL;
  SELECT RAISE(IGNORE) WHERE NEW.ticket IS NULL OR NEW.kind <> 'i';
  INSERT INTO scene_step_merge_image
  VALUES (NEW.verb, substr(NEW.ticket, 19, 16), (SELECT image_id FROM scene_work), NEW.name, NEW.split,
          NEW.width, NEW.height, NEW.attributes, NEW.flaw, NEW.pixels, substr(NEW.ticket, 51, 16),
          nullif(trim(substr(NEW.ticket, 99, 16)), ''), substr(NEW.ticket, 115, 16),
          -- The statement may have put other pixels in the place of the file's.
          NEW.pixels IS NULL OR substr(NEW.ticket, 131, 8) = printf('%08x', length(NEW.pixels)),
          substr(NEW.ticket, 139, 33),
          nullif(substr(NEW.ticket, 172, instr(NEW.ticket, '/./1') - 172), ''),
          nullif(substr(NEW.ticket, instr(NEW.ticket, '/./1') + 4,
                        instr(NEW.ticket, '/./2') - instr(NEW.ticket, '/./1') - 4), ''),
          nullif(substr(NEW.ticket, instr(NEW.ticket, '/./2') + 4,
                        instr(NEW.ticket, '/./3') - instr(NEW.ticket, '/./2') - 4), ''),
          nullif(substr(NEW.ticket, instr(NEW.ticket, '/./3') + 4), ''));
END;

-- For an image that this data set has not named before: creates it, or fills in the one of its name.
CREATE VIEW scene_step_add_image(verb, key, name, split, width, height, pixels, digest, attributes) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_add_image_run INSTEAD OF INSERT ON scene_step_add_image
WHEN (SELECT image_id FROM scene_work) IS NULL BEGIN
  SELECT CASE
    WHEN coalesce(NEW.digest <> (SELECT digest FROM scene_picture WHERE image_id = i.id),
                  NEW.pixels <> (SELECT data FROM scene_pixels WHERE image_id = i.id AND NEW.pixels NOT NULL))
    THEN RAISE(ABORT, 'scene_import: an image of this name is stored with a different picture. Import it under another name or, if the picture has changed, first import again the data set that brought it')
    WHEN i.width <> NEW.width OR i.height <> NEW.height
    THEN RAISE(ABORT, 'scene_import: an image of this name is stored with a different size. Import it under another name or, if its size has changed, first import again the data set that brought it')
    WHEN i.split <> NEW.split
    THEN RAISE(ABORT, 'scene_import: an image of this name is stored in a different split. Import it under another name, or without its split or, if it has moved, first import again the data set that brought it')
    WHEN EXISTS (SELECT 1 FROM scene_origin_image
                 WHERE image_id = i.id AND +origin_id = (SELECT origin_id FROM scene_work))
    THEN RAISE(ABORT, 'scene_import: another image of this data set is stored under this name; rename that one')
  END
  FROM scene_image AS i WHERE i.name = NEW.name;
  UPDATE scene_image
  SET split = coalesce(split, NEW.split), width = coalesce(width, NEW.width),
      height = coalesce(height, NEW.height), attributes = coalesce(attributes, NEW.attributes)
  WHERE name = NEW.name;
  UPDATE scene_work SET finding = iif(changes() = 0, 'new', NULL);
  INSERT INTO scene_step_create_image VALUES (NEW.name, NEW.split, NEW.width, NEW.height, NEW.attributes);
  UPDATE scene_work SET image_id = (SELECT id FROM scene_image WHERE name = NEW.name);
  SELECT RAISE(ABORT, 'scene_import: a constraint on scene_image refused the image')
  FROM scene_work WHERE image_id IS NULL;
  SELECT RAISE(IGNORE) WHERE NEW.key IS NULL;
  INSERT INTO scene_origin_image(key, origin_id, image_id, name, split, width, height, attributes)
  VALUES (NEW.key, (SELECT origin_id FROM scene_work), (SELECT image_id FROM scene_work), NEW.name, NEW.split,
          NEW.width, NEW.height, NEW.attributes);
  -- It was deleted under schema 1. That now gets into the history, with its picture.
  SELECT RAISE(IGNORE) FROM scene_work WHERE finding IS NULL OR NEW.verb = '+';
  INSERT INTO scene_step_set_picture VALUES (1, (SELECT image_id FROM scene_work), NEW.pixels, NEW.digest, NULL, NULL, NULL);
  INSERT INTO scene_step_assume_edit VALUES (NEW.verb);
  DELETE FROM scene_image WHERE name = NEW.name;
END;

CREATE VIEW scene_step_create_image(name, split, width, height, attributes) AS
SELECT NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_create_image_run INSTEAD OF INSERT ON scene_step_create_image
WHEN (SELECT finding FROM scene_work) = 'new' BEGIN
  INSERT INTO scene_image(name, split, width, height, attributes, origin_id)
  VALUES (NEW.name, NEW.split, NEW.width, NEW.height, NEW.attributes, (SELECT origin_id FROM scene_work));
END;

-- Leaves the label's id in scene_work. A data set's name for it stays good when the user renames it.
CREATE VIEW scene_step_need_label(name, number, attributes) AS SELECT NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_need_label_run INSTEAD OF INSERT ON scene_step_need_label
WHEN NEW.name NOT NULL AND (SELECT label_id FROM scene_work) IS NULL BEGIN
  UPDATE scene_label
  SET number = coalesce(number, NEW.number), attributes = coalesce(attributes, NEW.attributes),
      origin_id = coalesce(origin_id, (SELECT origin_id FROM scene_work))
  WHERE name = NEW.name
    AND (number IS NULL AND NEW.number NOT NULL OR attributes IS NULL AND NEW.attributes NOT NULL);
  INSERT INTO scene_label(name, number, attributes, origin_id)
  SELECT NEW.name, NEW.number, NEW.attributes, origin_id FROM scene_work
  WHERE NOT EXISTS (SELECT 1 FROM scene_label WHERE name = NEW.name);
  UPDATE scene_work SET label_id = (SELECT id FROM scene_label WHERE name = NEW.name);
  SELECT RAISE(ABORT, 'scene_import: a constraint on scene_label refused the label')
  FROM scene_work WHERE label_id IS NULL;
  INSERT INTO scene_origin_label(origin_id, name, label_id, number, attributes)
  SELECT origin_id, NEW.name, label_id, NEW.number, NEW.attributes FROM scene_work WHERE origin_id NOT NULL
  ON CONFLICT DO UPDATE SET label_id = excluded.label_id;
END;

-- The objects of an image that the user has deleted are passed over.
CREATE VIEW scene_step_object(
  wanted, verb, key, previous_key, place, origin_id, image_id, x, y, w, h, label, score, source,
  polygon, mask, area, crowd, label_number, attributes, flaw
) AS SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
            NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_object_run INSTEAD OF INSERT ON scene_step_object
WHEN NEW.wanted AND EXISTS (SELECT 1 FROM scene_image WHERE id = NEW.image_id) BEGIN
  INSERT INTO scene_step_adopt_object
  VALUES (NEW.key, NEW.previous_key, NEW.origin_id, NEW.image_id, NEW.x, NEW.y, NEW.w, NEW.h, NEW.label,
          NEW.score, NEW.source);
  INSERT INTO scene_step_merge_object
  VALUES (coalesce(
            (SELECT key FROM scene_origin_object
             WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.key),
            (SELECT key FROM scene_origin_object WHERE NEW.previous_key > '0'
               AND image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.previous_key)),
          NEW.verb, NEW.key, NULL, NEW.place, NEW.origin_id, NEW.image_id, NEW.x, NEW.y, NEW.w, NEW.h,
          NEW.label, NEW.score, NEW.source, NEW.polygon, NEW.mask, NEW.area, NEW.crowd, NULL,
          NEW.attributes, NEW.flaw);
  SELECT RAISE(IGNORE) FROM scene_work WHERE key NOT NULL;
  INSERT INTO scene_step_need_label VALUES (NEW.label, NEW.label_number, NULL);
  INSERT INTO scene_step_add_region
  VALUES (NEW.origin_id, NEW.image_id, NEW.x, NEW.y, NEW.w, NEW.h, NEW.source, NEW.crowd, NEW.area,
          NEW.attributes, NEW.polygon, NEW.mask);
  INSERT INTO scene_step_add_annotation
  VALUES (NEW.label NOT NULL, NEW.origin_id, NEW.image_id,
          iif(NEW.x IS NULL, NULL, (SELECT max(id) FROM scene_region)), NEW.score, NEW.source, NEW.attributes);
  INSERT INTO scene_flaw(image_id, region_id, message, origin_id)
  SELECT NEW.image_id, iif(NEW.x IS NULL, NULL, (SELECT max(id) FROM scene_region)), NEW.flaw, NEW.origin_id
  WHERE NEW.flaw NOT NULL;
  SELECT RAISE(IGNORE) WHERE NEW.key IS NULL;
  INSERT INTO scene_origin_object(
    image_id, origin_id, key, place, region_id, annotation_id, label_id, label, x, y, w, h, score, source,
    crowd, attributes, flaw, polygon, mask)
  VALUES (NEW.image_id, NEW.origin_id, NEW.key, NEW.place,
          iif(NEW.x IS NULL, NULL, (SELECT max(id) FROM scene_region)),
          iif(NEW.label IS NULL, NULL, (SELECT max(annotation_id) FROM scene_annotation)),
          (SELECT label_id FROM scene_work), NEW.label, NEW.x, NEW.y, NEW.w, NEW.h, NEW.score, NEW.source,
          NEW.crowd, NEW.attributes, NEW.flaw, NEW.polygon, NEW.mask);
  -- It was deleted under schema 1. That now gets into the history.
  SELECT RAISE(IGNORE) WHERE NEW.verb = '+';
  INSERT INTO scene_step_assume_edit VALUES (NEW.verb);
  DELETE FROM scene_region WHERE NEW.x NOT NULL AND id = (SELECT max(id) FROM scene_region);
  DELETE FROM scene_annotation
  WHERE NEW.x IS NULL AND annotation_id = (SELECT max(annotation_id) FROM scene_annotation);
END;

CREATE VIEW scene_step_add_region(
  origin_id, image_id, x, y, w, h, source, crowd, area, attributes, polygon, mask) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_add_region_run INSTEAD OF INSERT ON scene_step_add_region
WHEN NEW.x NOT NULL BEGIN
  SELECT RAISE(ABORT, 'scene_import: another file has already given this image its boxes. To keep both, read this one with {"source":"a name"}; to replace the other, run DELETE FROM scene_origin WHERE path = ... and import again')
  WHERE NEW.origin_id <> (
    SELECT origin_id FROM scene_region
    WHERE image_id = NEW.image_id AND source IS NEW.source AND origin_id NOT NULL);
  INSERT INTO scene_region(image_id, x, y, w, h, source, crowd, origin_id, area, attributes, polygon, mask)
  VALUES (NEW.image_id, NEW.x, NEW.y, NEW.w, NEW.h, NEW.source, NEW.crowd, NEW.origin_id, NEW.area,
          NEW.attributes, NEW.polygon, NEW.mask);
  SELECT RAISE(ABORT, 'scene_import: a constraint on scene_region refused the box') WHERE changes() = 0;
END;

CREATE VIEW scene_step_add_annotation(wanted, origin_id, image_id, region_id, score, source, attributes) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_add_annotation_run INSTEAD OF INSERT ON scene_step_add_annotation
WHEN NEW.wanted BEGIN
  INSERT INTO scene_annotation(image_id, region_id, label_id, score, source, attributes, origin_id)
  VALUES (NEW.image_id, NEW.region_id, (SELECT label_id FROM scene_work), NEW.score,
          iif(NEW.region_id IS NULL, NEW.source, NULL), iif(NEW.region_id IS NULL, NEW.attributes, NULL),
          NEW.origin_id);
  SELECT RAISE(ABORT, 'scene_import: a constraint on scene_annotation refused the label') WHERE changes() = 0;
END;

-- The rows that are neither an image nor an object.
CREATE VIEW scene_step_other(kind, verb, ticket, origin_id, label, number, attributes, flaw) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_other_run INSTEAD OF INSERT ON scene_step_other
WHEN NEW.kind NOT IN ('i', 'o') BEGIN
  UPDATE scene_origin SET attributes = NEW.attributes
  WHERE NEW.kind IN ('d', 'D') AND id = NEW.origin_id AND attributes IS NOT NEW.attributes;
  INSERT INTO scene_step_merge_label
  VALUES (NEW.kind = 'l', NEW.verb, NEW.origin_id, NEW.label, coalesce(nullif(substr(NEW.ticket, 99), ''), NEW.label),
          NEW.number, NEW.attributes);
  INSERT INTO scene_step_remove
  VALUES (NEW.kind, NEW.verb, NEW.origin_id, (SELECT image_id FROM scene_work), substr(NEW.ticket, 67, 16),
          substr(NEW.ticket, 99));
  SELECT RAISE(IGNORE) WHERE NEW.flaw IS NULL OR EXISTS (
    SELECT 1 FROM scene_origin_note WHERE origin_id = NEW.origin_id AND key = substr(NEW.ticket, 51, 16));
  INSERT INTO scene_flaw(message, origin_id) VALUES (NEW.flaw, NEW.origin_id);
  INSERT INTO scene_origin_note
  SELECT NEW.origin_id, substr(NEW.ticket, 51, 16), NEW.flaw WHERE NEW.ticket NOT NULL;
END;
