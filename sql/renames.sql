-- The files have been given the database's names for their labels, one of which used to be another
-- label's. So their old names are forgotten. See core/merge/labels.h.
CREATE TRIGGER scene_remove_old_names INSTEAD OF INSERT ON scene_step_remove WHEN NEW.kind = 'R' BEGIN
  -- A BLOB equals no text, so two labels can swap their names.
  UPDATE scene_origin_label SET name = CAST(name AS BLOB)
  WHERE origin_id = NEW.origin_id AND name <> (SELECT name FROM scene_label WHERE id = label_id);
  INSERT INTO scene_origin_label(origin_id, name, label_id, number, attributes)
  SELECT o.origin_id, l.name, l.id, o.number, o.attributes
  FROM scene_origin_label AS o CROSS JOIN scene_label AS l ON l.id = o.label_id
  WHERE o.origin_id = NEW.origin_id AND typeof(o.name) = 'blob'
  ON CONFLICT DO UPDATE SET label_id = excluded.label_id;
  DELETE FROM scene_origin_label WHERE origin_id = NEW.origin_id AND typeof(name) = 'blob';
END;
