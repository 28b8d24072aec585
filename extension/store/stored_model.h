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
    kWithTopics = kVsim | kCounts,
    kWithPresence = kVsim | kTagger,
    kWithWords = kCodebook | kTagger,
    kAny = kWithTopics | kWithWords,
  };

  // One of these is set; or for a tagger, its codebook too.
  std::shared_ptr<const vsim::Model> model = {};
  std::shared_ptr<const counts::Model> of_counts = {};
  std::shared_ptr<const tagging::Tagger> tagger = {};
  std::shared_ptr<const words::Codebook> codebook = {};
  // Differs between models with different bytes.
  uint64_t key = 0;
};

// The model of this name, decoded or from the cache. Fails unless it is of one of the kinds.
StoredModel load_model(Connection& connection, const std::string& name, unsigned kinds);

// The same for the model that the first argument names.
StoredModel load_model(Connection& connection, const Arguments& arguments, unsigned kinds);

}  // namespace scene::sql
