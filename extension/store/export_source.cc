#include "extension/store/export_source.h"

#include <algorithm>
#include <unordered_map>

#include "core/base/json.h"
#include "core/formats/files.h"
#include "core/formats/write/assembly.h"
#include "extension/store/columns.h"
#include "extension/store/schema.h"

namespace scene::sql {
namespace {

using formats::DatasetImage;

// An image keeps the id that it came with, unless an earlier image of its split has it too. This
// looks at every image, so that annotations and results agree whatever was chosen for each.
constexpr const char* kImageIds = R"(
    SELECT id, json_set(coalesce(attributes, '{}'), '$.id', iif(
      typeof(own) IN ('integer', 'text')
        AND row_number() OVER (PARTITION BY split, CAST(own AS TEXT) ORDER BY id) = 1,
      own, id + max(iif(typeof(own) = 'integer', own, 0)) OVER ()))
    FROM (SELECT id, split, attributes, attributes ->> 'id' AS own FROM main.scene_image))";

// A region's given label comes before the claims about it.
constexpr const char* kObjects = R"(
    SELECT r.id, r.source, l.name, a.score, r.attributes, x, y, w, h, crowd, area, polygon, mask
    FROM main.scene_region AS r
    LEFT JOIN main.scene_annotation AS a ON a.image_id = r.image_id AND a.region_id = r.id
    LEFT JOIN main.scene_label AS l ON l.id = a.label_id
    WHERE r.image_id = ?1
    UNION ALL
    SELECT NULL, a.source, l.name, a.score, a.attributes, 0, 0, 0, 0, 0, NULL, NULL, NULL
    FROM main.scene_annotation AS a JOIN main.scene_label AS l ON l.id = a.label_id
    WHERE a.image_id = ?1 AND a.region_id IS NULL
    ORDER BY 1, 4)";

constexpr const char* kSplitAsRead = R"(
    SELECT o.split FROM main.scene_image AS i
    CROSS JOIN main.scene_origin_image AS o ON o.image_id = i.id AND +o.origin_id = i.origin_id
    WHERE i.id = ?)";

constexpr const char* kOpenFindings = R"(
    SELECT iif(kind = 'proposal', NULL, reason), action, coalesce(suggestion, label), score,
           coalesce(f.x, r.x), coalesce(f.y, r.y), coalesce(f.w, r.w), coalesce(f.h, r.h)
    FROM main.scene_open_finding AS f LEFT JOIN main.scene_region AS r ON r.id = f.region_id
    WHERE f.image_id = ? ORDER BY f.id)";

std::string utf8_text(const Statement& row, int column) {
  std::string text = row.text(column);
  if (!is_utf8(text)) {
    fail("the stored ", row.column_name(column), " ",
         Json(text.substr(0, 100)).dump(-1, ' ', false, Json::error_handler_t::replace),
         " is not UTF-8");
  }
  return text;
}

class DatasetBuilder {
 public:
  DatasetBuilder(sqlite3* db, StoredCorpus& corpus, const ExportChoices& choices,
                 writers::Losses& losses)
      : db_(db),
        corpus_(corpus),
        choices_(choices),
        losses_(losses),
        image_(
            db,
            concat(
                "SELECT name, split, width, height, attributes, origin_id, EXISTS (SELECT 1 FROM ",
                corpus.pictures().table(),
                " WHERE image_id = ?1) FROM main.scene_image WHERE id = ?1")),
        objects_(db, kObjects) {
    if (choices.pictures && schema_version(db) > 1) split_as_read_.emplace(db, kSplitAsRead);
    if (choices.suggestions != Suggestions::kNone && has_review_tables(db))
      findings_.emplace(db, kOpenFindings);
  }

  formats::Dataset build(Job& job) {
    dataset_.labels = stored_labels(db_);
    if (choices_.model) read_posteriors(*choices_.model);
    if (choices_.with_image_ids) {
      for (Statement ids(db_, kImageIds); ids.step();) with_id_[ids.integer(0)] = utf8_text(ids, 1);
    }
    job.begin("reading the corpus", corpus_.image_ids().size());
    for (const int64_t id : corpus_.image_ids()) {
      add_image(id);
      job.advance();
    }
    read_descriptions();
    return std::move(dataset_);
  }

