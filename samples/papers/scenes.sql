-- Table 2: how far each method's scene is from the true one. One model of scenes places an image by
-- its true labels, and by the number of each label that the method expects.

CREATE TEMP TABLE trained_scenes AS SELECT 'scenes', scene_train('pam', '{"split":"train"}');
INSERT INTO scene_model(name, data) SELECT * FROM trained_scenes;

INSERT INTO scene_count
SELECT 'true', image_id, label, count(*) FROM scene_objects JOIN held_out USING (image_id)
WHERE score IS NULL GROUP BY image_id, label;

INSERT INTO scene_count SELECT method, image_id, label, sum(p) FROM belief GROUP BY 1, 2, 3;

-- Correspondence LDA labels no region, so each gets the image's distribution.
INSERT INTO scene_count
SELECT method, image_id, label, p * (SELECT count(*) FROM scene_region AS r WHERE r.image_id = claim.image_id)
FROM claim;

CREATE TEMP TABLE true_scene(doc INTEGER, topic INTEGER, weight, PRIMARY KEY (doc, topic)) WITHOUT ROWID;
INSERT INTO true_scene SELECT doc, topic, weight FROM scene_mixture('scenes', '{"matrix":"true"}');

CREATE TABLE scene_distance AS
SELECT method, sum((m.weight - t.weight) * ln(m.weight / t.weight)) / count(DISTINCT m.doc) AS symmetric_kl
FROM (SELECT method FROM belief UNION SELECT method FROM claim),
     scene_mixture('scenes', json_object('matrix', method)) AS m
CROSS JOIN true_scene AS t USING (doc, topic)
GROUP BY method ORDER BY 2 DESC;

INSERT INTO claim
SELECT method, image_id, label, 1 - exp(sum(ln(max(1 - p, 1e-12)))) FROM belief GROUP BY 1, 2, 3;

-- Here a detection is a label on a region.
CREATE VIEW detection AS
SELECT method, b.label, p, b.label = given.label AS correct FROM belief AS b JOIN given USING (region_id);
