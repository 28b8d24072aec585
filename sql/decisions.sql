-- Deciding about a finding, changing a box by hand, and taking either back. The views are write-only.

-- It made the edits after `first_edit`, up to `last_edit`.
CREATE TABLE scene_decision(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
  -- NULL for a change by hand.
  finding_id INTEGER,
  decision TEXT NOT NULL,
  old_decision TEXT,
  first_edit INTEGER NOT NULL,
  last_edit INTEGER
);

-- `label` and the box take the place of those that the finding suggests.
CREATE VIEW scene_decide(finding_id, decision, label, x, y, w, h) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_decide_run INSTEAD OF INSERT ON scene_decide BEGIN
  SELECT CASE
    WHEN coalesce(NEW.decision, '') NOT IN ('accept', 'dismiss', 'rework')
    THEN RAISE(ABORT, 'scene_decide: a decision is accept, dismiss or rework')
    WHEN NOT EXISTS (SELECT 1 FROM scene_open_finding WHERE id = NEW.finding_id)
    THEN RAISE(ABORT, 'scene_decide: this finding has been decided, or what it is about has changed')
    WHEN NEW.decision = 'accept' AND EXISTS (
      SELECT 1 FROM scene_finding WHERE id = NEW.finding_id AND action IS NULL
        AND (NEW.label IS NULL OR image_id IS NULL OR label IS NULL))
    THEN RAISE(ABORT, 'scene_decide: this finding suggests no change; mend it by hand, or send it for rework')
  END;
  INSERT INTO scene_decision(finding_id, decision, old_decision, first_edit)
  SELECT id, NEW.decision, decision, coalesce((SELECT max(id) FROM scene_edit), 0)
  FROM scene_finding WHERE id = NEW.finding_id;
  UPDATE scene_finding SET decision = NEW.decision WHERE id = NEW.finding_id;
  -- A verdict on an unboxed object is the finding itself. See scene_checked_place.
  INSERT INTO scene_checked(kind, image_id, region_id, label, suggestion)
  SELECT kind, image_id, region_id, iif(region_id IS NULL, label, coalesce((
           SELECT l.name FROM scene_annotation AS a CROSS JOIN scene_label AS l ON l.id = a.label_id
           WHERE a.region_id = f.region_id AND a.score IS NULL), label)), suggestion
  FROM scene_finding AS f
  WHERE NEW.decision = 'dismiss' AND id = NEW.finding_id AND action IS NOT 'add_box' AND kind <> 'to_label';
  -- Whole pixels come back from every format as they were.
  INSERT INTO scene_step_act
  SELECT iif(NEW.label NOT NULL AND label NOT NULL AND image_id NOT NULL AND action IS NOT 'add_box', 'relabel', action),
         image_id, region_id, label, coalesce(NEW.label, suggestion), more_image_ids,
         coalesce(NEW.x, round(x)), coalesce(NEW.y, round(y)),
         coalesce(NEW.w, max(1, round(x + w) - round(x))), coalesce(NEW.h, max(1, round(y + h) - round(y)))
  FROM scene_finding WHERE NEW.decision = 'accept' AND id = NEW.finding_id;
  UPDATE scene_decision SET last_edit = coalesce((SELECT max(id) FROM scene_edit), 0)
  WHERE id = (SELECT max(id) FROM scene_decision);
END;

-- For a tag, `old_label` says which. `seen` is the image's newest edit that the caller knows of, if
-- it wants to be sure that nobody has changed the image since.
CREATE VIEW scene_change(action, image_id, region_id, old_label, label, x, y, w, h, seen) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER scene_change_run INSTEAD OF INSERT ON scene_change BEGIN
  SELECT CASE
    WHEN coalesce(NEW.action, '') NOT IN ('relabel', 'move_box', 'delete_box', 'add_box', 'add_tag', 'delete_tag')
    THEN RAISE(ABORT, 'scene_change: an action is relabel, move_box, delete_box, add_box, add_tag or delete_tag')
    WHEN NEW.action IN ('relabel', 'add_box', 'add_tag') AND NEW.label IS NULL
      OR NEW.action IN ('move_box', 'add_box') AND NEW.x + NEW.y + NEW.w + NEW.h IS NULL
    THEN RAISE(ABORT, 'scene_change: this action lacks its label or its box')
    WHEN EXISTS (SELECT 1 FROM scene_edit WHERE image_id = NEW.image_id AND id > NEW.seen)
      OR NOT EXISTS (SELECT 1 FROM scene_basis WHERE image_id = NEW.image_id AND region_id IS NEW.region_id)
    THEN RAISE(ABORT, 'scene_change: this image has been changed elsewhere')
  END;
  INSERT INTO scene_decision(decision, first_edit) VALUES (NEW.action, coalesce((SELECT max(id) FROM scene_edit), 0));
  INSERT INTO scene_step_act
  VALUES (NEW.action, NEW.image_id, NEW.region_id, NEW.old_label, NEW.label, NULL, NEW.x, NEW.y, NEW.w, NEW.h);
  UPDATE scene_decision SET last_edit = coalesce((SELECT max(id) FROM scene_edit), 0)
  WHERE id = (SELECT max(id) FROM scene_decision);
END;

