-- Keeps scene_picture and the history true to scene_pixels.

-- Notes that an image has this picture, or none if it has neither data nor a path.
CREATE VIEW scene_step_note_picture(image_id, old_data, data, digest, path, relative_path, arrival) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_note_picture_run INSTEAD OF INSERT ON scene_step_note_picture BEGIN
  -- The same picture, though perhaps in another place.
  UPDATE scene_picture
  SET digest = coalesce(NEW.digest, digest), path = NEW.path, relative_path = NEW.relative_path
  WHERE image_id = NEW.image_id AND (digest = NEW.digest OR NEW.old_data = NEW.data);
  SELECT RAISE(IGNORE) WHERE changes() > 0;
  INSERT INTO scene_step_log_picture
  VALUES (NEW.image_id, NEW.old_data, NEW.data, NEW.digest, NEW.data NOT NULL OR NEW.path NOT NULL);
  DELETE FROM scene_picture WHERE image_id = NEW.image_id;
  SELECT RAISE(IGNORE) WHERE NEW.data IS NULL AND NEW.path IS NULL;
  INSERT INTO scene_picture
  VALUES ((SELECT NEW.arrival WHERE NOT EXISTS (SELECT 1 FROM scene_picture WHERE arrival = NEW.arrival)),
          NEW.image_id, NEW.digest, NEW.path, NEW.relative_path);
  DELETE FROM scene_flaw WHERE image_id = NEW.image_id AND region_id IS NULL
    AND message LIKE 'its picture was not imported%';
END;

CREATE VIEW scene_step_log_picture(image_id, old_data, data, digest, arrives) AS
SELECT NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_log_picture_run INSTEAD OF INSERT ON scene_step_log_picture
WHEN EXISTS (SELECT 1 FROM scene_picture WHERE image_id = NEW.image_id)
  OR NEW.arrives AND (
    NOT EXISTS (SELECT 1 FROM scene_work WHERE quiet)
    OR EXISTS (SELECT 1 FROM scene_edit WHERE image_id = NEW.image_id AND subject = 'picture'))
BEGIN
  INSERT INTO scene_edit(action, subject, image_id, old_digest)
  VALUES (iif(NOT NEW.arrives, 'delete',
              iif(EXISTS (SELECT 1 FROM scene_picture WHERE image_id = NEW.image_id), 'update', 'insert')),
          'picture', NEW.image_id, (SELECT digest FROM scene_picture WHERE image_id = NEW.image_id));
  INSERT INTO scene_step_keep_picture VALUES (last_insert_rowid(), NEW.image_id, NEW.old_data);
  -- Taking a picture away leaves the vectors, which then may be all there is. Another one drops them.
  INSERT INTO scene_step_lapse_image VALUES (last_insert_rowid(), NEW.image_id, NEW.arrives AND (
    SELECT (k.name = NEW.digest OR k.data = NEW.data) IS NOT 1
    FROM scene_edit AS e CROSS JOIN scene_edit_kept AS k ON k.edit_id = e.id AND k.what = 'picture'
    WHERE e.image_id = NEW.image_id AND e.subject = 'picture' ORDER BY e.id DESC));
END;

-- A step of its own, so that its insert leaves the caller's last_insert_rowid() alone.
CREATE VIEW scene_step_keep_picture(edit_id, image_id, data) AS SELECT NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_keep_picture_run INSTEAD OF INSERT ON scene_step_keep_picture BEGIN
  INSERT INTO scene_edit_kept(edit_id, what, image_id, name, first, second, number, data)
  SELECT NEW.edit_id, 'picture', image_id, digest, path, relative_path, arrival, NEW.data
  FROM scene_picture WHERE image_id = NEW.image_id;
END;

-- Stores or links a picture, or takes it away.
CREATE VIEW scene_step_set_picture(wanted, image_id, data, digest, path, relative_path, arrival) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_set_picture_run INSTEAD OF INSERT ON scene_step_set_picture
WHEN NEW.wanted BEGIN
  INSERT INTO scene_step_note_picture
  VALUES (NEW.image_id, (SELECT data FROM scene_pixels WHERE image_id = NEW.image_id),
          NEW.data, NEW.digest, NEW.path, NEW.relative_path, NEW.arrival);
  DELETE FROM scene_pixels WHERE image_id = NEW.image_id AND data IS NOT NEW.data;
  SELECT RAISE(IGNORE)
  WHERE NEW.data IS NULL OR EXISTS (SELECT 1 FROM scene_pixels WHERE image_id = NEW.image_id);
  INSERT INTO scene_pixels(image_id, data) VALUES (NEW.image_id, NEW.data);
END;

-- The rest are for plain SQL. An import or an undoing has noted the change already.
CREATE TRIGGER scene_pixels_inserted AFTER INSERT ON scene_pixels
WHEN NOT EXISTS (SELECT 1 FROM scene_work) BEGIN
  INSERT INTO scene_step_note_picture VALUES (NEW.image_id, NULL, NEW.data, NULL, NULL, NULL, NULL);
END;

CREATE TRIGGER scene_pixels_updated AFTER UPDATE ON scene_pixels BEGIN
  INSERT INTO scene_step_note_picture
  SELECT OLD.image_id, OLD.data, NULL, NULL, NULL, NULL, NULL WHERE NEW.image_id <> OLD.image_id;
  INSERT INTO scene_step_note_picture
  VALUES (NEW.image_id, iif(NEW.image_id = OLD.image_id, OLD.data, NULL), NEW.data, NULL, NULL, NULL, NULL);
END;

CREATE TRIGGER scene_pixels_deleted AFTER DELETE ON scene_pixels
WHEN NOT EXISTS (SELECT 1 FROM scene_work) BEGIN
  INSERT INTO scene_step_note_picture VALUES (OLD.image_id, OLD.data, NULL, NULL, NULL, NULL, NULL);
END;
