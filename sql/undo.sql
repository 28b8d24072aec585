-- INSERT INTO scene_undo VALUES (id) takes an edit back, with all its parts. Only what the edit
-- changed is put back, so later edits to other things stay. The undoing is an edit too.

CREATE VIEW scene_undo(edit_id) AS SELECT NULL WHERE 0;
CREATE TRIGGER scene_undo_run INSTEAD OF INSERT ON scene_undo BEGIN
  SELECT RAISE(ABORT, 'scene_undo: no edit has this id')
  WHERE NOT EXISTS (SELECT 1 FROM scene_edit WHERE id = NEW.edit_id);
  INSERT INTO scene_step_undo
  SELECT coalesce(part_of, id) FROM scene_edit WHERE id = NEW.edit_id AND undone_by IS NULL;
END;

CREATE VIEW scene_step_undo(whole) AS SELECT NULL WHERE 0;
CREATE TRIGGER scene_step_undo_run INSTEAD OF INSERT ON scene_step_undo BEGIN
  INSERT INTO scene_work(made_by, quiet, last_edit) VALUES ('undo', 0, (SELECT max(id) FROM scene_edit));
  -- First what was added goes, and then the rest comes back. Wholes are before their parts, but a
  -- label can go only once it is unused.
  INSERT INTO scene_step_revert
  SELECT * FROM scene_edit WHERE id = NEW.whole OR part_of = NEW.whole
  ORDER BY action <> 'insert', action = 'insert' AND subject = 'label',
           instr('origin label image picture region annotation', subject), id DESC;
  INSERT INTO scene_step_restore
  SELECT rowid, what, image_id, region_id, basis FROM scene_edit_kept
  WHERE what <> 'picture'
    AND edit_id IN (SELECT id FROM scene_edit WHERE id = NEW.whole OR part_of = NEW.whole);
  UPDATE scene_edit SET undone_by = NULL
  WHERE undone_by = NEW.whole AND (SELECT made_by FROM scene_edit WHERE id = NEW.whole) = 'undo';
  -- An undoing that had nothing left to change is no edit, so the edit stands for it.
  UPDATE scene_edit
  SET undone_by = coalesce((SELECT min(id) FROM scene_edit WHERE id > (SELECT last_edit FROM scene_work)), NEW.whole)
  WHERE id = NEW.whole OR part_of = NEW.whole;
  DELETE FROM scene_work WHERE made_by NOT NULL;
END;

CREATE VIEW scene_step_revert AS SELECT * FROM scene_edit WHERE 0;

CREATE TRIGGER scene_revert_insert INSTEAD OF INSERT ON scene_step_revert
WHEN NEW.action = 'insert' AND NEW.subject <> 'picture' BEGIN
  DELETE FROM scene_annotation WHERE NEW.subject = 'annotation' AND annotation_id = NEW.annotation_id;
  DELETE FROM scene_region WHERE NEW.subject = 'region' AND id = NEW.region_id;
  DELETE FROM scene_image WHERE NEW.subject = 'image' AND id = NEW.image_id;
  -- A label that came with one object stays if others have taken it since.
  DELETE FROM scene_label WHERE NEW.subject = 'label' AND id = NEW.label_id
    AND NOT EXISTS (SELECT 1 FROM scene_annotation WHERE label_id = NEW.label_id);
  DELETE FROM scene_origin WHERE NEW.subject = 'origin' AND id = NEW.origin_id;
END;

CREATE TRIGGER scene_revert_origin INSTEAD OF INSERT ON scene_step_revert
WHEN NEW.subject = 'origin' AND NEW.action = 'delete'
  AND NOT EXISTS (SELECT 1 FROM scene_origin WHERE id = NEW.origin_id)
BEGIN
  SELECT RAISE(ABORT, 'scene_undo: this data set has been imported anew; delete that origin first')
  FROM scene_origin WHERE path = NEW.old_name OR digest = NEW.old_digest;
  INSERT INTO scene_origin(id, path, digest, attributes)
  VALUES (NEW.origin_id, NEW.old_name, NEW.old_digest, NEW.old_attributes);
  UPDATE scene_origin_image SET key = substr(key, -16) WHERE origin_id = NEW.origin_id;
  INSERT INTO scene_edit(action, subject, origin_id) VALUES ('insert', 'origin', NEW.origin_id);
