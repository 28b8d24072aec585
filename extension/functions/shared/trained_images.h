#pragma once

#include <unordered_map>

#include "core/corpus/identities.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {

// Finds a model's training images in the database, whichever images the call chose.
class TrainedImages {
 public:
  struct Found {
    // Ascending. There are several only if it was renamed and has copies.
    std::vector<int64_t> ids;
    // That of the first, or the name from training if there is none.
    std::string name;

    Value id() const { return ids.empty() ? Value() : Value(ids.front()); }
  };

  TrainedImages(const TableCall& call, SceneWork& work);

  // By the name that it had in training.
  const Found& find(const std::string& name);

 private:
  std::vector<int64_t> ids_of(const std::string& name);

  SceneWork& work_;
  // It lists no image, which would take time, and can read any.
  StoredCorpus any_source_;
  std::optional<StoredCorpus> whole_;
  // Finding a renamed image takes a pass over the database, which a join must make only once.
  ContentIndex& index_;
  Statement id_of_name_;
  Statement name_of_id_;
  std::unordered_map<std::string, Found> found_;
};

}  // namespace scene::sql
