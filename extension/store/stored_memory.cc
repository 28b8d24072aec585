#include "extension/store/stored_memory.h"

#include <algorithm>
#include "core/base/hash.h"
#include "extension/store/columns.h"
#include "extension/store/schema.h"

namespace scene::sql {
namespace {

using merge::KnownImage;
using merge::KnownLabel;
using merge::KnownObject;
using merge::KnownOrigin;

std::optional<uint64_t> optional_key(const Statement& row, int column) {
  return row.is_null(column) ? std::nullopt : std::optional(number_of_hex(row.text(column)));
}

// Without origins, nothing else is asked.
class StoredMemory : public merge::Memory {
 public:
  explicit StoredMemory(sqlite3* db) : db_(db) {
    if (has_schema(db) && schema_version(db) > 1) snapshot_ = open_snapshot(db);
  }

  std::vector<KnownOrigin> origins() override {
    std::vector<KnownOrigin> origins;
    if (!snapshot_) return origins;
    Statement row(db_, R"(
        SELECT id, path, digest, attributes NOT NULL, origin_id NOT NULL, first_reading
        FROM main.scene_origin LEFT JOIN main.scene_origin_migrated ON origin_id = id)");
    while (row.step()) {
      origins.push_back({row.integer(0), row.text(1), number_of_hex(row.text(2)),
                         row.integer(3) != 0, row.integer(4) != 0, optional_key(row, 5)});
    }
    return origins;
  }

  std::vector<KnownImage> images(int64_t origin_id) override {
    Statement row(db_, R"(
        SELECT key, image_id, name, split, width, height, digest, facts, file, picture_file, assumed,
               gaps, NOT EXISTS (SELECT 1 FROM main.scene_image WHERE id = image_id), state, version
        FROM main.scene_origin_image WHERE origin_id = ?)");
    std::vector<KnownImage> images;
    for (row.start({origin_id}); row.step();) {
      KnownImage& image =
          images.emplace_back(KnownImage{.key = number_of_hex(row.text(0)),
                                         .state = optional_key(row, 13),
                                         .origin_id = origin_id,
                                         .image_id = row.integer(1),
                                         .name = row.text(2),
                                         .split = row.text(3),
                                         .frame = {row.real(4), row.real(5)},
                                         .digest = optional_key(row, 6),
                                         .facts = merge::ImageFacts::parse(row.text(7)),
                                         .file = row.text(8),
                                         .picture_file = row.text(9),
                                         .assumed = row.integer(10) != 0,
                                         .gaps = row.integer(11),
                                         .deleted = row.integer(12) != 0,
                                         .version = optional_key(row, 14)});
      image.facts.picture.digest = image.digest.value_or(0);
    }
    std::ranges::sort(images, {}, &KnownImage::image_id);
    return images;
  }

  std::vector<KnownLabel> labels(int64_t origin_id) override {
    Statement row(db_, R"(
        SELECT o.name, o.number, label_id, coalesce(l.name, o.name),
               l.name <> o.name AND o.name IN (SELECT name FROM main.scene_label)
        FROM main.scene_origin_label AS o LEFT JOIN main.scene_label AS l ON l.id = label_id
        WHERE o.origin_id = ?)");
    std::vector<KnownLabel> labels;
    for (row.start({origin_id}); row.step();) {
      labels.push_back(
          {row.text(0), row.optional_integer(1), row.integer(2), row.text(3), row.integer(4) != 0});
    }
    return labels;
  }

  std::multimap<std::string, uint64_t> notes(int64_t origin_id) override {
    Statement row(db_, "SELECT message, key FROM main.scene_origin_note WHERE origin_id = ?");
    std::multimap<std::string, uint64_t> notes;
    for (row.start({origin_id}); row.step();)
      notes.emplace(row.text(0), number_of_hex(row.text(1)));
    return notes;
  }

