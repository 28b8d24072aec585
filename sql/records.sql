-- What the database remembers of the files, and of its own past. Triggers write all but the cache.

CREATE INDEX scene_annotation_by_label ON scene_annotation(label_id);

-- Every picture, stored or linked. A linked one has a path, and the same path from the database's
-- folder. One that plain SQL put in has no digest, since a trigger cannot hash.
CREATE TABLE scene_picture(
  arrival INTEGER PRIMARY KEY AUTOINCREMENT,
  image_id INTEGER NOT NULL UNIQUE,
  digest TEXT,
  path TEXT,
  relative_path TEXT
);

-- How a backbone sees each picture, by the picture's digest and the backbone's identity. It is only
-- a cache, which scene_embed fills.
CREATE TABLE scene_embedding(
  picture TEXT NOT NULL,
  backbone TEXT NOT NULL,
  resolution INTEGER NOT NULL,
  data BLOB NOT NULL,
  UNIQUE (picture, backbone, resolution) ON CONFLICT REPLACE
);

-- A verdict on a copy holds against the pictures that had arrived by then.
CREATE TABLE scene_checked_copies(
  image_id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  newest_picture INTEGER NOT NULL,
  PRIMARY KEY (image_id, kind)
) WITHOUT ROWID;

-- The next three tables have what each data set said when it was last read: the base of the merge.
-- A row outlives what it made, which is how a deleted box stays deleted. An assumed row comes from
-- schema 1, and has the database's value for want of the file's.
CREATE TABLE scene_origin_image(
  key TEXT PRIMARY KEY,
  -- A hash of the image's row. NULL until all of that row has come.
  state TEXT,
  origin_id INTEGER NOT NULL,
  image_id INTEGER NOT NULL,
  name TEXT,
  split TEXT,
  width INTEGER,
  height INTEGER,
  attributes TEXT,
  flaw TEXT,
  digest TEXT,
  -- A hash of the picture and of all the objects.
  version TEXT,
  -- What spares the next reading from decoding the picture. See core/merge/ticket.h.
  facts TEXT,
  -- Both are paths from the data set's folder.
  file TEXT,
  picture_file TEXT,
  assumed INTEGER NOT NULL DEFAULT 0,
  -- Where rows may have been deleted under schema 1. See core/merge/memory.h.
  gaps INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX scene_origin_image_by_origin ON scene_origin_image(origin_id);
CREATE INDEX scene_origin_image_by_image ON scene_origin_image(image_id);

CREATE TABLE scene_origin_object(
  image_id INTEGER NOT NULL,
  origin_id INTEGER NOT NULL,
  key TEXT NOT NULL,
  place INTEGER,
  region_id INTEGER,
  annotation_id INTEGER,
  label_id INTEGER,
  assumed INTEGER NOT NULL DEFAULT 0,
  label TEXT,
  x REAL,
  y REAL,
  w REAL,
  h REAL,
  score REAL,
  source TEXT,
  crowd INTEGER,
  attributes TEXT,
  flaw TEXT,
  polygon TEXT,
  mask TEXT,
  PRIMARY KEY (image_id, origin_id, key)
) WITHOUT ROWID;

CREATE TABLE scene_origin_label(
  origin_id INTEGER NOT NULL,
  name TEXT NOT NULL,
  label_id INTEGER NOT NULL,
  number INTEGER,
  attributes TEXT,
  assumed INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (origin_id, name)
) WITHOUT ROWID;
CREATE INDEX scene_origin_label_by_label ON scene_origin_label(label_id);

-- The flaws that belong to no image.
CREATE TABLE scene_origin_note(
  origin_id INTEGER NOT NULL,
  key TEXT NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (origin_id, key)
) WITHOUT ROWID;

-- The data sets that came from schema 1, with the digest of their files at the first merge.
CREATE TABLE scene_origin_migrated(
  origin_id INTEGER PRIMARY KEY,
  first_reading TEXT
);

-- The history. The ids say what was changed, and the old_ columns what it was before.
CREATE TABLE scene_edit(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
  -- sql, import or undo
  made_by TEXT NOT NULL DEFAULT 'sql',
  -- insert, update or delete
  action TEXT NOT NULL,
  -- image, picture, region, annotation, label or origin
  subject TEXT NOT NULL,
  -- Of an update: a word for each thing that it changed.
  changed TEXT,
  -- The edit that brought this one about. They are undone together.
  part_of INTEGER,
  undone_by INTEGER,
  conflict TEXT,
  image_id INTEGER,
  region_id INTEGER,
  annotation_id INTEGER,
  label_id INTEGER,
  origin_id INTEGER,
  old_name TEXT,
  old_split TEXT,
  old_width INTEGER,
  old_height INTEGER,
  old_x REAL,
  old_y REAL,
  old_w REAL,
  old_h REAL,
  old_label TEXT,
  old_score REAL,
  old_source TEXT,
  old_crowd INTEGER,
  old_area REAL,
  old_number INTEGER,
  old_digest TEXT,
  old_attributes TEXT,
  old_polygon TEXT,
  old_mask TEXT
);
CREATE INDEX scene_edit_by_image ON scene_edit(image_id, subject);
CREATE INDEX scene_edit_by_whole ON scene_edit(part_of) WHERE part_of NOT NULL;

-- What an edit took away with it, for its undoing.
--   what      name      first   second          number           data
--   picture   digest    path    relative_path   arrival          bytes
--   vector    space                                              vector
--   verdict   kind      label   suggestion      newest_picture
--   flaw      message                           origin_id
CREATE TABLE scene_edit_kept(
  edit_id INTEGER NOT NULL,
  what TEXT NOT NULL,
  image_id INTEGER,
  region_id INTEGER,
  -- The box and the picture that it was true of, as scene_basis spells them.
  basis TEXT,
  name TEXT,
  first TEXT,
  second TEXT,
  number INTEGER,
  data BLOB
);
CREATE INDEX scene_edit_kept_by_edit ON scene_edit_kept(edit_id);

-- SQL has no variables. This table has one row while a row is imported or an edit is undone, and
-- none otherwise.
CREATE TABLE scene_work(
  made_by TEXT,
  -- While it is 1, inserts and updates are not edits.
  quiet INTEGER,
  last_edit INTEGER,
  origin_id INTEGER,
  image_id INTEGER,
  label_id INTEGER,
  -- What a step has found out, for its later statements.
  key TEXT,
  region_id INTEGER,
  annotation_id INTEGER,
  finding TEXT,
  conflict TEXT
);

-- A trigger cannot ask for its statement's conflict policy, but NULL gets in here only under REPLACE.
CREATE TABLE scene_replacing(yes INTEGER NOT NULL DEFAULT 1);

CREATE VIEW scene_conflict(edit_id, time, image, image_id, region_id, subject, message) AS
SELECT e.id, e.time, coalesce(i.name, iif(e.subject = 'image', e.old_name, NULL)), e.image_id,
       e.region_id, e.subject, e.conflict
FROM scene_edit AS e LEFT JOIN scene_image AS i ON i.id = e.image_id
WHERE e.conflict NOT NULL AND e.undone_by IS NULL;

-- Each imported object as it was read, beside what it is now. A hundredth of a pixel is no change.
CREATE VIEW scene_imported AS
SELECT o.*, i.file, r.id AS live_region_id, a.annotation_id AS live_annotation_id,
       coalesce(r.id, a.annotation_id) IS NULL AS deleted,
       coalesce(r.id, a.annotation_id) IS NULL
       OR coalesce(max(abs(r.x - o.x), abs(r.y - o.y), abs(r.w - o.w), abs(r.h - o.h)) > 0.01, 0)
       OR (coalesce(r.image_id, a.image_id), a.label_id, a.score, coalesce(r.source, a.source),
           coalesce(r.crowd, o.crowd), r.polygon, r.mask)
          IS NOT (o.image_id, o.label_id, o.score, o.source, o.crowd, o.polygon, o.mask) AS edited
FROM scene_origin_object AS o
CROSS JOIN scene_origin_image AS i INDEXED BY scene_origin_image_by_image
  ON i.image_id = o.image_id AND i.origin_id = o.origin_id
LEFT JOIN scene_region AS r ON r.id = o.region_id
-- A given label may have been deleted and given anew.
LEFT JOIN scene_annotation AS a ON a.annotation_id = coalesce(
  (SELECT annotation_id FROM scene_annotation
   WHERE annotation_id = o.annotation_id AND region_id IS o.region_id),
  (SELECT annotation_id FROM scene_annotation
   WHERE region_id = o.region_id AND score IS NULL AND o.score IS NULL));
