-- Records each change in scene_edit, and makes the changes that follow from it. Foreign keys are the
-- host's to switch on, so the deletes that follow are triggers too.
--
-- Inside a trigger, last_insert_rowid() is its own last insert, whatever other triggers have run
-- since. So each trigger logs its edit first, and claims the edits after that one as its parts.

CREATE TRIGGER scene_image_inserted AFTER INSERT ON scene_image
WHEN NOT EXISTS (SELECT 1 FROM scene_work WHERE quiet) BEGIN
  INSERT INTO scene_edit(action, subject, image_id) VALUES ('insert', 'image', NEW.id);
END;

CREATE TRIGGER scene_image_updated AFTER UPDATE ON scene_image
WHEN (NEW.name, NEW.split, NEW.width, NEW.height, NEW.attributes, NEW.origin_id)
     IS NOT (OLD.name, OLD.split, OLD.width, OLD.height, OLD.attributes, OLD.origin_id)
  AND NOT EXISTS (SELECT 1 FROM scene_work WHERE quiet)
BEGIN
  INSERT INTO scene_edit(
    action, subject, changed, image_id, origin_id, old_name, old_split, old_width, old_height, old_attributes)
  VALUES ('update', 'image', trim(
            iif(NEW.name IS OLD.name, '', 'name ') || iif(NEW.split IS OLD.split, '', 'split ')
            || iif((NEW.width, NEW.height) IS (OLD.width, OLD.height), '', 'size ')
            || iif(NEW.attributes IS OLD.attributes, '', 'attributes ')
            || iif(NEW.origin_id IS OLD.origin_id, '', 'origin')),
          OLD.id, OLD.origin_id, OLD.name, OLD.split, OLD.width, OLD.height, OLD.attributes);
  -- In another frame, each box covers another part of the picture.
  INSERT INTO scene_step_lapse_image
  VALUES (last_insert_rowid(), OLD.id, NEW.width <> OLD.width OR NEW.height <> OLD.height);
  INSERT INTO scene_step_lapse
  VALUES (last_insert_rowid(), OLD.id, NULL, NULL, 0, iif(NEW.split IS OLD.split, NULL, 'split_leak'), NULL, NULL);
END;

CREATE TRIGGER scene_image_deleted AFTER DELETE ON scene_image BEGIN
  INSERT INTO scene_edit(
    action, subject, image_id, origin_id, old_name, old_split, old_width, old_height, old_attributes)
  VALUES ('delete', 'image', OLD.id, OLD.origin_id, OLD.name, OLD.split, OLD.width, OLD.height, OLD.attributes);
  DELETE FROM scene_region WHERE image_id = OLD.id;
  DELETE FROM scene_annotation WHERE image_id = OLD.id;
  INSERT INTO scene_step_lapse VALUES (last_insert_rowid(), OLD.id, NULL, NULL, 0, '*', NULL, '*');
  INSERT INTO scene_step_note_picture
  VALUES (OLD.id, (SELECT data FROM scene_pixels WHERE image_id = OLD.id), NULL, NULL, NULL, NULL, NULL);
  DELETE FROM scene_pixels WHERE image_id = OLD.id;
  UPDATE scene_edit SET part_of = last_insert_rowid() WHERE id > last_insert_rowid();
END;

CREATE TRIGGER scene_region_inserted AFTER INSERT ON scene_region
WHEN NOT EXISTS (SELECT 1 FROM scene_work WHERE quiet) BEGIN
  INSERT INTO scene_edit(action, subject, image_id, region_id)
  VALUES ('insert', 'region', NEW.image_id, NEW.id);
END;

CREATE TRIGGER scene_region_updated AFTER UPDATE ON scene_region
WHEN (NEW.image_id, NEW.x, NEW.y, NEW.w, NEW.h, NEW.source, NEW.crowd, NEW.area, NEW.attributes, NEW.polygon, NEW.mask)
     IS NOT (OLD.image_id, OLD.x, OLD.y, OLD.w, OLD.h, OLD.source, OLD.crowd, OLD.area, OLD.attributes, OLD.polygon, OLD.mask)
  AND NOT EXISTS (SELECT 1 FROM scene_work WHERE quiet)
