-- The three-way merge of a row that was read before. Its sides are the row, the value as it was last
-- read, and the database. What only the database has changed stays. What the file has changed wins,
-- and if both have, that edit is listed as a conflict.

-- Where the value as read is only assumed, the database's stays, and the edits that follow are the
-- user's: for certain if the files are those that schema 1 imported, and otherwise a conflict.
CREATE VIEW scene_step_assume_edit(verb) AS SELECT NULL WHERE 0;
CREATE TRIGGER scene_step_assume_edit_run INSTEAD OF INSERT ON scene_step_assume_edit BEGIN
  UPDATE scene_work SET made_by = 'sql', conflict = iif(NEW.verb IN ('e', 'p'), NULL,
    'the database and the files differ, and schema 1 kept no record of which changed; the database''s value stays');
END;

-- An image that has a new name, or has gone to another file of the same reading.
CREATE VIEW scene_step_follow_image(key, previous_key) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_follow_image_run INSTEAD OF INSERT ON scene_step_follow_image
WHEN (SELECT image_id FROM scene_work) IS NULL
  AND EXISTS (SELECT 1 FROM scene_origin_image WHERE key = NEW.previous_key)
BEGIN
  UPDATE scene_work SET image_id = (SELECT image_id FROM scene_origin_image WHERE key = NEW.previous_key);
  INSERT INTO scene_step_hand_over
  SELECT o.image_id, o.origin_id, w.origin_id FROM scene_origin_image AS o, scene_work AS w
  WHERE o.key = NEW.previous_key AND o.origin_id <> w.origin_id;
  UPDATE scene_origin_image SET key = NEW.key, state = NULL, origin_id = (SELECT origin_id FROM scene_work)
  WHERE key = NEW.previous_key;
END;

-- Gives an image and its objects to another origin, or to the user.
CREATE VIEW scene_step_hand_over(image_id, giver, taker) AS SELECT NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_hand_over_run INSTEAD OF INSERT ON scene_step_hand_over BEGIN
  UPDATE scene_image SET origin_id = NEW.taker WHERE id = NEW.image_id AND origin_id = NEW.giver;
  UPDATE scene_region SET origin_id = NEW.taker WHERE image_id = NEW.image_id AND origin_id = NEW.giver;
  UPDATE scene_annotation SET origin_id = NEW.taker WHERE image_id = NEW.image_id AND origin_id = NEW.giver;
  UPDATE scene_flaw SET origin_id = NEW.taker WHERE image_id = NEW.image_id AND origin_id = NEW.giver;
  UPDATE scene_origin_object SET origin_id = NEW.taker
  WHERE image_id = NEW.image_id AND origin_id = NEW.giver AND NEW.taker NOT NULL;
END;

-- A deleted image whose picture or objects have changed in the files comes as a new one.
CREATE VIEW scene_step_revive_image(key, version) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_revive_image_run INSTEAD OF INSERT ON scene_step_revive_image
WHEN EXISTS (SELECT 1 FROM scene_origin_image WHERE key = NEW.key AND version <> NEW.version
               AND NOT EXISTS (SELECT 1 FROM scene_image WHERE id = image_id))
BEGIN
  DELETE FROM scene_origin_object
  WHERE (image_id, origin_id) = (SELECT image_id, origin_id FROM scene_origin_image WHERE key = NEW.key);
  DELETE FROM scene_origin_image WHERE key = NEW.key;
  UPDATE scene_work
  SET image_id = NULL, quiet = 0, conflict = 'deleted here, and changed in the files; it is back';
END;

