-- What the experiments on one data set share. Every model is trained on the split train, and scored
-- on the images of the other split that have a label.

CREATE TABLE present AS
SELECT DISTINCT image_id, split = 'train' AS train, label FROM scene_objects WHERE score IS NULL;
CREATE UNIQUE INDEX present_by_image ON present(image_id, label);

CREATE TABLE held_out AS
SELECT image_id, count(*) AS labels FROM present WHERE NOT train GROUP BY image_id;

CREATE TABLE training_size AS
SELECT label, count(*) AS examples, row_number() OVER (ORDER BY count(*) DESC, label) AS place
FROM scene_objects WHERE score IS NULL AND split = 'train' GROUP BY label;

-- Each method's probabilities: of a region's label, and that a label is anywhere in an image.
CREATE TABLE belief(method, image_id, region_id, label, p);
CREATE TABLE claim(method, image_id, label, p);
