-- The write-only view that files a data set's rows. The trigger names no conflict policy and relies
-- on none, because INSERT OR REPLACE and INSERT OR IGNORE on the view would override it.

CREATE VIEW scene_import(
  image, split, width, height, pixels, x, y, w, h, label, score, source,
  polygon, mask, area, crowd, label_number, attributes, flaw, origin, origin_digest, origin_row
) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
       NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
WHERE 0;

CREATE TRIGGER scene_import_row INSTEAD OF INSERT ON scene_import BEGIN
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
    WHEN NOT EXISTS (SELECT 1 FROM scene_origin WHERE digest = NEW.origin_digest)
      AND EXISTS (SELECT 1 FROM scene_origin WHERE path = NEW.origin)
    THEN RAISE(ABORT, 'scene_import: this data set has changed since it was imported. To replace it, and your edits to it, run DELETE FROM scene_origin WHERE path = ... (that table lists the paths) and import again')
    WHEN NEW.pixels IS NOT NULL AND NEW.pixels <> (
      SELECT data FROM scene_pixels
      WHERE image_id = (SELECT id FROM scene_image WHERE name = NEW.image))
    THEN RAISE(ABORT, 'scene_import: an image of this name is stored with a different picture. Import it under another name or, if the picture has changed, run DELETE FROM scene_origin WHERE path = ... and import again')
    -- A row that came before is skipped, unless it now brings a picture that was missing then.
    WHEN EXISTS (
      SELECT 1 FROM scene_origin_row
      WHERE origin_id = (SELECT id FROM scene_origin WHERE digest = NEW.origin_digest)
        AND number = NEW.origin_row
        AND (had_pixels OR NEW.pixels IS NULL
             OR NOT EXISTS (SELECT 1 FROM scene_image WHERE name = NEW.image)))
    THEN RAISE(IGNORE)
  END;

  INSERT INTO scene_origin(path, digest)
  SELECT NEW.origin, NEW.origin_digest
  WHERE NEW.origin IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM scene_origin WHERE digest = NEW.origin_digest);

  -- Attributes belong to what the row is about: the data set, a label, an image or an object.
  UPDATE scene_origin SET attributes = NEW.attributes
  WHERE coalesce(NEW.image, NEW.label) IS NULL AND NEW.attributes IS NOT NULL
    AND digest = NEW.origin_digest;

  SELECT CASE
    WHEN i.width <> NEW.width OR i.height <> NEW.height
    THEN RAISE(ABORT, 'scene_import: an image of this name is stored with a different size. Import it under another name or, to replace it, run DELETE FROM scene_origin WHERE path = ... and import again')
    WHEN i.split <> NEW.split AND (i.origin_id = o.id) IS NOT 1
    THEN RAISE(ABORT, 'scene_import: an image of this name is stored in a different split. Import it under another name, or without its split')
    WHEN NEW.x IS NOT NULL AND o.id <> (
      SELECT origin_id FROM scene_region
      WHERE image_id = i.id AND origin_id IS NOT NULL
        AND source IS coalesce(NEW.source, iif(NEW.score IS NULL, NULL, 'detector')))
    THEN RAISE(ABORT, 'scene_import: another file has already given this image its boxes. To keep both, read this one with {"source":"a name"}; to replace the other, run DELETE FROM scene_origin WHERE path = ... and import again')
  END
  FROM scene_image AS i LEFT JOIN scene_origin AS o ON o.digest = NEW.origin_digest
  WHERE i.name = NEW.image;

  INSERT INTO scene_origin_row(origin_id, number, had_pixels)
  SELECT id, NEW.origin_row, NEW.pixels IS NOT NULL FROM scene_origin
  WHERE digest = NEW.origin_digest
  ON CONFLICT DO UPDATE SET had_pixels = 1;

  INSERT INTO scene_label(name, number, attributes, origin_id)
  SELECT NEW.label, NEW.label_number, iif(NEW.image IS NULL, NEW.attributes, NULL),
         (SELECT id FROM scene_origin WHERE digest = NEW.origin_digest)
  WHERE NEW.label IS NOT NULL
  ON CONFLICT (name) DO UPDATE
  SET number = coalesce(number, excluded.number),
      attributes = coalesce(attributes, excluded.attributes),
      origin_id = coalesce(origin_id, excluded.origin_id)
  WHERE number IS NULL AND excluded.number IS NOT NULL
     OR attributes IS NULL AND excluded.attributes IS NOT NULL;

  INSERT INTO scene_image(name, split, width, height, attributes, origin_id)
  SELECT NEW.image, NEW.split, NEW.width, NEW.height,
         iif(coalesce(NEW.x, NEW.label) IS NULL, NEW.attributes, NULL),
         (SELECT id FROM scene_origin WHERE digest = NEW.origin_digest)
  WHERE NEW.image IS NOT NULL
  ON CONFLICT (name) DO UPDATE
  SET split = coalesce(split, excluded.split), width = coalesce(width, excluded.width),
      height = coalesce(height, excluded.height),
      attributes = coalesce(attributes, excluded.attributes)
  WHERE split IS NULL AND excluded.split IS NOT NULL OR width IS NULL AND excluded.width IS NOT NULL
     OR height IS NULL AND excluded.height IS NOT NULL
     OR attributes IS NULL AND excluded.attributes IS NOT NULL;

  DELETE FROM scene_flaw
  WHERE NEW.pixels IS NOT NULL AND image_id = (SELECT id FROM scene_image WHERE name = NEW.image)
    AND region_id IS NULL AND message LIKE 'its picture was not imported%';

  INSERT INTO scene_pixels(image_id, data)
  SELECT id, NEW.pixels FROM scene_image WHERE name = NEW.image AND NEW.pixels IS NOT NULL
  ON CONFLICT DO NOTHING;

  -- Detections get a source of their own, so that they never share a scene with the true boxes.
  INSERT INTO scene_region(
    image_id, x, y, w, h, source, crowd, origin_id, area, attributes, polygon, mask)
  SELECT id, NEW.x, NEW.y, NEW.w, NEW.h,
         coalesce(NEW.source, iif(NEW.score IS NULL, NULL, 'detector')), coalesce(NEW.crowd, 0),
         (SELECT id FROM scene_origin WHERE digest = NEW.origin_digest),
         NEW.area, NEW.attributes, NEW.polygon, NEW.mask
  FROM scene_image WHERE name = NEW.image AND NEW.x IS NOT NULL;

  INSERT INTO scene_annotation(image_id, region_id, label_id, score, source, attributes, origin_id)
  SELECT i.id, iif(NEW.x IS NULL, NULL, (SELECT max(id) FROM scene_region)), l.id, NEW.score,
         iif(NEW.x IS NULL, coalesce(NEW.source, iif(NEW.score IS NULL, NULL, 'detector')), NULL),
         iif(NEW.x IS NULL, NEW.attributes, NULL),
         (SELECT id FROM scene_origin WHERE digest = NEW.origin_digest)
  FROM scene_image AS i, scene_label AS l WHERE i.name = NEW.image AND l.name = NEW.label;

  INSERT INTO scene_flaw(image_id, region_id, message, origin_id)
  SELECT (SELECT id FROM scene_image WHERE name = NEW.image),
         iif(NEW.x IS NULL, NULL, (SELECT max(id) FROM scene_region)), NEW.flaw,
         (SELECT id FROM scene_origin WHERE digest = NEW.origin_digest)
  WHERE NEW.flaw IS NOT NULL;
END;