CREATE VIEW scene_step_merge_image(
  verb, key, image_id, name, split, width, height, attributes, flaw, pixels, state, digest, version,
  is_the_files, facts, file, picture_file, path, relative_path
) AS SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
            NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_merge_image_run INSTEAD OF INSERT ON scene_step_merge_image BEGIN
  -- Only the data set that brought an image can take something from it, or say where its picture is.
  UPDATE scene_work SET finding = (
    SELECT iif(NEW.name IS o.name, '', 'name ')
           || iif(NEW.split IS o.split OR NEW.split IS NULL AND NOT owns, '', 'split ')
           || iif((NEW.width, NEW.height) IS (o.width, o.height) OR NEW.width IS NULL AND NOT owns, '', 'size ')
           || iif(NEW.attributes IS o.attributes OR NOT owns, '', 'attributes ')
           || CASE
                WHEN NEW.digest IS NULL THEN iif(o.digest NOT NULL AND owns, 'picture ', '')
                WHEN NEW.pixels IS NULL AND NEW.path IS NULL THEN ''
                WHEN NEW.digest = p.digest THEN iif(owns AND NEW.is_the_files, 'link ', '')
                ELSE iif(NEW.digest IS o.digest, '', 'picture ')
              END
    FROM (SELECT coalesce(origin_id = scene_work.origin_id, 1) AS owns FROM scene_image WHERE id = NEW.image_id)
    CROSS JOIN scene_origin_image AS o ON o.key = NEW.key
    LEFT JOIN scene_picture AS p ON p.image_id = NEW.image_id);
  INSERT INTO scene_step_assume_image
  VALUES ((SELECT assumed FROM scene_origin_image WHERE key = NEW.key), NEW.verb, NEW.key, NEW.image_id, NEW.name,
          NEW.split, NEW.width, NEW.height, NEW.attributes, NEW.pixels, NEW.digest, NEW.path, NEW.relative_path);
  INSERT INTO scene_step_change_image
  VALUES ((SELECT finding FROM scene_work), NEW.key, NEW.image_id, NEW.name, NEW.split, NEW.width, NEW.height,
          NEW.attributes);
  UPDATE scene_work
  SET conflict = 'its picture was changed both here and in the files; it has the files'''
  WHERE instr(finding, 'picture')
    AND (SELECT coalesce(digest, 'own') FROM scene_picture WHERE image_id = NEW.image_id)
        IS NOT (SELECT digest FROM scene_origin_image WHERE key = NEW.key);
  INSERT INTO scene_step_set_picture
  VALUES ((SELECT instr(finding, 'picture') OR instr(finding, 'link') FROM scene_work), NEW.image_id, NEW.pixels,
          iif(NEW.is_the_files, NEW.digest, NULL), iif(NEW.pixels IS NULL, NEW.path, NULL),
          iif(NEW.pixels IS NULL, NEW.relative_path, NULL), NULL);
  INSERT INTO scene_step_change_flaw
  VALUES ((SELECT origin_id FROM scene_work WHERE finding NOT NULL), NEW.image_id, NULL,
          (SELECT flaw FROM scene_origin_image WHERE key = NEW.key), NEW.flaw);
  -- A picture that the statement left out is still to come.
  UPDATE scene_origin_image
  SET state = iif(NEW.digest IS NULL OR NEW.pixels NOT NULL OR NEW.path NOT NULL, NEW.state, NULL),
      digest = iif(NEW.digest IS NULL OR NEW.pixels NOT NULL OR NEW.path NOT NULL, NEW.digest, digest),
      facts = iif(NEW.digest IS NULL OR NEW.pixels NOT NULL OR NEW.path NOT NULL, NEW.facts, facts),
      name = NEW.name, split = NEW.split, width = NEW.width, height = NEW.height,
      attributes = NEW.attributes, flaw = NEW.flaw, version = NEW.version, file = NEW.file,
      picture_file = NEW.picture_file, assumed = 0
  WHERE key = NEW.key;
END;