BEGIN
  INSERT INTO scene_edit(
    action, subject, changed, image_id, region_id, origin_id, old_x, old_y, old_w, old_h, old_source,
    old_crowd, old_area, old_attributes, old_polygon, old_mask)
  VALUES ('update', 'region', trim(
            iif(NEW.image_id IS OLD.image_id, '', 'image ')
            || iif((NEW.x, NEW.y, NEW.w, NEW.h) IS (OLD.x, OLD.y, OLD.w, OLD.h), '', 'box ')
            || iif((NEW.area, NEW.polygon, NEW.mask) IS (OLD.area, OLD.polygon, OLD.mask), '', 'outline ')
            || iif(NEW.source IS OLD.source, '', 'source ') || iif(NEW.crowd IS OLD.crowd, '', 'crowd ')
            || iif(NEW.attributes IS OLD.attributes, '', 'attributes')),
          OLD.image_id, OLD.id, OLD.origin_id, OLD.x, OLD.y, OLD.w, OLD.h, OLD.source, OLD.crowd,
          OLD.area, OLD.attributes, OLD.polygon, OLD.mask);
  -- A file that gives an edited box back has rounded it, which is no move.
  INSERT INTO scene_step_lapse
  SELECT last_insert_rowid(), OLD.image_id, OLD.id, printf('%d %d %d %d', round(OLD.x * 100), round(OLD.y * 100), round(OLD.w * 100), round(OLD.h * 100)),
         1, '*', NULL, '*its box*'
  WHERE NEW.image_id <> OLD.image_id
    OR max(abs(NEW.x - OLD.x), abs(NEW.y - OLD.y), abs(NEW.w - OLD.w), abs(NEW.h - OLD.h))
       > iif(EXISTS (SELECT 1 FROM scene_work), 0.01, 0);
  UPDATE scene_annotation SET image_id = NEW.image_id
  WHERE NEW.image_id <> OLD.image_id AND image_id = OLD.image_id AND region_id = OLD.id;
  UPDATE scene_flaw SET image_id = NEW.image_id
  WHERE NEW.image_id <> OLD.image_id AND image_id = OLD.image_id AND region_id = OLD.id;
  -- An outline and an area that the statement left as they were belong to the old box. A file or an
  -- undoing states them with the box.
  UPDATE scene_region
  SET polygon = nullif(polygon, OLD.polygon), mask = nullif(mask, OLD.mask),
      area = iif((w, h) = (OLD.w, OLD.h) AND coalesce(OLD.polygon, OLD.mask) IS NULL,
                 area, nullif(area, OLD.area))
  WHERE id = OLD.id AND (x, y, w, h) <> (OLD.x, OLD.y, OLD.w, OLD.h)
    AND NOT EXISTS (SELECT 1 FROM scene_work);
  -- Where recursive_triggers is on, that was logged too.
  DELETE FROM scene_edit WHERE id > last_insert_rowid();
END;

CREATE TRIGGER scene_region_deleted AFTER DELETE ON scene_region BEGIN
  INSERT INTO scene_edit(
    action, subject, image_id, region_id, origin_id, old_x, old_y, old_w, old_h, old_source, old_crowd,
    old_area, old_attributes, old_polygon, old_mask)
  VALUES ('delete', 'region', OLD.image_id, OLD.id, OLD.origin_id, OLD.x, OLD.y, OLD.w, OLD.h,
          OLD.source, OLD.crowd, OLD.area, OLD.attributes, OLD.polygon, OLD.mask);
  INSERT INTO scene_step_lapse
  VALUES (last_insert_rowid(), OLD.image_id, OLD.id, printf('%d %d %d %d', round(OLD.x * 100), round(OLD.y * 100), round(OLD.w * 100), round(OLD.h * 100)),
          1, '*', NULL, '*');
  DELETE FROM scene_annotation WHERE image_id = OLD.image_id AND region_id = OLD.id;
  UPDATE scene_edit SET part_of = last_insert_rowid() WHERE id > last_insert_rowid();
END;

CREATE TRIGGER scene_annotation_inserted AFTER INSERT ON scene_annotation
WHEN NOT EXISTS (SELECT 1 FROM scene_work WHERE quiet) BEGIN
  INSERT INTO scene_edit(action, subject, image_id, region_id, annotation_id, label_id)
  VALUES ('insert', 'annotation', NEW.image_id, NEW.region_id, NEW.annotation_id, NEW.label_id);
END;

-- Logs an annotation's old value. The verdicts on a given label go with it.
CREATE VIEW scene_step_log_annotation(
  action, changed, image_id, region_id, annotation_id, label_id, origin_id, label, score, source, attributes) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_log_annotation_run INSTEAD OF INSERT ON scene_step_log_annotation
