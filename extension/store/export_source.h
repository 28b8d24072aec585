#pragma once

#include "core/formats/write/writer.h"
#include "extension/store/stored_corpus.h"

namespace scene::sql {

enum class Suggestions : uint8_t { kNone, kNewBoxes, kAll };

struct ExportChoices {
  bool outlines = true;
  // Pictures are written too, so they can go into the folder of a new split.
  bool pictures = false;
  // Those of the open findings, as scored objects.
  Suggestions suggestions = Suggestions::kNone;
  // Gives each image the id that COCO files call it by.
  bool with_image_ids = false;
  // If set, each region has this model's likeliest labels in place of its own.
  std::optional<std::string> model = {};
  std::string posterior_options = {};
};

// In the order of their classes.
std::vector<formats::DatasetLabel> stored_labels(sqlite3* db);

// The chosen images in the corpus's order, as a writer takes them. Without a `source`, each has its
// given labels from one source, and no detection.
formats::Dataset dataset_to_export(sqlite3* db, StoredCorpus& corpus, const ExportChoices& choices,
                                   writers::Losses& losses, Job& job);

}  // namespace scene::sql