CREATE VIEW scene_step_act(action, image_id, region_id, old_label, label, more_image_ids, x, y, w, h) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER scene_act_on_labels INSTEAD OF INSERT ON scene_step_act
WHEN NEW.action IN ('relabel', 'merge_label') BEGIN
  INSERT INTO scene_label(name) SELECT NEW.label WHERE NOT EXISTS (SELECT 1 FROM scene_label WHERE name = NEW.label);
  UPDATE scene_annotation SET label_id = (SELECT id FROM scene_label WHERE name = NEW.label)
  WHERE NEW.action = 'merge_label' AND label_id = (SELECT id FROM scene_label WHERE name = NEW.old_label);
  SELECT RAISE(IGNORE) WHERE NEW.action = 'merge_label';
  UPDATE scene_annotation SET label_id = (SELECT id FROM scene_label WHERE name = NEW.label)
  WHERE image_id = NEW.image_id AND region_id IS NEW.region_id AND score IS NULL
    AND (region_id NOT NULL OR label_id = (SELECT id FROM scene_label WHERE name = NEW.old_label));
  INSERT INTO scene_annotation(image_id, region_id, label_id)
  SELECT NEW.image_id, NEW.region_id, id FROM scene_label
  WHERE name = NEW.label AND changes() = 0 AND NEW.region_id NOT NULL;
  -- What a person has chosen is not questioned again.
  INSERT INTO scene_checked(kind, image_id, region_id, label) VALUES ('wrong_label', NEW.image_id, NEW.region_id, NEW.label);
END;

CREATE TRIGGER scene_act_on_box INSTEAD OF INSERT ON scene_step_act WHEN NEW.action = 'move_box' BEGIN
  UPDATE scene_region SET (x, y, w, h) = (NEW.x, NEW.y, NEW.w, NEW.h) WHERE id = NEW.region_id;
  INSERT INTO scene_checked(kind, image_id, region_id, label)
  SELECT 'odd_box', NEW.image_id, NEW.region_id, l.name
  FROM scene_annotation AS a CROSS JOIN scene_label AS l ON l.id = a.label_id
  WHERE a.region_id = NEW.region_id AND a.score IS NULL;
END;

CREATE TRIGGER scene_act_by_deleting INSTEAD OF INSERT ON scene_step_act WHEN NEW.action GLOB 'delete_*' BEGIN
  DELETE FROM scene_region WHERE NEW.action = 'delete_box' AND id = NEW.region_id;
  DELETE FROM scene_annotation
  WHERE NEW.action = 'delete_tag' AND image_id = NEW.image_id AND region_id IS NULL AND score IS NULL
    AND label_id = (SELECT id FROM scene_label WHERE name = NEW.old_label);
  DELETE FROM scene_image
  WHERE NEW.action = 'delete_image' AND id IN (SELECT NEW.image_id UNION SELECT value FROM json_each(NEW.more_image_ids));
END;

-- It joins the source of the image's given labels.
CREATE TRIGGER scene_act_by_adding INSTEAD OF INSERT ON scene_step_act WHEN NEW.action GLOB 'add_*' BEGIN
  INSERT INTO scene_import(image, label, x, y, w, h, source)
  SELECT name, NEW.label, NEW.x, NEW.y, NEW.w, NEW.h, (
    SELECT source FROM scene_objects WHERE image_id = NEW.image_id AND score IS NULL AND label NOT NULL ORDER BY source)
  FROM scene_image WHERE id = NEW.image_id;
END;

CREATE VIEW scene_take_back(decision_id) AS SELECT NULL WHERE 0;
CREATE TRIGGER scene_take_back_run INSTEAD OF INSERT ON scene_take_back BEGIN
  SELECT CASE
    WHEN NOT EXISTS (SELECT 1 FROM scene_decision WHERE id = NEW.decision_id)
    THEN RAISE(ABORT, 'scene_take_back: no decision has this id; it may have been taken back already')
    WHEN EXISTS (
      SELECT 1 FROM scene_decision AS d
      CROSS JOIN scene_edit AS own ON own.id > d.first_edit AND own.id <= d.last_edit
      CROSS JOIN scene_edit AS later ON later.image_id = own.image_id AND later.region_id IS own.region_id
      WHERE d.id = NEW.decision_id AND later.id > d.last_edit AND later.made_by = 'sql' AND later.undone_by IS NULL
      UNION ALL
      SELECT 1 FROM scene_decision AS d CROSS JOIN scene_decision AS later ON later.id > d.id
      WHERE d.id = NEW.decision_id AND later.finding_id = d.finding_id)
    THEN RAISE(ABORT, 'scene_take_back: this has been changed again since; take that back first')
  END;
  INSERT INTO scene_undo
  SELECT e.id FROM scene_decision AS d CROSS JOIN scene_edit AS e ON e.id > d.first_edit AND e.id <= d.last_edit
  WHERE d.id = NEW.decision_id AND e.part_of IS NULL ORDER BY e.id DESC;
  DELETE FROM scene_checked WHERE rowid IN (
    SELECT max(c.rowid) FROM scene_decision AS d CROSS JOIN scene_finding AS f ON f.id = d.finding_id
    CROSS JOIN scene_checked AS c ON c.image_id IS f.image_id AND c.region_id IS f.region_id AND c.kind = f.kind
    WHERE d.id = NEW.decision_id AND d.decision = 'dismiss' AND f.action IS NOT 'add_box'
      AND c.suggestion IS f.suggestion AND (f.region_id NOT NULL OR c.label IS f.label));
  UPDATE scene_finding SET decision = d.old_decision FROM scene_decision AS d
  WHERE d.id = NEW.decision_id AND scene_finding.id = d.finding_id;
  DELETE FROM scene_decision WHERE id = NEW.decision_id;
END;
