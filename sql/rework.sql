-- Images that go to a labelling tool, and come back as another source.

-- The newest edit and region when each was sent. What is newer is not in what comes back.
CREATE TABLE scene_sent(
  image_id INTEGER PRIMARY KEY,
  last_edit INTEGER NOT NULL,
  last_region INTEGER NOT NULL,
  -- The newest edit when it came back. Those after it are scene_take's own.
  edit_at_return INTEGER
);

-- Write-only. It takes the rows of scene_compare, and makes the other set as the source's.
CREATE VIEW scene_take(change, image_id, image, region_id, other_region_id, label, other_label, iou, score) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0;

-- Each outline to a pixel, since tools round them.
CREATE VIEW scene_outline(region_id, outline) AS
SELECT id, coalesce(mask, (
  SELECT group_concat(round(point.value)) FROM json_each(polygon) AS part, json_each(part.value) AS point))
FROM scene_region;

CREATE TRIGGER scene_take_run INSTEAD OF INSERT ON scene_take
WHEN NEW.change <> 'same' OR (SELECT outline FROM scene_outline WHERE region_id = NEW.region_id)
  <> coalesce((SELECT outline FROM scene_outline WHERE region_id = NEW.other_region_id), '')
BEGIN
  UPDATE scene_sent SET edit_at_return = coalesce((SELECT max(id) FROM scene_edit), 0)
  WHERE image_id = NEW.image_id AND edit_at_return IS NULL;
  -- A box or a tag that has been touched here since it was sent stays as it is here.
  SELECT RAISE(IGNORE) FROM scene_sent WHERE image_id = NEW.image_id AND NEW.other_region_id > last_region;
  SELECT RAISE(IGNORE) FROM scene_sent AS s CROSS JOIN scene_edit AS e ON e.image_id = s.image_id
  LEFT JOIN scene_region AS r ON r.id = NEW.region_id
  WHERE s.image_id = NEW.image_id AND e.subject IN ('region', 'annotation') AND e.undone_by IS NULL
    AND e.made_by <> 'undo' AND e.id > s.last_edit AND e.id <= s.edit_at_return
    AND (e.region_id = NEW.other_region_id
         OR e.region_id IS NULL AND coalesce(NEW.region_id, NEW.other_region_id) IS NULL
         OR NEW.change = 'added' AND max(abs(e.old_x - r.x), abs(e.old_y - r.y), abs(e.old_w - r.w), abs(e.old_h - r.h)) < 1);
  INSERT INTO scene_step_act(action, image_id, region_id, old_label, label)
  SELECT CASE NEW.change
           WHEN 'relabelled' THEN 'relabel'
           WHEN 'removed' THEN iif(NEW.other_region_id IS NULL, 'delete_tag', 'delete_box') END,
         NEW.image_id, NEW.other_region_id, NEW.other_label, NEW.label;
  INSERT INTO scene_import(image, label, x, y, w, h, polygon, mask, crowd)
  SELECT NEW.image, NEW.label, x, y, w, h, polygon, mask, crowd
  FROM (SELECT 1) LEFT JOIN scene_region ON id = NEW.region_id WHERE NEW.change = 'added';
  UPDATE scene_region SET (x, y, w, h, polygon, mask) = (r.x, r.y, r.w, r.h, r.polygon, r.mask)
  FROM scene_region AS r
  WHERE r.id = NEW.region_id AND scene_region.id = NEW.other_region_id
    AND (NEW.change = 'same' OR max(abs(r.x - scene_region.x), abs(r.y - scene_region.y),
                                    abs(r.x + r.w - scene_region.x - scene_region.w),
                                    abs(r.y + r.h - scene_region.y - scene_region.h)) > 0.501);
END;