END;

CREATE TRIGGER scene_revert_label INSTEAD OF INSERT ON scene_step_revert
WHEN NEW.subject = 'label' AND NEW.action <> 'insert' BEGIN
  SELECT CASE
    WHEN NEW.action = 'update' AND NOT EXISTS (SELECT 1 FROM scene_label WHERE id = NEW.label_id)
    THEN RAISE(ABORT, 'scene_undo: the label has been deleted since; undo that first')
    WHEN instr(coalesce(NEW.changed, 'name'), 'name')
      AND EXISTS (SELECT 1 FROM scene_label WHERE name = NEW.old_name AND id <> NEW.label_id)
    THEN RAISE(ABORT, 'scene_undo: another label has this name now')
  END;
  INSERT INTO scene_label(id, name, number, attributes, origin_id)
  SELECT NEW.label_id, NEW.old_name, NEW.old_number, NEW.old_attributes,
         (SELECT id FROM scene_origin WHERE id = NEW.origin_id)
  WHERE NOT EXISTS (SELECT 1 FROM scene_label WHERE id = NEW.label_id);
  UPDATE scene_label
  SET name = iif(instr(NEW.changed, 'name'), NEW.old_name, name),
      number = iif(instr(NEW.changed, 'number'), NEW.old_number, number),
      attributes = iif(instr(NEW.changed, 'attributes'), NEW.old_attributes, attributes),
      origin_id = iif(instr(NEW.changed, 'origin'), NEW.origin_id, origin_id)
  WHERE NEW.action = 'update' AND id = NEW.label_id;
END;

CREATE TRIGGER scene_revert_image INSTEAD OF INSERT ON scene_step_revert
WHEN NEW.subject = 'image' AND NEW.action <> 'insert' BEGIN
  SELECT CASE
    WHEN NEW.action = 'update' AND NOT EXISTS (SELECT 1 FROM scene_image WHERE id = NEW.image_id)
    THEN RAISE(ABORT, 'scene_undo: the image has been deleted since; undo that first')
    WHEN instr(coalesce(NEW.changed, 'name'), 'name')
      AND EXISTS (SELECT 1 FROM scene_image WHERE name = NEW.old_name AND id <> NEW.image_id)
    THEN RAISE(ABORT, 'scene_undo: another image has this name now')
  END;
  -- What its data set no longer has comes back as the user's own.
  INSERT INTO scene_image(id, name, split, width, height, attributes, origin_id)
  SELECT NEW.image_id, NEW.old_name, NEW.old_split, NEW.old_width, NEW.old_height, NEW.old_attributes,
         (SELECT origin_id FROM scene_origin_image
          WHERE image_id = NEW.image_id AND +origin_id = NEW.origin_id AND key NOT LIKE '-%')
  WHERE NOT EXISTS (SELECT 1 FROM scene_image WHERE id = NEW.image_id);
  UPDATE scene_image
  SET name = iif(instr(NEW.changed, 'name'), NEW.old_name, name),
      split = iif(instr(NEW.changed, 'split'), NEW.old_split, split),
      width = iif(instr(NEW.changed, 'size'), NEW.old_width, width),
      height = iif(instr(NEW.changed, 'size'), NEW.old_height, height),
      attributes = iif(instr(NEW.changed, 'attributes'), NEW.old_attributes, attributes),
      origin_id = iif(instr(NEW.changed, 'origin'), NEW.origin_id, origin_id)
  WHERE NEW.action = 'update' AND id = NEW.image_id;
END;

