-- From schema 1, first part: its triggers make way for those of today.

DROP TRIGGER IF EXISTS scene_region_deleted;
DROP TRIGGER IF EXISTS scene_region_moved;
DROP TRIGGER IF EXISTS scene_region_resized;
DROP TRIGGER IF EXISTS scene_image_deleted;
DROP TRIGGER IF EXISTS scene_label_deleted;
DROP TRIGGER IF EXISTS scene_origin_deleted;
DROP VIEW IF EXISTS scene_import;
