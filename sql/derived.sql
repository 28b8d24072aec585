-- What is true only of one box in one picture: vectors, verdicts and flaws. They go when it changes.
--
-- A view named scene_step_... is a procedure, and an INSERT into it is a call. The calls use VALUES
-- and leave the condition to the trigger's WHEN, because INSERT ... SELECT opens a temporary table.

-- A row for each region, and one without a region for each image. Boxes are in hundredths of a pixel.
CREATE VIEW scene_basis(image_id, region_id, basis) AS
SELECT r.image_id, r.id, printf('%d %d %d %d @%s', round(x * 100), round(y * 100), round(w * 100), round(h * 100), p.arrival)
FROM scene_region AS r LEFT JOIN scene_picture AS p ON p.image_id = r.image_id
UNION ALL
SELECT i.id, NULL, printf(' @%s', p.arrival)
FROM scene_image AS i LEFT JOIN scene_picture AS p ON p.image_id = i.id;

-- Moves them into the keeping of an edit. `box` is the one that they were true of. The patterns
-- choose among the kinds of verdict and the flaws' messages, and NULL chooses none.
CREATE VIEW scene_step_lapse(edit_id, image_id, region_id, box, vectors, kinds, label, flaws) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_lapse_run INSTEAD OF INSERT ON scene_step_lapse
WHEN NEW.vectors AND EXISTS (SELECT 1 FROM scene_feature WHERE region_id = NEW.region_id)
  OR NEW.kinds NOT NULL AND EXISTS (SELECT 1 FROM scene_checked WHERE image_id = NEW.image_id)
  OR NEW.flaws NOT NULL AND EXISTS (SELECT 1 FROM scene_flaw WHERE image_id = NEW.image_id)
BEGIN
  INSERT INTO scene_edit_kept(edit_id, image_id, region_id, basis, what, name, first, second, number, data)
  SELECT NEW.edit_id, NEW.image_id, NEW.region_id,
         printf('%s @%s', NEW.box, (SELECT arrival FROM scene_picture WHERE image_id = NEW.image_id)), *
  FROM (
    SELECT 'vector', space, NULL, NULL, NULL, vector FROM scene_feature
    WHERE NEW.vectors AND region_id = NEW.region_id
    UNION ALL
    SELECT 'verdict', kind, label, suggestion, newest_picture, NULL
    FROM scene_checked LEFT JOIN scene_checked_copies USING (image_id, kind)
    WHERE image_id = NEW.image_id AND region_id IS NEW.region_id AND kind GLOB NEW.kinds
      AND (NEW.label IS NULL OR label = NEW.label)
    UNION ALL
    SELECT 'flaw', message, NULL, NULL, origin_id, NULL FROM scene_flaw
    WHERE image_id = NEW.image_id AND region_id IS NEW.region_id AND message GLOB NEW.flaws);
  DELETE FROM scene_feature WHERE NEW.vectors AND region_id = NEW.region_id;
  DELETE FROM scene_checked
  WHERE image_id = NEW.image_id AND region_id IS NEW.region_id AND kind GLOB NEW.kinds
    AND (NEW.label IS NULL OR label = NEW.label);
  DELETE FROM scene_flaw
  WHERE image_id = NEW.image_id AND region_id IS NEW.region_id AND message GLOB NEW.flaws;
END;

-- The same for all that rests on how an image looks.
CREATE VIEW scene_step_lapse_image(edit_id, image_id, wanted) AS SELECT NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_step_lapse_image_run INSTEAD OF INSERT ON scene_step_lapse_image
WHEN NEW.wanted BEGIN
  INSERT INTO scene_step_lapse
  SELECT NEW.edit_id, image_id, id, printf('%d %d %d %d', round(x * 100), round(y * 100), round(w * 100), round(h * 100)), 1, '*', NULL, NULL
  FROM scene_region WHERE image_id = NEW.image_id;
  INSERT INTO scene_step_lapse VALUES (NEW.edit_id, NEW.image_id, NULL, NULL, 0, '*', NULL, NULL);
END;

CREATE TRIGGER scene_checked_inserted AFTER INSERT ON scene_checked
WHEN NEW.kind IN ('duplicate_image', 'split_leak') AND NEW.image_id NOT NULL
BEGIN
  DELETE FROM scene_checked_copies WHERE image_id = NEW.image_id AND kind = NEW.kind;
  INSERT INTO scene_checked_copies
  VALUES (NEW.image_id, NEW.kind, (SELECT coalesce(max(arrival), 0) FROM scene_picture));
END;

CREATE TRIGGER scene_checked_deleted AFTER DELETE ON scene_checked BEGIN
  DELETE FROM scene_checked_copies WHERE image_id = OLD.image_id AND kind = OLD.kind
    AND NOT EXISTS (SELECT 1 FROM scene_checked WHERE image_id = OLD.image_id AND kind = OLD.kind);
END;