WHEN NEW.changed IS NOT '' BEGIN
  INSERT INTO scene_edit(
    action, subject, changed, image_id, region_id, annotation_id, label_id, origin_id, old_label,
    old_score, old_source, old_attributes)
  VALUES (NEW.action, 'annotation', NEW.changed, NEW.image_id, NEW.region_id, NEW.annotation_id,
          NEW.label_id, NEW.origin_id, NEW.label, NEW.score, NEW.source, NEW.attributes);
  SELECT RAISE(IGNORE) WHERE NEW.label IS NULL OR NEW.score NOT NULL OR NEW.changed = 'attributes';
  INSERT INTO scene_step_lapse
  VALUES (last_insert_rowid(), NEW.image_id, NEW.region_id,
          (SELECT printf('%d %d %d %d', round(x * 100), round(y * 100), round(w * 100), round(h * 100)) FROM scene_region WHERE id = NEW.region_id),
          0, '*', NEW.label, NULL);
END;

CREATE TRIGGER scene_annotation_updated AFTER UPDATE ON scene_annotation
WHEN NOT EXISTS (SELECT 1 FROM scene_work WHERE quiet) BEGIN
  INSERT INTO scene_step_log_annotation
  VALUES ('update', trim(
            -- A region's annotation only follows it to another image.
            iif(NEW.region_id IS OLD.region_id AND (NEW.region_id NOT NULL OR NEW.image_id = OLD.image_id), '', 'place ')
            || iif(NEW.label_id IS OLD.label_id, '', 'label ') || iif(NEW.score IS OLD.score, '', 'score ')
            || iif(NEW.source IS OLD.source, '', 'source ')
            || iif(NEW.attributes IS OLD.attributes, '', 'attributes')),
          OLD.image_id, OLD.region_id, OLD.annotation_id, OLD.label_id, OLD.origin_id,
          (SELECT name FROM scene_label WHERE id = OLD.label_id), OLD.score, OLD.source, OLD.attributes);
END;

CREATE TRIGGER scene_annotation_deleted AFTER DELETE ON scene_annotation BEGIN
  INSERT INTO scene_step_log_annotation
  VALUES ('delete', NULL, OLD.image_id, OLD.region_id, OLD.annotation_id, OLD.label_id, OLD.origin_id,
          -- The label may have been deleted just now.
          coalesce((SELECT name FROM scene_label WHERE id = OLD.label_id),
                   (SELECT old_name FROM scene_edit
                    WHERE image_id IS NULL AND subject = 'label' AND label_id = OLD.label_id ORDER BY id DESC)),
          OLD.score, OLD.source, OLD.attributes);
END;

CREATE TRIGGER scene_label_inserted AFTER INSERT ON scene_label
WHEN NOT EXISTS (SELECT 1 FROM scene_work WHERE quiet) BEGIN
  INSERT INTO scene_edit(action, subject, label_id) VALUES ('insert', 'label', NEW.id);
END;

CREATE TRIGGER scene_label_updated AFTER UPDATE ON scene_label
WHEN (NEW.name, NEW.number, NEW.attributes, NEW.origin_id) IS NOT (OLD.name, OLD.number, OLD.attributes, OLD.origin_id)
  AND NOT EXISTS (SELECT 1 FROM scene_work WHERE quiet)
BEGIN
  INSERT INTO scene_edit(action, subject, changed, label_id, origin_id, old_name, old_number, old_attributes)
  VALUES ('update', 'label', trim(
            iif(NEW.name IS OLD.name, '', 'name ') || iif(NEW.number IS OLD.number, '', 'number ')
            || iif(NEW.attributes IS OLD.attributes, '', 'attributes ')
            || iif(NEW.origin_id IS OLD.origin_id, '', 'origin')),
          OLD.id, OLD.origin_id, OLD.name, OLD.number, OLD.attributes);
  -- A verdict on an object follows its label's new name. One on the name itself no longer fits.
  UPDATE scene_checked
  SET label = iif(label = OLD.name, NEW.name, label), suggestion = iif(suggestion = OLD.name, NEW.name, suggestion)
  WHERE NEW.name <> OLD.name AND OLD.name IN (label, suggestion) AND kind <> 'label_alias';
END;

