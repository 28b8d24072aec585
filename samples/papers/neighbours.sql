-- Table 1: each label's average precision by nnLDA, less that by the same bags without LDA. The
-- spaces are pooled with the same weights in both.

CREATE TEMP TABLE prior AS
SELECT label, 1.0 * examples / sum(examples) OVER () AS p FROM training_size;

CREATE TEMP TABLE votes(region_id INTEGER, label TEXT, space TEXT, n, PRIMARY KEY (region_id, label, space)) WITHOUT ROWID;
INSERT INTO votes
SELECT region_id, label, space, count(*)
FROM scene_neighbors('paper', '{"images":"held_out","top_k":0}') GROUP BY 1, 2, 3;

CREATE TEMP TABLE weight AS
SELECT substr(key, length('nnlda:') + 1) AS space, value ->> 0 AS w
FROM json_each(scene_info('paper'), '$.pools.appearance.weights');

-- A bag is smoothed with five votes from the prior. Its size is the same for every label, so it
-- drops out.
CREATE TEMP TABLE odds AS
SELECT region_id, label,
       prior.p * exp((SELECT total(w * ln(1 + n / (5 * prior.p))) FROM votes JOIN weight USING (space)
                      WHERE votes.region_id = b.region_id AND votes.label = b.label)) AS neighbours,
       b.p AS nnlda
FROM belief AS b JOIN prior USING (label) WHERE method = 'Initial VSIM';

CREATE TABLE ap_gain AS
SELECT s.label,
       100 * scene_average_precision(neighbours, s.label = given.label) AS neighbours,
       100 * scene_average_precision(nnlda, s.label = given.label) AS nnlda
FROM (SELECT region_id, label, neighbours / sum(neighbours) OVER (PARTITION BY region_id) AS neighbours, nnlda
      FROM odds) AS s
JOIN given USING (region_id)
GROUP BY s.label HAVING max(s.label = given.label);
