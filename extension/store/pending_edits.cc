#include "extension/store/pending_edits.h"

#include "core/base/hash.h"
#include "core/formats/files.h"
#include "extension/store/columns.h"
#include "extension/store/stored_memory.h"

namespace scene::sql {
namespace {

constexpr const char* kIsPredictions = R"(
    SELECT EXISTS (SELECT 1 FROM main.scene_origin_object WHERE origin_id = ?1)
      AND NOT EXISTS (SELECT 1 FROM main.scene_origin_object WHERE origin_id = ?1 AND score IS NULL)
      AND NOT EXISTS (SELECT 1 FROM main.scene_image WHERE origin_id = ?1))";

// Only the data set that brought an image answers for its split, its name and its picture.
constexpr const char* kEditedImages = R"(
    SELECT * FROM (
      SELECT o.image_id, coalesce(i.name, o.name), i.id IS NULL AS deleted,
             i.id NOT NULL AND o.width NOT NULL
               AND (i.width, i.height) IS NOT (o.width, o.height) AS resized,
             i.origin_id IS ?1 AND (i.name <> o.name OR i.attributes IS NOT o.attributes
               OR o.digest NOT NULL AND o.digest IS NOT (
                 SELECT digest FROM main.scene_picture WHERE image_id = i.id)) AS otherwise,
             i.origin_id IS ?1 AND i.split IS NOT o.split AS moved, i.split
      FROM main.scene_origin_image AS o LEFT JOIN main.scene_image AS i ON i.id = o.image_id
      WHERE o.origin_id = ?1)
    WHERE deleted OR resized OR otherwise OR moved)";

// Both of the next two give: the image's id and name, the region's id, whether it differs in what
// is never written, whether it is there, and then an object's columns as it is now.
constexpr const char* kEditedObjects = R"(
    SELECT i.id, i.name, o.region_id,
           (coalesce(r.image_id, a.image_id), a.score, coalesce(r.source, a.source))
             IS NOT (o.image_id, NULL, o.source)
             OR iif(r.id IS NULL, a.attributes, r.attributes) IS NOT o.attributes,
           NOT o.deleted, l.name, r.x, r.y, r.w, r.h, r.crowd, r.polygon, r.mask,
           r.area, o.key, o.label, o.x, o.y, o.w, o.h, o.crowd, o.polygon, o.mask
    FROM main.scene_imported AS o
    CROSS JOIN main.scene_image AS i ON i.id = o.image_id
    LEFT JOIN main.scene_region AS r ON r.id = o.live_region_id
    LEFT JOIN main.scene_annotation AS a ON a.annotation_id = o.live_annotation_id
    LEFT JOIN main.scene_label AS l ON l.id = a.label_id
    WHERE o.origin_id = ?1 AND o.score IS NULL
      AND (o.edited OR l.name IS NOT o.label
           OR iif(r.id IS NULL, a.attributes, r.attributes) IS NOT o.attributes))";

// What the user has added goes where the image's other objects of that source are.
constexpr const char* kAddedObjects = R"(
    SELECT i.id, i.name, n.region_id, 0, 1, l.name, x, y, w, h, crowd, polygon, mask, area
    FROM (
      SELECT r.image_id, r.id AS region_id, a.label_id, x, y, w, h, crowd, polygon, mask, area
      FROM main.scene_region AS r
      LEFT JOIN main.scene_annotation AS a ON a.region_id = r.id AND a.score IS NULL
      WHERE r.origin_id IS NULL AND r.source IS ?2 AND (a.label_id NOT NULL OR NOT EXISTS (
        SELECT 1 FROM main.scene_annotation WHERE image_id = r.image_id AND region_id = r.id))
      UNION ALL
      SELECT image_id, NULL, label_id, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL
      FROM main.scene_annotation
      WHERE origin_id IS NULL AND region_id IS NULL AND score IS NULL AND source IS ?2) AS n
    CROSS JOIN main.scene_image AS i ON i.id = n.image_id
    LEFT JOIN main.scene_label AS l ON l.id = n.label_id
    WHERE ?1 IN (SELECT +origin_id FROM main.scene_origin_image WHERE image_id = i.id)
      AND ?1 = coalesce((SELECT origin_id FROM main.scene_origin_object
                         WHERE image_id = i.id AND source IS ?2 AND score IS NULL),
                        iif(?2 IS NULL, i.origin_id, ?1)))";

