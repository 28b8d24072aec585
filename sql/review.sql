-- The findings of the last audit, kept so that people can work through them.

CREATE TABLE scene_run(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
  model TEXT
);

-- A finding that a later run lists again keeps its row. Those of the kinds to_label and proposal
-- come from scene_next and scene_proposals, and belong to no run.
CREATE TABLE scene_finding(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  first_run INTEGER,
  last_run INTEGER,
  kind TEXT NOT NULL,
  image_id INTEGER,
  region_id INTEGER,
  label TEXT,
  suggestion TEXT,
  score REAL,
  reason TEXT,
  other_image_id INTEGER,
  other_region_id INTEGER,
  x REAL,
  y REAL,
  w REAL,
  h REAL,
  -- What accepting it does, as a word and as a sentence. NULL if only a person can mend it.
  action TEXT,
  remedy TEXT,
  more_image_ids TEXT,
  -- Its box and picture, as scene_basis spelt them then.
  basis TEXT,
  -- accept, dismiss or rework
  decision TEXT
);
CREATE INDEX scene_finding_by_image ON scene_finding(image_id, region_id);
CREATE INDEX scene_finding_by_score ON scene_finding(last_run, score DESC);

-- What shows each label best, and each image's scene, named by its labels.
CREATE TABLE scene_example(label TEXT NOT NULL, image_id INTEGER NOT NULL, region_id INTEGER);
CREATE INDEX scene_example_by_label ON scene_example(label);
CREATE TABLE scene_image_scene(image_id INTEGER PRIMARY KEY, scene TEXT NOT NULL);
CREATE INDEX scene_image_scene_by_scene ON scene_image_scene(scene);

-- Write-only. It takes the rows of scene_review, the first of which starts a run.
CREATE VIEW scene_keep(
  kind, image_id, image, region_id, label, suggestion, score, reason, other_image_id, other_region_id,
  x, y, w, h, action, remedy, more_image_ids
) AS SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
            NULL, NULL WHERE 0;

CREATE TRIGGER scene_keep_run INSTEAD OF INSERT ON scene_keep WHEN NEW.kind = 'run' BEGIN
  INSERT INTO scene_run(model) VALUES (NEW.label);
  DELETE FROM scene_example WHERE label NOT NULL;
  DELETE FROM scene_image_scene WHERE scene NOT NULL;
END;

CREATE TRIGGER scene_keep_example INSTEAD OF INSERT ON scene_keep WHEN NEW.kind = 'example' BEGIN
  INSERT INTO scene_example VALUES (NEW.label, NEW.image_id, NEW.region_id);
END;

CREATE TRIGGER scene_keep_scene INSTEAD OF INSERT ON scene_keep WHEN NEW.kind = 'scene' BEGIN
  INSERT INTO scene_image_scene VALUES (NEW.image_id, NEW.label);
END;

CREATE TRIGGER scene_keep_finding INSTEAD OF INSERT ON scene_keep
WHEN NEW.kind NOT IN ('run', 'example', 'scene') BEGIN
  INSERT INTO scene_step_keep_finding
  VALUES (iif(NEW.kind IN ('to_label', 'proposal'), NULL, (SELECT max(id) FROM scene_run)),
          (SELECT basis FROM scene_basis
           WHERE image_id = NEW.image_id AND region_id IS iif(NEW.action = 'add_box', NULL, NEW.region_id)),
          NEW.kind, NEW.image_id, NEW.image, NEW.region_id, NEW.label, NEW.suggestion, NEW.score, NEW.reason,
          NEW.other_image_id, NEW.other_region_id, NEW.x, NEW.y, NEW.w, NEW.h, NEW.action, NEW.remedy,
          NEW.more_image_ids);
END;