CREATE VIEW scene_step_change_image(changed, key, image_id, name, split, width, height, attributes) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_change_image_run INSTEAD OF INSERT ON scene_step_change_image
WHEN NEW.changed NOT IN ('picture ', 'link ') AND NEW.changed <> '' BEGIN
  SELECT RAISE(ABORT, 'scene_import: the files give an image the name of another that is stored; rename or delete that one')
  FROM scene_image WHERE instr(NEW.changed, 'name') AND name = NEW.name AND id <> NEW.image_id;
  UPDATE scene_work SET conflict = 'changed both here and in the files; it has the files'' value'
  FROM scene_image AS i, scene_origin_image AS o
  WHERE i.id = NEW.image_id AND o.key = NEW.key AND (
    instr(NEW.changed, 'name') AND i.name NOT IN (o.name, NEW.name)
    OR instr(NEW.changed, 'split') AND i.split IS NOT o.split AND i.split IS NOT NEW.split
    OR instr(NEW.changed, 'size') AND (i.width, i.height) IS NOT (o.width, o.height)
       AND (i.width, i.height) IS NOT (NEW.width, NEW.height)
    OR instr(NEW.changed, 'attributes') AND i.attributes IS NOT o.attributes AND i.attributes IS NOT NEW.attributes);
  -- Tools number a whole file anew at each export, which is not worth an edit for each image.
  UPDATE scene_work
  SET quiet = conflict IS NULL AND NEW.changed IN ('attributes ', 'attributes picture ', 'attributes link ');
  UPDATE scene_image
  SET name = iif(instr(NEW.changed, 'name'), NEW.name, name),
      split = iif(instr(NEW.changed, 'split'), NEW.split, split),
      width = iif(instr(NEW.changed, 'size'), NEW.width, width),
      height = iif(instr(NEW.changed, 'size'), NEW.height, height),
      attributes = iif(instr(NEW.changed, 'attributes'), NEW.attributes, attributes)
  WHERE id = NEW.image_id;
END;

-- Turns the differences from an assumed image into edits, and leaves none for the merge.
CREATE VIEW scene_step_assume_image(
  assumed, verb, key, image_id, name, split, width, height, attributes, pixels, digest, path, relative_path) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_assume_image_run INSTEAD OF INSERT ON scene_step_assume_image
WHEN NEW.assumed AND (SELECT finding FROM scene_work) NOT IN ('', 'link ') BEGIN
  INSERT INTO scene_step_assume_edit VALUES (NEW.verb);
  INSERT INTO scene_edit(action, subject, changed, image_id, old_name, old_split, old_width, old_height, old_attributes)
  SELECT 'update', 'image', trim(replace(replace(finding, 'picture', ''), 'link', '')), NEW.image_id, NEW.name,
         NEW.split, NEW.width, NEW.height, NEW.attributes
  FROM scene_work WHERE finding <> 'picture ';
  UPDATE scene_work SET finding = iif(instr(finding, 'picture'), 'picture ', iif(instr(finding, 'link'), 'link ', ''));
  -- A picture that never came is simply new.
  SELECT RAISE(IGNORE) FROM scene_work, scene_origin_image AS o
  WHERE o.key = NEW.key AND (finding <> 'picture ' OR o.digest IS NULL AND NEW.verb <> 'e');
  -- The digest of schema 1 did not cover the pictures.
  INSERT INTO scene_step_assume_edit SELECT 'c' FROM scene_origin_image WHERE key = NEW.key AND digest NOT NULL;
  INSERT INTO scene_edit(action, subject, image_id, old_digest)
  SELECT iif(digest IS NULL, 'delete', iif(NEW.digest IS NULL, 'insert', 'update')), 'picture', NEW.image_id, NEW.digest
  FROM scene_origin_image WHERE key = NEW.key;
  INSERT INTO scene_edit_kept(edit_id, what, image_id, name, first, second, data)
  SELECT (SELECT max(id) FROM scene_edit), 'picture', NEW.image_id, NEW.digest, NEW.path, NEW.relative_path, NEW.pixels
  WHERE NEW.digest NOT NULL;
  UPDATE scene_work SET finding = '';
END;

CREATE VIEW scene_step_change_flaw(origin_id, image_id, region_id, old_message, message) AS
SELECT NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_change_flaw_run INSTEAD OF INSERT ON scene_step_change_flaw
WHEN NEW.message IS NOT NEW.old_message AND NEW.origin_id NOT NULL BEGIN
  DELETE FROM scene_flaw
  WHERE image_id = NEW.image_id AND region_id IS NEW.region_id AND origin_id = NEW.origin_id
    AND message IN (NEW.old_message, NEW.message);
  INSERT INTO scene_flaw(image_id, region_id, message, origin_id)
  SELECT NEW.image_id, NEW.region_id, NEW.message, NEW.origin_id WHERE NEW.message NOT NULL;
END;

