-- Figure 9: the share of an image's N most confident labels that it has, among images with at
-- least N labels. Ties are broken by a label's number of training examples.
CREATE TABLE top_labels AS
SELECT method, n.value AS n, avg(present.label IS NOT NULL) AS accuracy
FROM (SELECT method, image_id, label,
             row_number() OVER (PARTITION BY method, image_id ORDER BY p DESC, place) AS rank
      FROM claim JOIN training_size USING (label))
JOIN held_out USING (image_id)
JOIN json_each('[1, 2, 3, 4, 5]') AS n ON n.value BETWEEN rank AND labels
LEFT JOIN present USING (image_id, label)
WHERE rank <= 5
GROUP BY method, n.value;

-- Table 3: each label's precision at the lowest threshold that lets in no more than 0.25 false
-- positives an image. Equal scores enter one by one, so that every method gets as many.
CREATE TABLE precision_at_fppi AS
WITH running AS (
  SELECT method, label, sum(correct) OVER down AS hits, sum(NOT correct) OVER down AS false_positives
  FROM detection WINDOW down AS (PARTITION BY method, label ORDER BY p DESC ROWS UNBOUNDED PRECEDING)
)
SELECT method, label,
       coalesce(1.0 * max(hits) FILTER (WHERE allowed) / max(hits + false_positives) FILTER (WHERE allowed), 0) AS precision
FROM (SELECT *, false_positives <= (SELECT 0.25 * count(*) FROM held_out) AS allowed FROM running)
GROUP BY method, label HAVING max(hits) > 0;

-- Figure 10: the same, averaged over each quarter of the labels, from the commonest to the rarest.
CREATE TABLE precision_by_size AS
SELECT method, 1 + 4 * (place - 1) / (SELECT count(*) FROM training_size) AS quarter, avg(precision) AS precision
FROM precision_at_fppi JOIN training_size USING (label) GROUP BY 1, 2;