CREATE TRIGGER scene_revert_picture INSTEAD OF INSERT ON scene_step_revert
WHEN NEW.subject = 'picture' BEGIN
  SELECT RAISE(ABORT, 'scene_undo: the image has been deleted since; undo that first')
  WHERE NEW.action <> 'insert' AND NOT EXISTS (SELECT 1 FROM scene_image WHERE id = NEW.image_id);
  INSERT INTO scene_step_set_picture
  SELECT 1, NEW.image_id, data, name, first, second, number
  FROM (SELECT 1) LEFT JOIN scene_edit_kept ON edit_id = NEW.id AND what = 'picture';
END;

CREATE TRIGGER scene_revert_region INSTEAD OF INSERT ON scene_step_revert
WHEN NEW.subject = 'region' AND NEW.action <> 'insert' BEGIN
  SELECT CASE
    WHEN instr(coalesce(NEW.changed, 'image'), 'image')
      AND NOT EXISTS (SELECT 1 FROM scene_image WHERE id = NEW.image_id)
    THEN RAISE(ABORT, 'scene_undo: the image has been deleted since; undo that first')
    WHEN NEW.action = 'update' AND NOT EXISTS (SELECT 1 FROM scene_region WHERE id = NEW.region_id)
    THEN RAISE(ABORT, 'scene_undo: the region has been deleted since; undo that first')
  END;
  INSERT INTO scene_region(id, image_id, x, y, w, h, source, crowd, area, attributes, polygon, mask, origin_id)
  SELECT NEW.region_id, NEW.image_id, NEW.old_x, NEW.old_y, NEW.old_w, NEW.old_h, NEW.old_source,
         NEW.old_crowd, NEW.old_area, NEW.old_attributes, NEW.old_polygon, NEW.old_mask,
         (SELECT origin_id FROM scene_origin_object CROSS JOIN scene_origin ON id = origin_id
          WHERE image_id = NEW.image_id AND region_id = NEW.region_id)
  WHERE NOT EXISTS (SELECT 1 FROM scene_region WHERE id = NEW.region_id);
  -- A box and its outline come back together.
  UPDATE scene_region
  SET image_id = iif(instr(NEW.changed, 'image'), NEW.image_id, image_id),
      x = iif(shape, NEW.old_x, x), y = iif(shape, NEW.old_y, y),
      w = iif(shape, NEW.old_w, w), h = iif(shape, NEW.old_h, h),
      area = iif(shape, NEW.old_area, area), polygon = iif(shape, NEW.old_polygon, polygon),
      mask = iif(shape, NEW.old_mask, mask),
      source = iif(instr(NEW.changed, 'source'), NEW.old_source, source),
      crowd = iif(instr(NEW.changed, 'crowd'), NEW.old_crowd, crowd),
      attributes = iif(instr(NEW.changed, 'attributes'), NEW.old_attributes, attributes)
  FROM (SELECT instr(NEW.changed, 'box') OR instr(NEW.changed, 'outline') AS shape)
  WHERE NEW.action = 'update' AND id = NEW.region_id;
END;