-- The same change on both sides: an object that the user added, and that the file now has too.
CREATE VIEW scene_step_adopt_object(key, previous_key, origin_id, image_id, x, y, w, h, label, score, source) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_adopt_object_run INSTEAD OF INSERT ON scene_step_adopt_object
WHEN NEW.key NOT NULL AND iif(NEW.x IS NULL,
    EXISTS (SELECT 1 FROM scene_annotation WHERE image_id = NEW.image_id AND region_id IS NULL AND origin_id IS NULL),
    EXISTS (SELECT 1 FROM scene_region WHERE image_id = NEW.image_id AND source IS NEW.source AND origin_id IS NULL))
  AND NOT EXISTS (SELECT 1 FROM scene_origin_object
                  WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key IN (NEW.key, NEW.previous_key))
BEGIN
  INSERT INTO scene_origin_object(
    image_id, origin_id, key, region_id, annotation_id, label_id, label, x, y, w, h, score, source, crowd,
    attributes, polygon, mask)
  SELECT NEW.image_id, NEW.origin_id, NEW.key, r.id, a.annotation_id, a.label_id, NEW.label, r.x, r.y, r.w, r.h,
         a.score, NEW.source, coalesce(r.crowd, 0), NULL, r.polygon, r.mask
  FROM scene_annotation AS a LEFT JOIN scene_region AS r ON r.id = a.region_id
  WHERE a.image_id = NEW.image_id AND a.score IS NEW.score AND coalesce(r.source, a.source) IS NEW.source
    AND a.label_id = coalesce((SELECT label_id FROM scene_work), (SELECT id FROM scene_label WHERE name = NEW.label))
    AND iif(NEW.x IS NULL, a.region_id IS NULL AND a.origin_id IS NULL, r.origin_id IS NULL
      AND max(abs(r.x - NEW.x), abs(r.y - NEW.y), abs(r.w - NEW.w), abs(r.h - NEW.h)) <= 0.01 + min(1, r.w / 10, r.h / 10))
  LIMIT 1;
  UPDATE scene_region SET origin_id = NEW.origin_id WHERE id = (
    SELECT region_id FROM scene_origin_object WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.key);
  UPDATE scene_annotation SET origin_id = NEW.origin_id WHERE annotation_id = (
    SELECT annotation_id FROM scene_origin_object WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.key);
END;

-- `wanted` is the key of the object as it was last read. It goes into scene_work, unless the object
-- is to be added anew.
CREATE VIEW scene_step_merge_object AS SELECT * FROM scene_step_object;
CREATE TRIGGER scene_step_merge_object_run INSTEAD OF INSERT ON scene_step_merge_object
WHEN NEW.wanted NOT NULL BEGIN
  UPDATE scene_work SET (key, region_id, annotation_id, finding) = (
    SELECT o.key, o.live_region_id, o.live_annotation_id, CASE
      WHEN (o.label IS NEW.label
            OR o.label_id = coalesce(scene_work.label_id, (SELECT id FROM scene_label WHERE name = NEW.label)))
        AND coalesce(max(abs(o.x - NEW.x), abs(o.y - NEW.y), abs(o.w - NEW.w), abs(o.h - NEW.h)) <= 0.01, 1)
        AND (o.score, o.source, o.crowd, o.polygon, o.mask) IS (NEW.score, NEW.source, NEW.crowd, NEW.polygon, NEW.mask)
      THEN iif(o.edited, 'edited', 'same')
      WHEN o.assumed THEN 'assumed'
      WHEN o.deleted THEN 'deleted'
      ELSE iif(o.edited, 'both', 'changed') END
    FROM scene_imported AS o
    WHERE o.image_id = NEW.image_id AND o.origin_id = NEW.origin_id AND o.key = NEW.wanted);
  DELETE FROM scene_origin_object
  WHERE (SELECT finding FROM scene_work) = 'deleted'
    AND image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.wanted;
  UPDATE scene_work SET key = NULL, quiet = 0, conflict = 'deleted here, and changed in the files; it is back'
  WHERE finding = 'deleted';
  SELECT RAISE(IGNORE) WHERE changes() > 0;

  -- A file that was only saved anew may differ in its last digits.
  UPDATE scene_region SET x = NEW.x, y = NEW.y, w = NEW.w, h = NEW.h, area = NEW.area
  WHERE id = (SELECT region_id FROM scene_work WHERE finding = 'same')
    AND (x, y, w, h, area) IS NOT (NEW.x, NEW.y, NEW.w, NEW.h, NEW.area);
  INSERT INTO scene_step_change_attributes
  VALUES (NEW.verb, NEW.attributes,
          (SELECT attributes FROM scene_origin_object
           WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.wanted),
          (SELECT assumed FROM scene_origin_object
           WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.wanted));
  INSERT INTO scene_step_change_object
  VALUES ((SELECT finding FROM scene_work), NEW.verb, NEW.wanted, NULL, NULL, NEW.origin_id, NEW.image_id, NEW.x,
          NEW.y, NEW.w, NEW.h, NEW.label, NEW.score, NEW.source, NEW.polygon, NEW.mask, NEW.area, NEW.crowd,
          NULL, NEW.attributes, NEW.flaw);
  INSERT INTO scene_step_change_flaw
  VALUES ((SELECT origin_id FROM scene_work WHERE finding = 'same'), NEW.image_id, (SELECT region_id FROM scene_work),
          (SELECT flaw FROM scene_origin_object
           WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.wanted), NEW.flaw);
  UPDATE scene_origin_object
  SET key = NEW.key, place = NEW.place, assumed = 0, label = NEW.label, x = NEW.x, y = NEW.y, w = NEW.w,
      h = NEW.h, score = NEW.score, source = NEW.source, crowd = NEW.crowd, attributes = NEW.attributes,
      flaw = NEW.flaw, polygon = NEW.polygon, mask = NEW.mask,
      (label_id, annotation_id) = (
        SELECT iif(finding IN ('same', 'edited'), scene_origin_object.label_id, w.label_id),
               coalesce(w.annotation_id, scene_origin_object.annotation_id) FROM scene_work AS w)
  WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.wanted;
