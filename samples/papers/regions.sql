-- The first paper's model on true boxes, before and after joint inference, and the default one.

CREATE TEMP TABLE trained_vsim AS VALUES
  ('paper', scene_train('vsim', '{"split":"train","preset":"paper"}')),
  ('default', scene_train('vsim', '{"split":"train"}'));
INSERT INTO scene_model(name, data) SELECT * FROM trained_vsim;

CREATE TEMP TABLE posterior AS
SELECT * FROM scene_posterior('paper', '{"images":"held_out","top_k":0}');

INSERT INTO belief
SELECT 'Initial VSIM', image_id, region_id, label, appearance FROM posterior
UNION ALL
SELECT 'Joint VSIM', image_id, region_id, label, probability FROM posterior
UNION ALL
SELECT 'Default vsim', image_id, region_id, label, probability
FROM scene_posterior('default', '{"images":"held_out","top_k":0}');

CREATE TABLE given(region_id INTEGER PRIMARY KEY, label TEXT);
INSERT INTO given SELECT region_id, label FROM scene_objects WHERE region_id AND score IS NULL;

-- What the rivals take from the topic engine: topics of visual words for Correspondence LDA, and
-- for Total Scene Understanding classes of scenes, which are topics that seldom share an image.
CREATE TEMP TABLE trained_words AS VALUES
  ('dense', scene_train('codebook', '{"split":"train","keypoints":"dense","words":400}'));
INSERT INTO scene_model(name, data) SELECT * FROM trained_words;
INSERT INTO scene_count SELECT 'train', * FROM scene_histogram('dense', '{"split":"train"}');
INSERT INTO scene_count SELECT 'held_out', * FROM scene_histogram('dense', '{"images":"held_out"}');
CREATE TEMP TABLE trained_topics AS VALUES
  ('visual', scene_train('lda', '{"matrix":"train","topics":50}')),
  ('classes', scene_train('lda', '{"split":"train","topics":20,"topic_prior":0.001}'));
INSERT INTO scene_model(name, data) SELECT * FROM trained_topics;
