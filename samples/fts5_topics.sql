-- Topics from a full-text index. From the repository's root:
--   sqlite3 :memory: '.load build/scene' '.read samples/fts5_topics.sql'
.bail on
.mode box
SELECT scene_init() AS schema_version;

-- Stands in for your own index: 600 notes, each of 20 words on one subject.
CREATE VIRTUAL TABLE notes USING fts5(body);
WITH subject(number, words) AS (VALUES
  (0, '["flour","oven","butter","dough","sugar","yeast"]'),
  (1, '["sail","harbour","tide","anchor","mast","keel"]'),
  (2, '["violin","tempo","chord","melody","choir","sonata"]'))
INSERT INTO notes(rowid, body)
SELECT note.value, group_concat(words ->> ((note.value * 31 + word.value * word.value * 17 + note.value * word.value) % 101 % 6), ' ')
FROM generate_series(1, 600) AS note, generate_series(1, 20) AS word
JOIN subject ON number = note.value % 3
GROUP BY note.value;

-- The index has a row for each occurrence, and repeated rows add up. Terms in a single note, or in
-- most notes, say little about topics.
CREATE VIRTUAL TABLE note_words USING fts5vocab(notes, instance);
CREATE VIRTUAL TABLE note_terms USING fts5vocab(notes, row);
CREATE VIEW note_counts(doc, term, n) AS
SELECT doc, term, 1 FROM note_words
WHERE +term IN (SELECT term FROM note_terms WHERE doc BETWEEN 2 AND (SELECT count(*) / 2 FROM notes));

CREATE TEMP TABLE trained AS SELECT scene_train('lda', '{"counts":"note_counts","topics":3}') AS data;
INSERT INTO scene_model(name, data) SELECT 'notes', data FROM trained;

SELECT topic, group_concat(term, ' ') AS terms FROM scene_topics('notes', '{"top_k":6}') GROUP BY 1;
SELECT doc, topic, round(max(weight), 2) AS weight FROM scene_mixture('notes') WHERE doc <= 3 GROUP BY 1;
