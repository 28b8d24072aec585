-- Keeps each row the thing that it was. REPLACE would delete a row without its triggers and leave
-- its parts to nobody, so it becomes an update in place.

CREATE VIEW scene_step_check_attributes(attributes) AS SELECT NULL WHERE 0;
-- Of SQLite 3.40's JSON functions only json_each is allowed under trusted_schema=OFF. It fails on
-- what is not JSON.
CREATE TRIGGER scene_step_check_attributes_run INSTEAD OF INSERT ON scene_step_check_attributes
WHEN NEW.attributes GLOB '{*' BEGIN
  SELECT 1 FROM json_each(NEW.attributes) LIMIT 1;
END;

CREATE TRIGGER scene_image_inserting BEFORE INSERT ON scene_image BEGIN
  INSERT INTO scene_step_check_attributes VALUES (NEW.attributes);
END;
CREATE TRIGGER scene_image_replacing BEFORE INSERT ON scene_image
WHEN EXISTS (SELECT 1 FROM scene_image WHERE id = NEW.id)
  OR EXISTS (SELECT 1 FROM scene_image WHERE name = NEW.name)
BEGIN
  INSERT OR IGNORE INTO scene_replacing VALUES (NULL);
  UPDATE scene_image
  SET id = iif(NEW.id = -1, id, NEW.id), name = NEW.name, split = NEW.split, width = NEW.width,
      height = NEW.height, attributes = NEW.attributes
  WHERE EXISTS (SELECT 1 FROM scene_replacing) AND (id = NEW.id OR name = NEW.name);
  DELETE FROM scene_replacing WHERE yes;
  SELECT RAISE(IGNORE) WHERE changes() > 0;
END;
CREATE TRIGGER scene_image_updating BEFORE UPDATE ON scene_image BEGIN
  SELECT RAISE(ABORT, 'an image keeps its id') WHERE NEW.id IS NOT OLD.id;
  INSERT INTO scene_step_check_attributes VALUES (NEW.attributes);
END;
CREATE TRIGGER scene_image_renaming BEFORE UPDATE OF name ON scene_image
WHEN EXISTS (SELECT 1 FROM scene_image WHERE name = NEW.name AND id <> OLD.id)
BEGIN
  INSERT OR IGNORE INTO scene_replacing VALUES (NULL);
  SELECT RAISE(ABORT, 'another image has this name; delete that one first') FROM scene_replacing;
END;

CREATE TRIGGER scene_label_inserting BEFORE INSERT ON scene_label BEGIN
  INSERT INTO scene_step_check_attributes VALUES (NEW.attributes);
END;
CREATE TRIGGER scene_label_replacing BEFORE INSERT ON scene_label
WHEN EXISTS (SELECT 1 FROM scene_label WHERE id = NEW.id)
  OR EXISTS (SELECT 1 FROM scene_label WHERE name = NEW.name)
BEGIN
  INSERT OR IGNORE INTO scene_replacing VALUES (NULL);
  UPDATE scene_label
  SET id = iif(NEW.id = -1, id, NEW.id), name = NEW.name, number = NEW.number,
      attributes = NEW.attributes
  WHERE EXISTS (SELECT 1 FROM scene_replacing) AND (id = NEW.id OR name = NEW.name);
  DELETE FROM scene_replacing WHERE yes;
  SELECT RAISE(IGNORE) WHERE changes() > 0;
END;
CREATE TRIGGER scene_label_updating BEFORE UPDATE ON scene_label BEGIN
  SELECT RAISE(ABORT, 'a label keeps its id') WHERE NEW.id IS NOT OLD.id;
  INSERT INTO scene_step_check_attributes VALUES (NEW.attributes);
END;
CREATE TRIGGER scene_label_renaming BEFORE UPDATE OF name ON scene_label
WHEN EXISTS (SELECT 1 FROM scene_label WHERE name = NEW.name AND id <> OLD.id)
BEGIN
  INSERT OR IGNORE INTO scene_replacing VALUES (NULL);
  SELECT RAISE(ABORT, 'another label has this name; to merge the two, update scene_annotation.label_id')
  FROM scene_replacing;
END;

CREATE TRIGGER scene_region_inserting BEFORE INSERT ON scene_region
WHEN NEW.attributes NOT NULL OR NEW.id <> -1
BEGIN
  INSERT INTO scene_step_check_attributes VALUES (NEW.attributes);
  INSERT OR IGNORE INTO scene_replacing SELECT NULL FROM scene_region WHERE id = NEW.id;
  UPDATE scene_region
  SET image_id = NEW.image_id, x = NEW.x, y = NEW.y, w = NEW.w, h = NEW.h, source = NEW.source,
      crowd = NEW.crowd, area = NEW.area, attributes = NEW.attributes, polygon = NEW.polygon,
      mask = NEW.mask
  WHERE id = NEW.id AND EXISTS (SELECT 1 FROM scene_replacing);
  DELETE FROM scene_replacing WHERE yes;
  SELECT RAISE(IGNORE) WHERE changes() > 0;