CREATE TRIGGER scene_revert_annotation INSTEAD OF INSERT ON scene_step_revert
WHEN NEW.subject = 'annotation' AND NEW.action <> 'insert' BEGIN
  SELECT CASE
    WHEN NEW.action = 'update'
      AND NOT EXISTS (SELECT 1 FROM scene_annotation WHERE annotation_id = NEW.annotation_id)
      OR instr(coalesce(NEW.changed, 'place'), 'place') AND NOT iif(NEW.region_id IS NULL,
        EXISTS (SELECT 1 FROM scene_image WHERE id = NEW.image_id),
        EXISTS (SELECT 1 FROM scene_region WHERE id = NEW.region_id))
    THEN RAISE(ABORT, 'scene_undo: what it labelled has been deleted since; undo that first')
    WHEN NEW.old_score IS NULL AND EXISTS (
      SELECT 1 FROM scene_annotation
      WHERE region_id = NEW.region_id AND score IS NULL AND annotation_id <> NEW.annotation_id)
    THEN RAISE(ABORT, 'scene_undo: the region has been given another label since; undo that first')
  END;
  INSERT INTO scene_label(name)
  SELECT NEW.old_label WHERE instr(coalesce(NEW.changed, 'label'), 'label') AND NEW.old_label NOT NULL
    AND NOT EXISTS (SELECT 1 FROM scene_label WHERE id = NEW.label_id OR name = NEW.old_label);
  UPDATE scene_work
  SET label_id = coalesce((SELECT id FROM scene_label WHERE id = NEW.label_id),
                          (SELECT id FROM scene_label WHERE name = NEW.old_label), NEW.label_id),
      image_id = coalesce((SELECT image_id FROM scene_region WHERE id = NEW.region_id), NEW.image_id);
  INSERT INTO scene_annotation(annotation_id, image_id, region_id, label_id, score, source, attributes, origin_id)
  SELECT NEW.annotation_id, image_id, NEW.region_id, label_id, NEW.old_score, NEW.old_source, NEW.old_attributes,
         (SELECT origin_id FROM scene_origin_object CROSS JOIN scene_origin ON id = origin_id
          WHERE image_id = NEW.image_id AND annotation_id = NEW.annotation_id)
  FROM scene_work WHERE NEW.action = 'delete'
    AND NOT EXISTS (SELECT 1 FROM scene_annotation WHERE annotation_id = NEW.annotation_id);
  UPDATE scene_annotation
  SET image_id = iif(instr(NEW.changed, 'place'), (SELECT image_id FROM scene_work), image_id),
      region_id = iif(instr(NEW.changed, 'place'), NEW.region_id, region_id),
      label_id = iif(instr(NEW.changed, 'label'), (SELECT label_id FROM scene_work), label_id),
      score = iif(instr(NEW.changed, 'score'), NEW.old_score, score),
      source = iif(instr(NEW.changed, 'source'), NEW.old_source, source),
      attributes = iif(instr(NEW.changed, 'attributes'), NEW.old_attributes, attributes)
  WHERE NEW.action = 'update' AND annotation_id = NEW.annotation_id;
END;

-- A vector, a verdict or a flaw comes back only if its box, its picture and its label are as they were.
CREATE VIEW scene_step_restore(kept, what, image_id, region_id, basis) AS
SELECT NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_restore_run INSTEAD OF INSERT ON scene_step_restore
WHEN NEW.basis IS NULL OR NEW.basis = (
  SELECT basis FROM scene_basis WHERE image_id = NEW.image_id AND region_id IS NEW.region_id)
BEGIN
  INSERT INTO scene_feature(region_id, space, vector)
  SELECT region_id, name, data FROM scene_edit_kept AS k WHERE rowid = NEW.kept AND what = 'vector'
    AND NOT EXISTS (SELECT 1 FROM scene_feature WHERE region_id = k.region_id AND space = k.name);
  INSERT INTO scene_flaw(image_id, region_id, message, origin_id)
  SELECT image_id, region_id, name, number FROM scene_edit_kept AS k
  WHERE rowid = NEW.kept AND what = 'flaw' AND NOT EXISTS (
    SELECT 1 FROM scene_flaw WHERE image_id IS k.image_id AND region_id IS k.region_id AND message = k.name);
  INSERT INTO scene_checked(kind, image_id, region_id, label, suggestion)
  SELECT name, image_id, region_id, first, second FROM scene_edit_kept AS k
  WHERE rowid = NEW.kept AND what = 'verdict' AND NOT EXISTS (
    SELECT 1 FROM scene_checked WHERE image_id = k.image_id AND region_id IS k.region_id
      AND (kind, label, suggestion) IS (k.name, k.first, k.second))
    AND (k.region_id IS NULL OR k.first IS NULL OR EXISTS (
      SELECT 1 FROM scene_annotation AS a CROSS JOIN scene_label AS l ON l.id = a.label_id
      WHERE a.image_id = k.image_id AND a.region_id = k.region_id AND l.name = k.first));
  SELECT RAISE(IGNORE) WHERE changes() = 0;
  UPDATE scene_checked_copies SET newest_picture = k.number FROM scene_edit_kept AS k
  WHERE k.rowid = NEW.kept AND k.number NOT NULL
    AND scene_checked_copies.image_id = NEW.image_id AND kind = k.name;
END;