 private:
  void read_posteriors(const std::string& model) {
    Statement row(db_,
                  "SELECT region_id, label, probability, "
                  "EXISTS (SELECT 1 FROM main.scene_label WHERE name = label) "
                  "FROM scene_posterior(?, ?)");
    for (row.start({model, choices_.posterior_options}); row.step();) {
      if (row.integer(3) == 0) {
        ++losses_["Results with a label that scene_label lacks, left out"];
      } else {
        posteriors_[row.integer(0)].push_back({row.text(1), row.real(2)});
      }
    }
  }

  void add_image(int64_t id) {
    if (!image_.start({id}).step()) fail("the image with the id ", id, " does not exist");
    DatasetImage& image = dataset_.images.emplace_back();
    image.name = utf8_text(image_, 0);
    image.split = utf8_text(image_, 1);
    image.width = image_.real(2);
    image.height = image_.real(3);
    image.attributes = choices_.with_image_ids ? with_id_[id] : utf8_text(image_, 4);
    if (!image_.is_null(5)) origins_.insert(image_.integer(5));
    formats::within(
        [&] {
          if (image_.integer(6) != 0)
            writers::consult_picture(image, [&] { return corpus_.pixels_of(id); });
          auto chosen =
              writers::of_one_source(stored_objects(id), corpus_.selection().source, losses_);
          writers::add_objects(std::move(chosen), choices_.model ? &posteriors_ : nullptr, image);
        },
        "image '", image.name, "'");
    if (split_as_read_ && split_as_read_->start({id}).step())
      writers::leave_split(split_as_read_->text(0), image);
    if (findings_) add_suggestions(findings_->start({id}), image);
  }

  void add_suggestions(Statement& finding, DatasetImage& image) const {
    while (finding.step()) {
      if (!finding.is_null(0)) formats::add_flaw(image.flaw, utf8_text(finding, 0));
      const std::string action = finding.text(1);
      const bool mends = action == "relabel" || action == "move_box" || action == "add_tag";
      if (action != "add_box" && (!mends || choices_.suggestions != Suggestions::kAll)) continue;
      formats::DatasetObject& object = image.objects.emplace_back();
      object.source = "sqlite-scene (model-labelled)";
      object.label = utf8_text(finding, 2);
      object.score = finding.real(3);
      object.box = optional_box(finding, 4);
    }
  }

  std::vector<writers::StoredObject> stored_objects(int64_t image_id) {
    std::vector<writers::StoredObject> stored;
    for (objects_.start({image_id}); objects_.step();) {
      auto& [region_id, object] = stored.emplace_back();
      object.source = objects_.text(1);
      object.label = objects_.text(2);
      object.score = objects_.optional_real(3);
      object.attributes = utf8_text(objects_, 4);
      if (objects_.is_null(0)) continue;
      region_id = objects_.integer(0);
      object.box = {objects_.real(5), objects_.real(6), objects_.real(7), objects_.real(8)};
      object.crowd = objects_.integer(9) != 0;
      if (!choices_.outlines) continue;
      object.area = objects_.optional_real(10);
      object.polygon = utf8_text(objects_, 11);
      object.mask = utf8_text(objects_, 12);
    }
    return stored;
  }

  void read_descriptions() {
    std::vector<std::string> descriptions;
    Statement origin(db_, "SELECT attributes FROM main.scene_origin WHERE id = ?");
    for (const int64_t id : origins_) {
      if (origin.start({id}).step()) descriptions.push_back(origin.text(0));
    }
    dataset_.attributes = writers::merged_descriptions(descriptions, losses_);
  }

  sqlite3* db_;
  StoredCorpus& corpus_;
  const ExportChoices& choices_;
  writers::Losses& losses_;
  Statement image_;
  Statement objects_;
  std::optional<Statement> split_as_read_;
  std::optional<Statement> findings_;
  formats::Dataset dataset_;
  std::unordered_map<int64_t, std::string> with_id_;
  writers::Results posteriors_;
  std::set<int64_t> origins_;
};

}  // namespace

std::vector<formats::DatasetLabel> stored_labels(sqlite3* db) {
  std::vector<formats::DatasetLabel> labels;
  Statement row(db,
                "SELECT name, iif(typeof(number) = 'integer', number, NULL) AS n, attributes "
                "FROM main.scene_label ORDER BY n NULLS LAST, id");
  while (row.step())
    labels.push_back({utf8_text(row, 0), row.optional_integer(1), utf8_text(row, 2)});
  return labels;
}

formats::Dataset dataset_to_export(sqlite3* db, StoredCorpus& corpus, const ExportChoices& choices,
                                   writers::Losses& losses, Job& job) {
  return DatasetBuilder(db, corpus, choices, losses).build(job);
}

}  // namespace scene::sql