constexpr const char* kRenames = R"(
    SELECT o.number, o.name, l.name
    FROM main.scene_origin_label AS o JOIN main.scene_label AS l ON l.id = o.label_id
    WHERE o.origin_id = ? AND l.name <> o.name)";

formats::DatasetObject object_at(const Statement& row, int first) {
  formats::DatasetObject object;
  object.label = row.text(first);
  object.box = optional_box(row, first + 1);
  object.crowd = row.integer(first + 5) != 0;
  object.polygon = row.text(first + 6);
  object.mask = row.text(first + 7);
  return object;
}

void add_object_edits(Statement& row, patch::DatasetEdits& edits, Job& job) {
  constexpr int kNow = 5;
  constexpr int kArea = 13;
  constexpr int kKey = 14;
  for (; row.step(); job.checkpoint()) {
    patch::ImageEdit& image = edits.images[row.integer(0)];
    image.name = row.text(1);
    patch::ObjectEdit& edit = image.objects.emplace_back();
    edit.region_id = row.optional_integer(2);
    edit.differs_otherwise = row.integer(3) != 0;
    if (row.integer(4) != 0) edit.now.emplace(object_at(row, kNow)).area = row.optional_real(kArea);
    if (row.columns() <= kKey) continue;
    edit.key = number_of_hex(row.text(kKey));
    edit.as_read = object_at(row, kKey + 1);
  }
}

void add_edits(sqlite3* db, patch::DatasetEdits& edits, Job& job) {
  const int64_t id = edits.origin.id;
  Statement image(db, kEditedImages);
  for (image.start({id}); image.step();) {
    edits.images[image.integer(0)] = {
        .name = image.text(1),
        .deleted = image.integer(2) != 0,
        .resized = image.integer(3) != 0,
        .differs_otherwise = image.integer(4) != 0,
        .split = image.integer(5) != 0 ? std::optional(image.text(6)) : std::nullopt,
        .objects = {}};
  }
  add_object_edits(Statement(db, kEditedObjects).start({id}), edits, job);
  add_object_edits(Statement(db, kAddedObjects).start({id, text_or_null(edits.source)}), edits,
                   job);
  Statement label(db, kRenames);
  for (label.start({id}); label.step();)
    edits.renames.push_back({label.optional_integer(0), label.text(1), label.text(2)});
}

}  // namespace

std::vector<patch::DatasetEdits> edited_datasets(sqlite3* db, const std::string& source,
                                                 const std::filesystem::path& path, Job& job) {
  std::vector<patch::DatasetEdits> datasets;
  const std::string suffix = source.empty() ? "" : "#" + source;
  Statement is_predictions(db, kIsPredictions);
  Statement is_assumed(db, "SELECT 1 FROM main.scene_origin_image WHERE origin_id = ? AND assumed");
  for (const merge::KnownOrigin& origin : memory_of(db)->origins()) {
    if (!origin.path.ends_with(suffix)) continue;
    const std::filesystem::path own = origin.path.substr(0, origin.path.size() - suffix.size());
    const bool has_another_source = own.string().contains('#') && !std::filesystem::exists(own);
    is_predictions.start({origin.id}).step();
    // Darknet's list of names stands for its folder.
    const bool is_chosen = formats::is_below(own, path) ||
                           (own == path.parent_path() && std::filesystem::is_regular_file(path));
    if (has_another_source || !is_chosen || is_predictions.integer(0) != 0) continue;
    if (is_assumed.start({origin.id}).step()) {
      fail(formats::in_quotes(own), " was imported by release 0.1.0, which did not keep the ",
           "files' values. Import it again first, which finds the edits");
    }
    add_edits(db, datasets.emplace_back(patch::DatasetEdits{origin, own, source, {}, {}}), job);
  }
  return datasets;
}

std::vector<patch::Pending> added_images(sqlite3* db) {
  std::vector<patch::Pending> images;
  for (Statement row(db, "SELECT id, name FROM main.scene_image WHERE origin_id IS NULL");
       row.step();) {
    images.push_back({row.integer(0),
                      row.text(1),
                      {},
                      "add the image",
                      "it belongs to no data set; export it instead"});
  }
  return images;
}

}  // namespace scene::sql
