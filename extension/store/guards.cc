#include "extension/store/guards.h"

#include "core/base/text.h"
#include "extension/store/schema.h"
#include "extension/store/sql_literal.h"

namespace scene::sql {
namespace {

std::string literal_at(const Statement& row, int column) {
  return literal(value_of(row.value(column)));
}

std::string exists(const char* table, const std::string& condition) {
  return concat("EXISTS (SELECT 1 FROM ", table, " WHERE ", condition, ")");
}

// SQL has no hash, so a picture without a digest is known by its length and a few of its bytes.
std::string some_bytes_of(std::string_view picture) {
  constexpr size_t kPieces = 4;
  const size_t length = std::min<size_t>(8, picture.size());
  std::string condition = concat("length(data) = ", picture.size());
  for (size_t piece = 1; piece <= kPieces && length > 0; ++piece) {
    const size_t start = (picture.size() - length) * piece / kPieces;
    condition += concat(" AND substr(data, ", start + 1, ", ", length,
                        ") = ", literal(Blob{std::string(picture.substr(start, length))}));
  }
  return condition;
}

int64_t integer_from(sqlite3* db, const char* sql) {
  Statement query(db, sql);
  return query.step() ? query.integer(0) : 0;
}

std::string given_as(const std::string& label) {
  return concat("score IS NULL AND label = ", literal(label));
}

}  // namespace

Guards::Guards(sqlite3* db)
    : db_(db),
      snapshot_(open_snapshot(db)),
      newest_annotation_(integer_from(db, "SELECT max(rowid) FROM main.scene_annotation")) {
  if (snapshot_.integer(0) >= 2)
    newest_picture_ = integer_from(db, "SELECT max(arrival) FROM main.scene_picture");
}

void Guards::add_image(int64_t id, bool with_split, Conditions& conditions) {
  Statement image(db_, "SELECT name, split FROM main.scene_image WHERE id = ?");
  image.start({id}).step();
  conditions.push_back(
      exists("scene_image", concat("id = ", id, " AND name = ", literal_at(image, 0),
                                   with_split ? " AND split IS " + literal_at(image, 1) : "")));
}

bool Guards::add_picture(int64_t image_id, Conditions& conditions) {
  const std::string of_image = concat("image_id = ", image_id, " AND ");
  if (newest_picture_) {
    Statement digest(
        db_, "SELECT digest FROM main.scene_picture WHERE image_id = ? AND digest IS NOT NULL");
    if (digest.start({image_id}).step()) {
      conditions.push_back(exists("scene_picture", of_image + "digest = " + literal_at(digest, 0)));
      return true;
    }
  }
  Statement pixels(db_, "SELECT data FROM main.scene_pixels WHERE image_id = ?");
  if (!pixels.start({image_id}).step()) return false;
  conditions.push_back(exists("scene_pixels", of_image + some_bytes_of(pixels.bytes(0))));
  return true;
}

void Guards::add_objects(int64_t image_id, const std::string& filter, int count,
                         Conditions& conditions) {
  Statement object(db_, concat("SELECT region_id, label, score IS NULL, x, y, w, h "
                               "FROM main.scene_objects WHERE image_id = ? AND ",
                               filter, " ORDER BY 3 DESC, 1, 2 LIMIT ", count));
  for (object.start({image_id}); object.step();) {
    std::string condition = concat("image_id = ", image_id, " AND region_id IS ",
                                   literal_at(object, 0), " AND label IS ", literal_at(object, 1),
                                   " AND score IS ", object.integer(2) != 0 ? "NULL" : "NOT NULL");
    // SQLite does not read every decimal back as the same number.
    if (!object.is_null(0)) {
      condition += concat(" AND max(abs(x - ", literal_at(object, 3), "), abs(y - ",
                          literal_at(object, 4), "), abs(w - ", literal_at(object, 5),
                          "), abs(h - ", literal_at(object, 6), ")) < 1e-5");
    }
    conditions.push_back(exists("scene_objects", condition));
  }
}

Guards::Conditions Guards::image_of(const audit::Finding& finding) {
  const int64_t image = finding.image_id.value_or(0);
  const int64_t other = finding.other_image_id.value_or(image);
  const bool with_split = finding.kind == audit::kSplitLeak;
  Conditions conditions;
  add_image(image, with_split, conditions);
  const bool has_picture = add_picture(image, conditions);
  if (finding.region_id) {
    add_objects(image, concat("region_id = ", *finding.region_id), 1, conditions);
  } else {
    if (!finding.label.empty())
      add_objects(image, "region_id IS NULL AND " + given_as(finding.label), 1, conditions);
    // With neither a picture nor a box to know it by, the image is known by what it holds.
    constexpr int kWitnesses = 4;
    if (!has_picture) add_objects(image, "1", kWitnesses, conditions);
  }
  if (other != image) {
    add_image(other, with_split, conditions);
    add_picture(other, conditions);
  }
  for (const int64_t more : finding.more_image_ids) {
    add_image(more, with_split, conditions);
    add_picture(more, conditions);
  }
  if (finding.other_region_id)
    add_objects(other, concat("region_id = ", *finding.other_region_id), 1, conditions);
  return conditions;
}

// Many data sets have a label of one name, so its first use bears witness that this is the one.
Guards::Conditions Guards::use_of(const std::string& label) {
  Statement use(db_,
                "SELECT image_id FROM main.scene_annotation NOT INDEXED WHERE score IS NULL "
                "AND label_id = (SELECT id FROM main.scene_label WHERE name = ?) LIMIT 1");
  if (!use.start({label}).step()) return {"0"};
  const int64_t image = use.integer(0);
  Conditions conditions;
  add_image(image, false, conditions);
  add_picture(image, conditions);
  add_objects(image, given_as(label), 1, conditions);
  return conditions;
}

std::string Guards::subject_of(const audit::Finding& finding) {
  Conditions conditions = finding.image_id ? image_of(finding) : use_of(finding.label);
  if (finding.kind == audit::kLabelAlias)
    conditions.push_back(exists("scene_label", "name = " + literal(finding.suggestion)));
  // SQLite refuses an expression that is 1,000 deep, as a long row of ANDs is.
  constexpr size_t kLongestRow = 100;
  if (conditions.size() > kLongestRow)
    return concat("0 NOT IN (", joined(conditions, ",\n  "), ")");
  return joined(conditions, "\n  AND ");
}

}  // namespace scene::sql
