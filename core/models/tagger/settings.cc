#include "core/models/tagger/settings.h"

#include "core/archive/archive.h"
#include "core/features/backbone/backbone.h"

namespace scene::tagging {

Settings Settings::from(Options& options, const words::CodebookSettings* given, bool has_backbone) {
  Settings settings;
  const bool paper = options.choice("preset", "default", {"default", "paper"}) == "paper";
  settings.paper = paper;
  const words::CodebookSettings usual =
      paper ? words::CodebookSettings{.detector = words::kHarrisAffine, .words = 100, .tree = true}
            : words::CodebookSettings{.detector = words::kDense, .words = 400};
  settings.codebook = words::CodebookSettings::from(options, given != nullptr ? *given : usual);
  if (given != nullptr && settings.codebook != *given)
    fail("the options differ from those of the named codebook, ", given->to_json().dump());
  settings.graph = words::GraphSettings::from(options, {paper ? words::kDelaunay : words::kNone},
                                              settings.codebook.detector);
  settings.pairs = options.choice("pairs", kDictionary, kPairsNames);
  settings.classifier = options.choice("classifier", paper ? kSvm : kNetwork, kClassifierNames);
  const bool by_authors = settings.classifier == kAuthorTopic;
  settings.appearance = options.flag("appearance", !paper && !by_authors);
  settings.topics = options.count("topics", settings.topics, 1, 1000);
  settings.folds = options.count("folds", settings.folds, 2, 20);
  settings.seed = options.seed();
  const bool asks_for_words = given != nullptr || settings.codebook != usual ||
                              settings.graph.graph != words::kNone || options.has("topics") ||
                              options.has("appearance");
  settings.classic =
      backbone::keeps_classic(options, has_backbone, !has_backbone || asks_for_words);
  if (by_authors && (settings.appearance || settings.pairs == kEdges))
    fail("the classifier author_topic reads only the dictionary; leave out appearance and pairs");
  if (settings.pairs == kEdges && settings.graph.graph == words::kNone)
    fail("a model of edges needs a graph; allowed: ",
         comma_separated(std::span(words::kGraphNames).subspan(1)));
  return settings;
}

Json Settings::to_json() const {
  if (!classic) {
    return {{"preset", "default"},
            {"classic", false},
            {"classifier", kClassifierNames[classifier]},
            {"folds", folds},
            {"seed", seed}};
  }
  Json json{{"preset", paper ? "paper" : "default"},
            {"pairs", kPairsNames[pairs]},
            {"classifier", kClassifierNames[classifier]},
            {"appearance", appearance},
            {"topics", topics},
            {"folds", folds},
            {"seed", seed}};
  json.update(codebook.to_json());
  json.update(graph.to_json());
  return json;
}

void Settings::restore() const {
  require_intact(pairs < kPairsNames.size() && classifier < kClassifierNames.size() &&
                     (graph.graph != words::kGrid || codebook.detector == words::kDense),
                 "its options");
}

}  // namespace scene::tagging
