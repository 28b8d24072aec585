-- The second paper: words against the three graphs, for two sizes of codebook and four classifiers.

CREATE TABLE run AS
SELECT printf('%d %s %s', w.value, c.value, g.value) AS name,
       w.value AS words, c.value AS classifier, g.value AS graph
FROM json_each('[100, 10000]') AS w
CROSS JOIN json_each('["naive_bayes", "svm", "logistic", "author_topic"]') AS c
CROSS JOIN json_each('["none", "knn", "radius", "delaunay"]') AS g;

CREATE TEMP TABLE trained_codebooks AS
SELECT 'codebook ' || words,
       scene_train('codebook', json_object('split', 'train', 'keypoints', 'harris_affine', 'words', words, 'tree', json('true')))
FROM (SELECT DISTINCT words FROM run);
INSERT INTO scene_model(name, data) SELECT * FROM trained_codebooks;

CREATE TEMP TABLE trained_taggers AS
SELECT name, scene_train('tagger', json_object('split', 'train', 'preset', 'paper', 'codebook', 'codebook ' || words,
                                               'graph', graph, 'classifier', classifier))
FROM run;
INSERT INTO scene_model(name, data) SELECT * FROM trained_taggers;

CREATE TABLE scored_label AS
SELECT label, count(*) AS images FROM present JOIN training_size USING (label) WHERE NOT train
GROUP BY label HAVING images >= 10;

CREATE TABLE tagged AS
SELECT name, p.image_id, p.label, probability, present.label IS NOT NULL AS correct
FROM run, scene_presence(name, '{"images":"held_out"}') AS p LEFT JOIN present USING (image_id, label)
WHERE p.label IN (SELECT label FROM scored_label);

CREATE TABLE mean_auc AS
SELECT words || ' words, ' || classifier AS tagger, graph, auc
FROM run JOIN (
  SELECT name, avg(auc) AS auc
  FROM (SELECT name, scene_roc_auc(probability, correct) AS auc FROM tagged GROUP BY name, label)
  GROUP BY name
) USING (name) ORDER BY run.rowid;

-- Figure 4, for the paper's two labels where the data has them.
CREATE TABLE roc AS
SELECT label, words || ' words, ' || classifier AS tagger, graph,
       1.0 * sum(NOT correct) OVER down / sum(NOT correct) OVER whole AS false_positives,
       1.0 * sum(correct) OVER down / sum(correct) OVER whole AS true_positives
FROM tagged JOIN run USING (name)
WHERE label IN (SELECT label FROM scored_label ORDER BY label NOT IN ('car', 'motorbike'), images DESC LIMIT 2)
WINDOW whole AS (PARTITION BY name, label), down AS (whole ORDER BY probability DESC)
ORDER BY label, run.rowid, probability DESC;