END;

-- Attributes are merged apart from the rest, since a tool that numbers a file anew has changed no object.
CREATE VIEW scene_step_change_attributes(verb, attributes, as_read, assumed) AS SELECT NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_change_attributes_run INSTEAD OF INSERT ON scene_step_change_attributes
WHEN NEW.attributes IS NOT NEW.as_read BEGIN
  INSERT INTO scene_step_assume_edit SELECT NEW.verb WHERE NEW.assumed;
  INSERT INTO scene_edit(action, subject, changed, image_id, region_id, annotation_id, old_attributes)
  SELECT 'update', iif(region_id IS NULL, 'annotation', 'region'), 'attributes', image_id, region_id,
         iif(region_id IS NULL, annotation_id, NULL), NEW.attributes
  FROM scene_work WHERE NEW.assumed AND coalesce(region_id, annotation_id) NOT NULL;
  SELECT RAISE(IGNORE) WHERE NEW.assumed;
  UPDATE scene_work SET quiet = 0, conflict = 'changed both here and in the files; it has the files'' value'
  WHERE EXISTS (
    SELECT 1 FROM scene_region WHERE id = scene_work.region_id
      AND attributes IS NOT NEW.as_read AND attributes IS NOT NEW.attributes
    UNION ALL
    SELECT 1 FROM scene_annotation WHERE annotation_id = scene_work.annotation_id AND region_id IS NULL
      AND attributes IS NOT NEW.as_read AND attributes IS NOT NEW.attributes);
  UPDATE scene_region SET attributes = NEW.attributes WHERE id = (SELECT region_id FROM scene_work);
  UPDATE scene_annotation SET attributes = NEW.attributes
  WHERE annotation_id = (SELECT annotation_id FROM scene_work) AND region_id IS NULL;
END;

