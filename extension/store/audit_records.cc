#include "extension/store/audit_records.h"
#include "core/base/text.h"
#include "extension/store/columns.h"
#include "extension/store/schema.h"
#include "extension/store/stored_pictures.h"

namespace scene::sql {

std::vector<audit::SummarisedImage> AuditRecords::pictures(Job& job) {
  std::vector<audit::SummarisedImage> images;
  const int64_t version = schema_version(db_);
  StoredPictures pictures(db_, version);
  Statement listed(db_, concat("SELECT id, name, split, ", version == 1 ? "0" : "arrival",
                               " FROM main.scene_image JOIN ", pictures.table(),
                               " ON image_id = id ORDER BY id"));
  for (job.begin("listing pictures", 0); listed.step(); job.checkpoint()) {
    images.push_back({.id = listed.integer(0),
                      .name = listed.text(1),
                      .split = listed.text(2),
                      .digest = pictures.digest(listed.integer(0)).value_or(0),
                      .arrival = listed.integer(3)});
  }
  return images;
}

std::map<std::string, int64_t> AuditRecords::label_uses() {
  Statement counts(db_, R"(
      SELECT l.name, n FROM (
        SELECT label_id, count(*) AS n FROM main.scene_annotation NOT INDEXED
        WHERE score IS NULL GROUP BY 1)
      JOIN main.scene_label AS l ON l.id = label_id)");
  std::map<std::string, int64_t> uses;
  while (counts.step()) uses[counts.text(0)] = counts.integer(1);
  return uses;
}

std::map<std::string, std::map<std::string, int64_t>> AuditRecords::label_uses_by_split() {
  Statement counts(db_, R"(
      SELECT split, l.name, n FROM (
        SELECT split, label_id, count(*) AS n FROM main.scene_annotation NOT INDEXED
        CROSS JOIN main.scene_image AS i ON i.id = image_id
        WHERE score IS NULL AND split NOT NULL GROUP BY 1, 2)
      JOIN main.scene_label AS l ON l.id = label_id)");
  std::map<std::string, std::map<std::string, int64_t>> uses;
  while (counts.step()) uses[counts.text(0)][counts.text(1)] = counts.integer(2);
  return uses;
}

double AuditRecords::labelled_share(const std::string& split) {
  Statement share(db_, R"(
      SELECT avg(EXISTS (
        SELECT 1 FROM main.scene_annotation WHERE image_id = i.id AND score IS NULL))
      FROM main.scene_image AS i WHERE split IS ?)");
  share.start({text_or_null(split)}).step();
  return share.real(0);
}

audit::Verdicts AuditRecords::verdicts() {
  audit::Verdicts verdicts;
  Statement row(
      db_, concat("SELECT kind, image_id, region_id, label, suggestion, ",
                  schema_version(db_) == 1 ? "NULL FROM main.scene_checked"
                                           : "newest_picture FROM main.scene_checked LEFT JOIN "
                                             "main.scene_checked_copies USING (image_id, kind)"));
  while (row.step()) {
    const auto kind = std::ranges::find(audit::kKindNames, row.text(0)) - audit::kKindNames.begin();
    verdicts.add({.kind = static_cast<audit::Kind>(kind),
                  .image_id = row.optional_integer(1),
                  .region_id = row.optional_integer(2),
                  .label = row.text(3),
                  .suggestion = row.text(4)},
                 row.optional_integer(5).value_or(INT64_MAX));
  }
  if (!has_review_tables(db_)) return verdicts;
  for (Statement place(db_, "SELECT image_id, x, y, w, h FROM main.scene_checked_place");
       place.step();)
    verdicts.add_empty_place(place.integer(0), optional_box(place, 1).value_or(Box()));
  return verdicts;
}

}  // namespace scene::sql