  std::vector<uint64_t> object_keys(const KnownImage& image) override {
    Statement& row = prepared(keys_,
                              "SELECT key FROM main.scene_origin_object WHERE image_id = ? AND "
                              "origin_id = ? ORDER BY key");
    std::vector<uint64_t> keys;
    for (row.start({image.image_id, image.origin_id}); row.step();)
      keys.push_back(number_of_hex(row.text(0)));
    return keys;
  }

  std::vector<KnownObject> objects(const KnownImage& image) override {
    Statement& row = prepared(objects_, R"(
        SELECT key, o.source, o.score NOT NULL, assumed, edited, deleted, label, o.x, o.y, o.w, o.h,
               l.name, r.x, r.y, r.w, r.h
        FROM main.scene_imported AS o
        LEFT JOIN main.scene_region AS r ON r.id = live_region_id
        LEFT JOIN main.scene_annotation AS a ON a.annotation_id = live_annotation_id
        LEFT JOIN main.scene_label AS l ON l.id = a.label_id
        WHERE o.image_id = ? AND o.origin_id = ? ORDER BY place, key)");
    std::vector<KnownObject> objects;
    for (row.start({image.image_id, image.origin_id}); row.step();) {
      const bool deleted = row.integer(5) != 0;
      const int now = deleted ? 6 : 11;
      objects.push_back({.key = number_of_hex(row.text(0)),
                         .source = row.text(1),
                         .scored = row.integer(2) != 0,
                         .as_read = {row.text(6), optional_box(row, 7)},
                         .now = {row.text(now), optional_box(row, now + 1)},
                         .assumed = row.integer(3) != 0,
                         .edited = row.integer(4) != 0,
                         .deleted = deleted});
    }
    return objects;
  }

  std::vector<KnownObject::Value> added_boxes(const KnownImage& image) override {
    Statement& row = prepared(added_, R"(
        SELECT l.name, x, y, w, h FROM main.scene_region AS r
        CROSS JOIN main.scene_annotation AS a ON a.region_id = r.id AND a.score IS NULL
        CROSS JOIN main.scene_label AS l ON l.id = a.label_id
        WHERE r.image_id = ? AND r.origin_id IS NULL)");
    std::vector<KnownObject::Value> boxes;
    for (row.start({image.image_id}); row.step();)
      boxes.push_back({row.text(0), optional_box(row, 1)});
    return boxes;
  }

  std::multimap<int64_t, int64_t> images_by_label(int64_t origin_id) override {
    Statement row(
        db_,
        "SELECT DISTINCT label_id, image_id FROM main.scene_origin_object WHERE origin_id = ?");
    std::multimap<int64_t, int64_t> images;
    for (row.start({origin_id}); row.step();) images.emplace(row.integer(0), row.integer(1));
    return images;
  }

  std::optional<bool> migrated_row(int64_t origin_id, int64_t number) override {
    Statement& row =
        prepared(migrated_,
                 "SELECT had_pixels FROM main.scene_origin_row WHERE origin_id = ? AND number = ?");
    if (!row.start({origin_id, number}).step()) return std::nullopt;
    return row.integer(0) != 0;
  }

 private:
  Statement& prepared(std::optional<Statement>& kept, const char* sql) {
    if (!kept) kept.emplace(db_, sql);
    return *kept;
  }

  sqlite3* db_;
  std::optional<Statement> snapshot_;
  std::optional<Statement> keys_;
  std::optional<Statement> objects_;
  std::optional<Statement> added_;
  std::optional<Statement> migrated_;
};

}  // namespace

std::unique_ptr<merge::Memory> memory_of(sqlite3* db) { return std::make_unique<StoredMemory>(db); }

std::map<std::string, std::string> imported_origins(sqlite3* db) {
  std::map<std::string, std::string> origins;
  if (!has_schema(db)) return origins;
  for (Statement row(db, "SELECT path, digest FROM main.scene_origin"); row.step();)
    origins.emplace(row.text(0), row.text(1));
  return origins;
}

}  // namespace scene::sql