END;
CREATE TRIGGER scene_region_updating BEFORE UPDATE ON scene_region BEGIN
  SELECT RAISE(ABORT, 'a region keeps its id') WHERE NEW.id IS NOT OLD.id;
  INSERT INTO scene_step_check_attributes VALUES (NEW.attributes);
END;

CREATE TRIGGER scene_annotation_inserting BEFORE INSERT ON scene_annotation
WHEN NEW.attributes NOT NULL OR NEW.annotation_id <> -1 OR NEW.score IS NULL
  AND EXISTS (SELECT 1 FROM scene_annotation WHERE region_id = NEW.region_id AND score IS NULL)
BEGIN
  INSERT INTO scene_step_check_attributes VALUES (NEW.attributes);
  INSERT OR IGNORE INTO scene_replacing
  SELECT NULL FROM scene_annotation WHERE annotation_id = NEW.annotation_id
    OR NEW.score IS NULL AND region_id = NEW.region_id AND score IS NULL;
  UPDATE scene_annotation
  SET image_id = NEW.image_id, region_id = NEW.region_id, label_id = NEW.label_id,
      score = NEW.score, source = NEW.source, attributes = NEW.attributes
  WHERE EXISTS (SELECT 1 FROM scene_replacing) AND annotation_id = coalesce(
    (SELECT annotation_id FROM scene_annotation WHERE annotation_id = NEW.annotation_id),
    (SELECT annotation_id FROM scene_annotation WHERE region_id = NEW.region_id AND score IS NULL));
  DELETE FROM scene_replacing WHERE yes;
  SELECT RAISE(IGNORE) WHERE changes() > 0;
END;
CREATE TRIGGER scene_annotation_updating BEFORE UPDATE ON scene_annotation BEGIN
  SELECT RAISE(ABORT, 'an annotation keeps its id') WHERE NEW.annotation_id IS NOT OLD.annotation_id;
  INSERT INTO scene_step_check_attributes VALUES (NEW.attributes);
END;
-- The given label that this one displaces is deleted as any other is, and so gets into the history.
CREATE TRIGGER scene_annotation_displacing BEFORE UPDATE OF region_id, score ON scene_annotation
WHEN NEW.score IS NULL AND EXISTS (
  SELECT 1 FROM scene_annotation
  WHERE region_id = NEW.region_id AND score IS NULL AND annotation_id <> OLD.annotation_id)
BEGIN
  INSERT OR IGNORE INTO scene_replacing VALUES (NULL);
  DELETE FROM scene_annotation
  WHERE region_id = NEW.region_id AND score IS NULL AND EXISTS (SELECT 1 FROM scene_replacing);
  DELETE FROM scene_replacing WHERE yes;
END;

CREATE TRIGGER scene_pixels_replacing BEFORE INSERT ON scene_pixels
WHEN EXISTS (SELECT 1 FROM scene_pixels WHERE image_id = NEW.image_id)
BEGIN
  INSERT OR IGNORE INTO scene_replacing VALUES (NULL);
  UPDATE scene_pixels SET data = NEW.data
  WHERE image_id = NEW.image_id AND EXISTS (SELECT 1 FROM scene_replacing);
  DELETE FROM scene_replacing WHERE yes;
  SELECT RAISE(IGNORE) WHERE changes() > 0;
END;
CREATE TRIGGER scene_pixels_displacing BEFORE UPDATE ON scene_pixels
WHEN NEW.image_id <> OLD.image_id
  AND EXISTS (SELECT 1 FROM scene_pixels WHERE image_id = NEW.image_id)
BEGIN
  INSERT OR IGNORE INTO scene_replacing VALUES (NULL);
  SELECT RAISE(ABORT, 'that image has a picture; delete it first') FROM scene_replacing;
END;

CREATE TRIGGER scene_origin_inserting BEFORE INSERT ON scene_origin
WHEN EXISTS (SELECT 1 FROM scene_origin WHERE id = NEW.id OR path = NEW.path OR digest = NEW.digest)
BEGIN
  INSERT OR IGNORE INTO scene_replacing VALUES (NULL);
  SELECT RAISE(ABORT, 'an origin cannot be replaced; import it again') FROM scene_replacing;
END;
CREATE TRIGGER scene_origin_updating BEFORE UPDATE ON scene_origin BEGIN
  SELECT CASE
    WHEN (NEW.id, NEW.digest) IS NOT (OLD.id, OLD.digest)
    THEN RAISE(ABORT, 'an origin keeps its id and its digest')
    WHEN EXISTS (SELECT 1 FROM scene_origin WHERE path = NEW.path AND id <> OLD.id)
    THEN RAISE(ABORT, 'another origin has this path')
  END;
END;
