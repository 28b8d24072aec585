-- The main job, in the sqlite3 shell with the extension loaded.
-- ./run demo sets the parameters: $dataset is the path to read, and $report the one to write.
-- $backbone is the folder of a DINOv2 network, if there is one.
.bail on
.mode box

SELECT scene_init() AS schema_version;
INSERT INTO scene_import SELECT * FROM scene_read($dataset);

.print
.print What was imported:
SELECT split, count(DISTINCT image) AS images_with_objects, count(*) AS objects,
       count(DISTINCT label) AS labels
FROM scene_objects GROUP BY split;
SELECT message AS flaw, count(*) AS times FROM scene_flaw GROUP BY 1 ORDER BY 2 DESC LIMIT 5;

-- The checks of the pictures need no model, so they come before the long work.
SELECT kind, image, round(score, 2) AS score, reason FROM scene_audit(NULL)
WHERE kind IN ('bad_picture', 'duplicate_image', 'split_leak') ORDER BY score DESC LIMIT 5;

-- Training takes the backbone that is stored. Its view of each picture is kept for what follows.
INSERT INTO scene_model(name, data) SELECT 'dinov2', scene_backbone($backbone) WHERE $backbone <> '';
INSERT INTO scene_embedding SELECT e.* FROM scene_model AS m, scene_embed(m.name) AS e;

-- Train on train and score val, or else test. Without such splits, train on everything and score
-- everything: an image that was trained on is scored by the parts of the model that never saw it.
CREATE TEMP TABLE choice AS
WITH labelled AS (SELECT DISTINCT split FROM scene_objects WHERE region_id AND score IS NULL AND label NOT NULL),
     found AS (SELECT (SELECT split FROM labelled WHERE split = 'train') AS train,
                      (SELECT max(split) FROM labelled WHERE split IN ('val', 'test')) AS held_out)
SELECT json_patch('{}', json_object('split', train)) AS train,
       json_patch('{}', json_object('split', held_out)) AS held_out
FROM found;

-- Training into a temporary table leaves the database free for other writers meanwhile.
CREATE TEMP TABLE trained AS SELECT scene_train('vsim', train) AS data FROM choice;
INSERT INTO scene_model(name, data) SELECT 'm', data FROM trained;

CREATE TEMP TABLE best AS
SELECT p.*, o.label AS given
FROM choice, scene_posterior('m', held_out) AS p
JOIN scene_objects AS o ON o.region_id = p.region_id AND o.image_id = p.image_id AND o.score IS NULL;

.print
.print The posteriors of the first regions. No label of their images was read:
SELECT image, region_id, given, label, round(probability, 3) AS probability,
       round(appearance, 3) AS appearance, round(context, 3) AS context
FROM best WHERE rank <= 2 ORDER BY region_id, rank LIMIT 8;

.print
.print Where context corrected appearance:
SELECT b.image, b.region_id, other.label AS looks_like, round(other.appearance, 2) AS by_appearance,
       b.label AS in_context, round(b.probability, 2) AS probability, b.given
FROM best AS b JOIN best AS other USING (region_id)
WHERE b.rank = 1 AND b.label = b.given AND other.appearance > b.appearance
GROUP BY b.region_id HAVING max(other.appearance)
ORDER BY b.probability - b.appearance DESC LIMIT 8;

.print
.print Evaluation:
WITH metrics AS MATERIALIZED (
  SELECT iif(known.value, 'and the other labels', 'with context') AS evidence, metric, e.value
  FROM choice, json_each('[0, 1]') AS known,
       scene_evaluate('m', json_set(held_out, '$.use_labels', known.value)) AS e
  WHERE label IS NULL),
wanted(position, evidence, source, prefix) AS (VALUES
  (1, 'appearance alone', 'with context', 'appearance_'),
  (2, 'with context', 'with context', ''),
  (3, 'with the other labels known', 'and the other labels', ''))
SELECT wanted.evidence, max(value) FILTER (WHERE metric = 'regions') AS regions,
       round(max(value) FILTER (WHERE metric = prefix || 'accuracy'), 3) AS accuracy,
       round(max(value) FILTER (WHERE metric = prefix || 'map'), 3) AS mAP,
       round(max(value) FILTER (WHERE metric = prefix || 'ece'), 3) AS ECE
FROM wanted JOIN metrics ON metrics.evidence = source GROUP BY position;

.print
.print The likeliest mistakes:
-- A corpus that is too small gets a message in the report instead.
WITH judge AS MATERIALIZED (SELECT 'm' AS name WHERE scene_info('m') ->> 'too_small' IS NULL)
SELECT kind, image, round(score, 2) AS score, reason FROM judge, scene_audit(judge.name)
ORDER BY score DESC LIMIT 5;
SELECT $report AS report, writefile($report, scene_report('m')) AS bytes;