-- Here `wanted` is what the merge has found.
CREATE VIEW scene_step_change_object AS SELECT * FROM scene_step_object;
CREATE TRIGGER scene_step_change_object_run INSTEAD OF INSERT ON scene_step_change_object
WHEN NEW.wanted IN ('changed', 'both') BEGIN
  INSERT INTO scene_step_need_label VALUES (NEW.label, NULL, NULL);
  -- It is no conflict if the file has what the user made it, to the nearest pixel.
  UPDATE scene_work SET quiet = 0, conflict = iif(NEW.wanted = 'changed' OR EXISTS (
      SELECT 1 FROM (SELECT 1)
      LEFT JOIN scene_region AS r ON r.id = scene_work.region_id
      LEFT JOIN scene_annotation AS a ON a.annotation_id = scene_work.annotation_id
      WHERE (coalesce(r.image_id, a.image_id), a.label_id, a.score, coalesce(r.source, a.source),
             coalesce(r.crowd, NEW.crowd), coalesce(r.polygon, NEW.polygon), coalesce(r.mask, NEW.mask))
            IS (NEW.image_id, scene_work.label_id, NEW.score, NEW.source, NEW.crowd, NEW.polygon, NEW.mask)
        AND coalesce(max(abs(r.x - NEW.x), abs(r.y - NEW.y), abs(r.w - NEW.w), abs(r.h - NEW.h))
                     <= 0.01 + min(1, r.w / 10, r.h / 10), 1)),
    conflict, 'changed both here and in the files; it has the files'' value');
  UPDATE scene_region
  SET image_id = NEW.image_id, x = NEW.x, y = NEW.y, w = NEW.w, h = NEW.h, source = NEW.source,
      crowd = NEW.crowd, area = NEW.area, polygon = NEW.polygon, mask = NEW.mask
  WHERE id = (SELECT region_id FROM scene_work);
  DELETE FROM scene_annotation WHERE NEW.label IS NULL AND annotation_id = (SELECT annotation_id FROM scene_work);
  UPDATE scene_annotation
  SET image_id = NEW.image_id, label_id = (SELECT label_id FROM scene_work), score = NEW.score,
      source = iif(region_id IS NULL, NEW.source, source)
  WHERE annotation_id = (SELECT annotation_id FROM scene_work);
  INSERT INTO scene_step_add_annotation
  SELECT NEW.label NOT NULL, NEW.origin_id, NEW.image_id, region_id, NEW.score, NULL, NULL
  FROM scene_work WHERE annotation_id IS NULL;
  UPDATE scene_work SET annotation_id = (SELECT max(annotation_id) FROM scene_annotation)
  WHERE annotation_id IS NULL AND NEW.label NOT NULL;
  DELETE FROM scene_flaw WHERE image_id = NEW.image_id AND region_id IS (SELECT region_id FROM scene_work)
    AND message = (SELECT flaw FROM scene_origin_object
                   WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.key);
  INSERT INTO scene_step_change_flaw VALUES (NEW.origin_id, NEW.image_id, (SELECT region_id FROM scene_work), NULL, NEW.flaw);
END;

CREATE TRIGGER scene_step_assume_object_run INSTEAD OF INSERT ON scene_step_change_object
WHEN NEW.wanted = 'assumed' BEGIN
  INSERT INTO scene_step_assume_edit VALUES (NEW.verb);
  UPDATE scene_work SET label_id = coalesce(label_id, (SELECT id FROM scene_label WHERE name = NEW.label));
  INSERT INTO scene_edit(
    action, subject, changed, image_id, region_id, old_x, old_y, old_w, old_h, old_source, old_crowd, old_area,
    old_polygon, old_mask)
  SELECT 'update', 'region', changed, NEW.image_id, region_id, NEW.x, NEW.y, NEW.w, NEW.h, NEW.source, NEW.crowd,
         NEW.area, NEW.polygon, NEW.mask
  FROM (
    SELECT region_id, trim(
             iif(max(abs(x - NEW.x), abs(y - NEW.y), abs(w - NEW.w), abs(h - NEW.h)) > 0.01, 'box ', '')
             || iif((polygon, mask) IS (NEW.polygon, NEW.mask), '', 'outline ')
             || iif(source IS NEW.source, '', 'source ') || iif(crowd IS NEW.crowd, '', 'crowd')) AS changed
    FROM scene_origin_object
    WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.key AND region_id NOT NULL)
  WHERE changed <> '';
  INSERT INTO scene_edit(action, subject, changed, image_id, region_id, annotation_id, label_id, old_label, old_score)
  SELECT iif(o.annotation_id IS NULL, 'delete', iif(NEW.label IS NULL, 'insert', 'update')), 'annotation',
         iif(o.annotation_id IS NULL OR NEW.label IS NULL, NULL, iif(o.score IS NEW.score, 'label', 'label score')),
         NEW.image_id, o.region_id, o.annotation_id, w.label_id, NEW.label, NEW.score
  FROM scene_work AS w, scene_origin_object AS o
  WHERE o.image_id = NEW.image_id AND o.origin_id = NEW.origin_id AND o.key = NEW.key
    AND NOT (o.score IS NEW.score AND (o.label IS NEW.label OR coalesce(o.label_id = w.label_id, 0)));
