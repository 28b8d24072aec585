-- A detector's best score for each image and label, before and after context.

CREATE TEMP TABLE trained AS SELECT 'm', scene_train('vsim', '{"split":"train"}');
INSERT INTO scene_model(name, data) SELECT * FROM trained;

INSERT INTO claim
SELECT 'Detector', image_id, label, score FROM scene_objects JOIN held_out USING (image_id)
WHERE score IS NOT NULL
UNION ALL
SELECT 'Default vsim', image_id, label, probability FROM scene_presence('m', '{"images":"held_out"}');

-- Here a detection is a label on an image.
CREATE VIEW detection AS
SELECT method, label, p, present.label IS NOT NULL AS correct FROM claim LEFT JOIN present USING (image_id, label);
