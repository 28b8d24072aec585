#pragma once

#include <memory>

#include "core/models/counts/model.h"
#include "core/models/vsim/model.h"
#include "extension/binding/connection.h"
#include "extension/binding/value.h"

namespace scene::tagging {
struct Tagger;
}  // namespace scene::tagging

namespace scene::words {
struct Codebook;
}  // namespace scene::words

namespace scene::sql {

struct StoredModel {
  // Bits, for saying which a function can use.
  enum Kinds : uint8_t {
    kVsim = 1,
    kCounts = 2,
    kTagger = 4,
    kCodebook = 8,
    kBackbone = 16,
    kWithTopics = kVsim | kCounts,
    kWithPresence = kVsim | kTagger,
    kWithWords = kCodebook | kTagger,
    kWithLooks = kWithPresence | kBackbone,
    kAny = kWithTopics | kWithWords | kBackbone,
  };

  // One of these is set; or for a tagger, its codebook too if it has one.
  std::shared_ptr<const vsim::Model> model = {};
  std::shared_ptr<const counts::Model> of_counts = {};
  std::shared_ptr<const tagging::Tagger> tagger = {};
  std::shared_ptr<const words::Codebook> codebook = {};
  std::shared_ptr<const backbone::Transformer> backbone = {};
  // Differs between models with different bytes.
  uint64_t key = 0;

  // The backbone that a trained model carries, if any.
  std::optional<backbone::Embedder> embedder() const;
};

// The model of this name, decoded or from the cache. Fails unless it is of one of the kinds.
StoredModel load_model(Connection& connection, const std::string& name, unsigned kinds);

// The names of the stored backbones.
std::vector<std::string> backbone_names(sqlite3* db);

// As load_model(), for the model that the first argument names.
StoredModel load_model(Connection& connection, const Arguments& arguments, unsigned kinds);

}  // namespace scene::sql