END;

-- `was` is the name under which the label was last read.
CREATE VIEW scene_step_merge_label(wanted, verb, origin_id, name, was, number, attributes) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_merge_label_run INSTEAD OF INSERT ON scene_step_merge_label
WHEN NEW.wanted AND NEW.name NOT NULL BEGIN
  UPDATE scene_work SET key = (
    SELECT name FROM scene_origin_label WHERE origin_id = NEW.origin_id AND name IN (NEW.name, NEW.was)
    ORDER BY name <> NEW.name),
    finding = iif(EXISTS (SELECT 1 FROM scene_label WHERE name = NEW.name), NULL, 'new');
  INSERT INTO scene_step_need_label SELECT NEW.name, NEW.number, NEW.attributes FROM scene_work WHERE key IS NULL;
  -- It was deleted under schema 1. That now gets into the history.
  INSERT INTO scene_step_assume_edit SELECT NEW.verb FROM scene_work WHERE key IS NULL AND NEW.verb = 'e';
  DELETE FROM scene_label
  WHERE NEW.verb = 'e' AND id = (SELECT label_id FROM scene_work WHERE key IS NULL AND finding = 'new');
  SELECT RAISE(IGNORE) FROM scene_work WHERE key IS NULL;

  -- If the new name is another label's, the objects go to that one as their rows come.
  UPDATE scene_work SET (label_id, finding, conflict) = (
    SELECT coalesce(other.id, l.id),
           iif(other.id NOT NULL, '', trim(
             iif(NEW.name = o.name, '', 'name ')
             || iif(NEW.number IS o.number OR l.origin_id <> NEW.origin_id, '', 'number ')
             || iif(NEW.attributes IS o.attributes OR l.origin_id <> NEW.origin_id, '', 'attributes'))),
           iif(NEW.name <> o.name AND l.name NOT IN (o.name, NEW.name)
               OR NEW.number IS NOT o.number AND l.number IS NOT o.number AND l.number IS NOT NEW.number
               OR NEW.attributes IS NOT o.attributes AND l.attributes IS NOT o.attributes
                  AND l.attributes IS NOT NEW.attributes,
               'changed both here and in the files; it has the files'' value', NULL)
    FROM scene_origin_label AS o CROSS JOIN scene_label AS l ON l.id = o.label_id
    LEFT JOIN scene_label AS other ON NEW.name <> o.name AND other.name = NEW.name AND other.id <> l.id
    WHERE o.origin_id = NEW.origin_id AND o.name = scene_work.key);
  INSERT INTO scene_step_assume_edit SELECT NEW.verb FROM scene_work AS w, scene_origin_label AS o
  WHERE o.origin_id = NEW.origin_id AND o.name = w.key AND o.assumed;
  INSERT INTO scene_edit(action, subject, changed, label_id, old_name, old_number, old_attributes)
  SELECT 'update', 'label', finding, label_id, NEW.name, NEW.number, NEW.attributes
  FROM scene_work WHERE made_by = 'sql' AND finding <> '';
  -- A label that was used before it was listed only gets what it lacked.
  UPDATE scene_work SET quiet = conflict IS NULL AND NOT instr(finding, 'name')
    AND (SELECT number IS NULL AND attributes IS NULL FROM scene_label WHERE id = label_id);
  UPDATE scene_label
  SET name = iif(instr(finding, 'name'), NEW.name, name), number = iif(instr(finding, 'number'), NEW.number, number),
      attributes = iif(instr(finding, 'attributes'), NEW.attributes, attributes)
  FROM scene_work WHERE id = label_id AND made_by = 'import' AND finding <> '';
  UPDATE scene_origin_label
  SET name = NEW.name, number = NEW.number, attributes = NEW.attributes, assumed = 0,
      label_id = coalesce((SELECT label_id FROM scene_work), label_id)
  WHERE origin_id = NEW.origin_id AND name = (SELECT key FROM scene_work);
END;