CREATE VIEW scene_step_keep_finding AS SELECT NULL AS run, NULL AS basis, * FROM scene_keep;
CREATE TRIGGER scene_step_keep_finding_run INSTEAD OF INSERT ON scene_step_keep_finding BEGIN
  -- Each model draws an unboxed object a little differently. Two boxes overlap by half their union
  -- when they share a third of their sum.
  UPDATE scene_finding
  SET (last_run, region_id, suggestion, score, reason, other_image_id, other_region_id, x, y, w, h, action,
       remedy, more_image_ids, basis)
    = (NEW.run, NEW.region_id, NEW.suggestion, NEW.score, NEW.reason, NEW.other_image_id, NEW.other_region_id,
       NEW.x, NEW.y, NEW.w, NEW.h, NEW.action, NEW.remedy, NEW.more_image_ids, NEW.basis)
  WHERE id = (
    SELECT max(id) FROM scene_finding INDEXED BY scene_finding_by_image
    WHERE image_id IS NEW.image_id AND kind = NEW.kind AND label IS NEW.label AND last_run < NEW.run
      AND coalesce(decision, 'rework') = 'rework'
      AND iif(NEW.action = 'add_box',
              w * h + NEW.w * NEW.h <= 3 * max(0, min(x + w, NEW.x + NEW.w) - max(x, NEW.x))
                                         * max(0, min(y + h, NEW.y + NEW.h) - max(y, NEW.y)),
              region_id IS NEW.region_id
                AND (suggestion IS NEW.suggestion OR kind NOT IN ('missing_label', 'label_alias'))));
  SELECT RAISE(IGNORE) WHERE changes() > 0;
  INSERT INTO scene_finding(
    first_run, last_run, kind, image_id, region_id, label, suggestion, score, reason, other_image_id,
    other_region_id, x, y, w, h, action, remedy, more_image_ids, basis)
  VALUES (NEW.run, NEW.run, NEW.kind, NEW.image_id, NEW.region_id, NEW.label, NEW.suggestion, NEW.score,
          NEW.reason, NEW.other_image_id, NEW.other_region_id, NEW.x, NEW.y, NEW.w, NEW.h, NEW.action,
          NEW.remedy, NEW.more_image_ids, NEW.basis);
END;

-- Those that wait for a decision or for rework, and that no edit has overtaken.
CREATE VIEW scene_open_finding AS
SELECT f.*, i.name AS image, f.first_run = f.last_run AND f.first_run > (SELECT min(id) FROM scene_run) AS is_new
FROM scene_finding AS f LEFT JOIN scene_image AS i ON i.id = f.image_id
WHERE (f.decision = 'rework' OR f.decision IS NULL AND coalesce(f.last_run = (SELECT max(id) FROM scene_run), 1))
  AND (f.image_id IS NULL OR i.id NOT NULL)
  -- The last of several copies is no copy.
  AND (f.other_image_id IS NULL OR EXISTS (SELECT 1 FROM scene_image WHERE id = f.other_image_id))
  AND (f.other_region_id IS NULL OR f.kind <> 'duplicate_box'
       OR EXISTS (SELECT 1 FROM scene_region WHERE id = f.other_region_id))
  AND (f.image_id IS NULL OR f.kind = 'wrong_label' OR f.basis = (
    SELECT basis FROM scene_basis
    WHERE image_id = f.image_id AND region_id IS iif(f.action = 'add_box', NULL, f.region_id)))
  AND CASE
    WHEN f.image_id IS NULL THEN EXISTS (
      SELECT 1 FROM scene_label AS l CROSS JOIN scene_annotation AS a ON a.label_id = l.id
      WHERE l.name = f.label AND a.score IS NULL)
    WHEN f.kind = 'wrong_label' THEN EXISTS (
      SELECT 1 FROM scene_annotation AS a CROSS JOIN scene_label AS l ON l.id = a.label_id
      WHERE a.image_id = f.image_id AND a.region_id IS f.region_id AND a.score IS NULL AND l.name = f.label)
    WHEN f.action = 'add_box' THEN NOT EXISTS (
      SELECT 1 FROM scene_region AS r
      CROSS JOIN scene_annotation AS a ON a.image_id = r.image_id AND a.region_id = r.id AND a.score IS NULL
      WHERE r.image_id = f.image_id AND NOT r.crowd
        AND r.w * r.h + f.w * f.h <= 3 * max(0, min(r.x + r.w, f.x + f.w) - max(r.x, f.x))
                                       * max(0, min(r.y + r.h, f.y + f.h) - max(r.y, f.y)))
    WHEN f.kind IN ('missing_label', 'to_label') THEN NOT EXISTS (
      SELECT 1 FROM scene_annotation AS a CROSS JOIN scene_label AS l ON l.id = a.label_id
      WHERE a.image_id = f.image_id AND a.score IS NULL AND l.name = coalesce(f.suggestion, l.name))
    ELSE 1 END;

-- The boxes in which somebody has seen that nothing is missing, while the picture is the same.
CREATE VIEW scene_checked_place AS
SELECT image_id, x, y, w, h FROM scene_finding AS f
WHERE decision = 'dismiss' AND action = 'add_box'
  AND basis = (SELECT basis FROM scene_basis WHERE image_id = f.image_id AND region_id IS NULL);
