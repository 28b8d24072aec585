#pragma once

#include "core/features/words/histogram.h"

namespace scene::tagging {

enum Classifier : uint8_t { kNaiveBayes, kSvm, kLogistic, kAuthorTopic, kNetwork };
constexpr std::array<const char*, 5> kClassifierNames{"naive_bayes", "svm", "logistic",
                                                      "author_topic", "network"};

// What a topic emits: a pair as one term, or each of its two words.
enum Pairs : uint8_t { kDictionary, kEdges };
constexpr std::array<const char*, 2> kPairsNames{"dictionary", "edges"};

struct Settings {
  bool paper = false;
  words::CodebookSettings codebook;
  words::GraphSettings graph;
  Pairs pairs = kDictionary;
  Classifier classifier = kNetwork;
  bool appearance = true;
  int32_t topics = 50;
  int32_t folds = 4;
  uint64_t seed = 0;
  // Whether it reads words and appearance. A backbone makes them needless.
  bool classic = true;

  // `given` are those of a codebook that is trained already, if there is one.
  static Settings from(Options& options, const words::CodebookSettings* given, bool has_backbone);
  Json to_json() const;

  static void fields(auto& self, auto&& field) {
    field("paper", self.paper);
    field("codebook", self.codebook);
    field("graph", self.graph);
    field("pairs", self.pairs);
    field("classifier", self.classifier);
    field("appearance", self.appearance);
    field("topics", self.topics);
    field("folds", self.folds);
    field("seed", self.seed);
    field("classic", self.classic);
  }
  void restore() const;
};

}  // namespace scene::tagging
