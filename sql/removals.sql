-- What the files no longer have. Each removal comes in a row of its own, whose kind is a capital
-- letter, and whatever it deletes goes into the history.

CREATE VIEW scene_step_remove(kind, verb, origin_id, image_id, key, name) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER scene_remove_object INSTEAD OF INSERT ON scene_step_remove WHEN NEW.kind = 'O' BEGIN
  UPDATE scene_work SET (region_id, annotation_id, finding, conflict) = (
    SELECT live_region_id, live_annotation_id, iif(assumed AND NOT deleted, 'assumed', 'removed'),
           iif(edited, 'changed here, and removed from the files; it is gone', NULL)
    FROM scene_imported WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.key);
  DELETE FROM scene_region WHERE id = (SELECT region_id FROM scene_work WHERE finding = 'removed');
  DELETE FROM scene_annotation WHERE annotation_id = (SELECT annotation_id FROM scene_work WHERE finding = 'removed');
  DELETE FROM scene_flaw WHERE image_id = NEW.image_id AND region_id IS NULL AND message = (
    SELECT flaw FROM scene_origin_object
    WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.key AND region_id IS NULL);
  DELETE FROM scene_origin_object WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id AND key = NEW.key;
  -- An assumed object stays, as the user's own.
  SELECT RAISE(IGNORE) FROM scene_work WHERE finding IS NOT 'assumed';
  INSERT INTO scene_step_assume_edit VALUES (NEW.verb);
  UPDATE scene_region SET origin_id = NULL WHERE id = (SELECT region_id FROM scene_work);
  UPDATE scene_annotation SET origin_id = NULL WHERE annotation_id = (SELECT annotation_id FROM scene_work);
  INSERT INTO scene_edit(action, subject, image_id, region_id, annotation_id)
  SELECT 'insert', iif(region_id IS NULL, 'annotation', 'region'), image_id, region_id,
         iif(region_id IS NULL, annotation_id, NULL)
  FROM scene_work;
END;

-- An image stays if it is not this data set's own, or if another has given it labels.
CREATE TRIGGER scene_remove_image INSTEAD OF INSERT ON scene_step_remove
WHEN NEW.kind = 'I' AND NEW.image_id NOT NULL BEGIN
  UPDATE scene_work
  SET finding = (SELECT iif(assumed, 'assumed', 'removed') FROM scene_origin_image
                 WHERE image_id = NEW.image_id AND +origin_id = NEW.origin_id),
      conflict = (SELECT 'changed here, and removed from the files; it is gone' FROM scene_edit
                  WHERE image_id = NEW.image_id AND made_by = 'sql' AND undone_by IS NULL);
  INSERT INTO scene_step_assume_edit SELECT NEW.verb FROM scene_work WHERE finding = 'assumed';
  INSERT INTO scene_edit(action, subject, image_id)
  SELECT 'insert', 'image', id FROM scene_work, scene_image AS i
  WHERE finding = 'assumed' AND id = NEW.image_id AND i.origin_id = NEW.origin_id;
  INSERT INTO scene_step_hand_over SELECT NEW.image_id, NEW.origin_id, NULL FROM scene_work WHERE finding = 'assumed';
  DELETE FROM scene_image WHERE id = NEW.image_id AND origin_id = NEW.origin_id AND NOT EXISTS (
    SELECT 1 FROM scene_annotation WHERE image_id = NEW.image_id AND origin_id <> NEW.origin_id AND score IS NULL);
  DELETE FROM scene_region WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id;
  DELETE FROM scene_annotation WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id;
  DELETE FROM scene_flaw WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id;
  DELETE FROM scene_origin_object WHERE image_id = NEW.image_id AND origin_id = NEW.origin_id;
  DELETE FROM scene_origin_image WHERE image_id = NEW.image_id AND +origin_id = NEW.origin_id;
  UPDATE scene_image
  SET origin_id = (SELECT min(origin_id) FROM scene_annotation WHERE image_id = NEW.image_id AND score IS NULL)
  WHERE id = NEW.image_id AND origin_id = NEW.origin_id;
END;

-- A label stays while anything uses it, but its number is free for another.
CREATE TRIGGER scene_remove_label INSTEAD OF INSERT ON scene_step_remove WHEN NEW.kind = 'L' BEGIN
  UPDATE scene_work
  SET quiet = 0, label_id = (SELECT label_id FROM scene_origin_label WHERE origin_id = NEW.origin_id AND name = NEW.name);
  SELECT RAISE(IGNORE) FROM scene_origin_object
  WHERE origin_id = NEW.origin_id AND label_id = (SELECT label_id FROM scene_work) AND label = NEW.name
    AND image_id IN (SELECT image_id FROM scene_annotation WHERE label_id = (SELECT label_id FROM scene_work));
  DELETE FROM scene_origin_label WHERE origin_id = NEW.origin_id AND name = NEW.name;
  SELECT RAISE(IGNORE) FROM scene_origin_label AS l CROSS JOIN scene_origin AS o ON o.id = l.origin_id
  WHERE label_id = (SELECT label_id FROM scene_work);
  DELETE FROM scene_label WHERE id = (SELECT label_id FROM scene_work) AND origin_id = NEW.origin_id
    AND NOT EXISTS (SELECT 1 FROM scene_annotation WHERE label_id = scene_label.id);
  UPDATE scene_label SET origin_id = NULL, number = NULL
  WHERE id = (SELECT label_id FROM scene_work) AND origin_id = NEW.origin_id;
END;

CREATE TRIGGER scene_remove_note INSTEAD OF INSERT ON scene_step_remove WHEN NEW.kind = 'N' BEGIN
  DELETE FROM scene_flaw WHERE rowid = (
    SELECT rowid FROM scene_flaw WHERE image_id IS NULL AND origin_id = NEW.origin_id
      AND message = (SELECT message FROM scene_origin_note WHERE origin_id = NEW.origin_id AND key = NEW.key));
  DELETE FROM scene_origin_note WHERE origin_id = NEW.origin_id AND key = NEW.key;
END;
