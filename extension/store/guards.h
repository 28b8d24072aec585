#pragma once

#include "core/audit/finding.h"
#include "extension/binding/statement.h"

namespace scene::sql {

// Writes SQL conditions that hold only where a finding's subject is as it is now. Ids alone would
// not do: another database has the same ones, and schema 1 gives a deleted row's id to a new one.
// The conditions need no extension.
class Guards {
 public:
  explicit Guards(sqlite3* db);

  // Its image, picture, box and label, and those of what it repeats or is at odds with.
  std::string subject_of(const audit::Finding& finding);
  // The rowid of the newest annotation.
  int64_t newest_annotation() const { return newest_annotation_; }
  // The arrival of the newest picture. Schema 1 keeps none, nor any digest.
  const std::optional<int64_t>& newest_picture() const { return newest_picture_; }

 private:
  using Conditions = std::vector<std::string>;

  void add_image(int64_t id, bool with_split, Conditions& conditions);
  // False if it has none.
  bool add_picture(int64_t image_id, Conditions& conditions);
  // The first few of the image's boxes and tags that meet the filter.
  void add_objects(int64_t image_id, const std::string& filter, int count, Conditions& conditions);
  Conditions image_of(const audit::Finding& finding);
  Conditions use_of(const std::string& label);

  sqlite3* db_;
  Statement snapshot_;
  int64_t newest_annotation_;
  std::optional<int64_t> newest_picture_;
};

}  // namespace scene::sql
