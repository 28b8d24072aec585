#include "core/features/words/histogram.h"

#include "core/archive/archive.h"
#include "core/base/limits.h"
#include "core/features/words/graphs.h"

namespace scene::words {
namespace {

constexpr int kMostNeighbors = 100;

std::vector<Edge> edges_of(const Words& words, const GraphSettings& settings) {
  switch (settings.graph) {
    case kKnn:
      return nearest_graph(words.places, settings.neighbors);
    case kRadius: {
      const double pixels = settings.radius > 0 ? settings.radius : words.frame_side * 10 / 256;
      return radius_graph(words.places, pixels * Words::kParts);
    }
    case kDelaunay:
      return delaunay_graph(words.places);
    default:
      return grid_graph(static_cast<int32_t>(words.places.size()), words.columns);
  }
}

}  // namespace

GraphSettings GraphSettings::from(Options& options, GraphSettings defaults, Detector detector) {
  GraphSettings settings{.graph = options.choice("graph", defaults.graph, kGraphNames)};
  if (settings.graph == kGrid && detector != kDense) {
    fail("the graph grid needs dense keypoints; with ", kDetectorNames[detector],
         " keypoints these are allowed: ", comma_separated(std::span(kGraphNames).first(kGrid)));
  }
  settings.neighbors = options.count("neighbors", defaults.neighbors, 1, kMostNeighbors);
  settings.radius = options.real("radius", defaults.radius, 1 / Words::kParts, limits::kCoordinate);
  return settings;
}

Json GraphSettings::to_json() const {
  Json json{{"graph", kGraphNames[graph]}};
  if (graph == kKnn) json["neighbors"] = neighbors;
  if (graph == kRadius && radius > 0) json["radius"] = radius;
  return json;
}

void GraphSettings::restore() const {
  require_intact(graph < kGraphNames.size() && neighbors > 0 && neighbors <= kMostNeighbors,
                 "its graph");
}

Document histogram(const Words& words, const GraphSettings& settings) {
  if (settings.graph == kNone) return count_terms(words.words);
  std::vector<int32_t> terms;
  for (const auto [from, to] : edges_of(words, settings))
    terms.push_back(pair_term(words.words[from], words.words[to]));
  return count_terms(std::move(terms));
}

}  // namespace scene::words