CREATE TRIGGER scene_label_deleted AFTER DELETE ON scene_label BEGIN
  INSERT INTO scene_edit(action, subject, label_id, origin_id, old_name, old_number, old_attributes)
  VALUES ('delete', 'label', OLD.id, OLD.origin_id, OLD.name, OLD.number, OLD.attributes);
  DELETE FROM scene_annotation WHERE label_id = OLD.id;
  UPDATE scene_edit SET part_of = last_insert_rowid() WHERE id > last_insert_rowid();
END;

-- Takes an import back. Images and labels stay where something else still uses them.
CREATE TRIGGER scene_origin_deleted AFTER DELETE ON scene_origin BEGIN
  INSERT INTO scene_edit(action, subject, origin_id, old_name, old_digest, old_attributes)
  VALUES ('delete', 'origin', OLD.id, OLD.path, OLD.digest, OLD.attributes);
  -- What was read is kept for an undoing, under keys that no new import has.
  UPDATE scene_origin_image SET key = printf('-%d %s', OLD.id, key) WHERE origin_id = OLD.id;
  DELETE FROM scene_region WHERE origin_id = OLD.id;
  DELETE FROM scene_annotation WHERE origin_id = OLD.id;
  DELETE FROM scene_image WHERE origin_id = OLD.id
    AND NOT EXISTS (SELECT 1 FROM scene_region WHERE image_id = scene_image.id)
    AND NOT EXISTS (SELECT 1 FROM scene_annotation WHERE image_id = scene_image.id)
    AND NOT EXISTS (SELECT 1 FROM scene_origin_image WHERE image_id = scene_image.id AND key NOT LIKE '-%');
  UPDATE scene_image
  SET attributes = NULL, origin_id = (
    SELECT min(origin_id) FROM scene_origin_image WHERE image_id = scene_image.id AND key NOT LIKE '-%')
  WHERE origin_id = OLD.id;
  DELETE FROM scene_label WHERE origin_id = OLD.id
    AND NOT EXISTS (SELECT 1 FROM scene_annotation WHERE label_id = scene_label.id);
  UPDATE scene_label SET origin_id = NULL, number = NULL, attributes = NULL WHERE origin_id = OLD.id;
  UPDATE scene_edit SET part_of = last_insert_rowid() WHERE id > last_insert_rowid();
  INSERT INTO scene_edit_kept(edit_id, what, image_id, region_id, name, number)
  SELECT (SELECT coalesce(part_of, id) FROM scene_edit ORDER BY id DESC), 'flaw', image_id, region_id, message, origin_id
  FROM scene_flaw WHERE origin_id = OLD.id;
  DELETE FROM scene_flaw WHERE origin_id = OLD.id;
END;

-- Forgetting an edit frees what was kept for it.
CREATE TRIGGER scene_edit_deleted AFTER DELETE ON scene_edit BEGIN
  DELETE FROM scene_edit_kept WHERE edit_id = OLD.id OR edit_id IN (SELECT id FROM scene_edit WHERE part_of = OLD.id);
  DELETE FROM scene_edit WHERE part_of = OLD.id;
END;

CREATE TRIGGER scene_origin_forgotten AFTER DELETE ON scene_edit
WHEN OLD.subject = 'origin' AND NOT EXISTS (SELECT 1 FROM scene_origin WHERE id = OLD.origin_id)
BEGIN
  DELETE FROM scene_origin_object WHERE origin_id = OLD.origin_id;
  DELETE FROM scene_origin_image WHERE origin_id = OLD.origin_id;
  DELETE FROM scene_origin_label WHERE origin_id = OLD.origin_id;
  DELETE FROM scene_origin_note WHERE origin_id = OLD.origin_id;
  DELETE FROM scene_origin_row WHERE origin_id = OLD.origin_id;
  DELETE FROM scene_origin_migrated WHERE origin_id = OLD.origin_id;
END;

-- Ends the work on one imported row, or one undoing: its edits become one, with a maker.
CREATE TRIGGER scene_work_done AFTER DELETE ON scene_work
WHEN EXISTS (SELECT 1 FROM scene_edit WHERE id > OLD.last_edit)
BEGIN
  UPDATE scene_edit
  SET made_by = OLD.made_by, part_of = nullif(whole, id), conflict = iif(id = whole, OLD.conflict, NULL)
  FROM (SELECT min(id) AS whole FROM scene_edit WHERE id > OLD.last_edit)
  WHERE id > OLD.last_edit;
END;
