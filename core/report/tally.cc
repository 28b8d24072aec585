#include "core/report/tally.h"

#include "core/audit/checks.h"
#include "core/models/vsim/mixture.h"
#include "core/report/scenes.h"

namespace scene::report {

Tally::Tally(const vsim::Model& model)
    : model_(model),
      judged_(model.regions.labels.size()),
      examples_(model.regions.scene_topics.back().topics()) {}

void Tally::add(const ImageScenes& image, const Judgement& judgement) {
  ++images_;
  for (const std::string& label : given_labels(image)) ++counts_[label][image.front().split];
  for (const auto& [region, opinion] : audit::opinions_by_region(image, judgement)) {
    ++regions_;
    add_opinion(opinion);
  }
  consider_as_example(image.front());
}

void Tally::add_opinion(const LabelOpinion& opinion) {
  if (opinion.given < 0) return;
  const bool agreed = opinion.suggestion < 0 || opinion.probability >= opinion.suggested;
  const double top = std::clamp(agreed ? opinion.probability : opinion.suggested, 0.0F, 0.9999F);
  Bin& bin = bins_[static_cast<size_t>(top * static_cast<double>(bins_.size()))];
  ++bin.regions;
  bin.agreed += agreed ? 1 : 0;
  bin.probability += top;
  ++judged_[opinion.given];
  if (!agreed) ++confused_[{opinion.given, opinion.suggestion}];
}

void Tally::consider_as_example(const Scene& scene) {
  constexpr size_t kConsidered = 5000;
  constexpr size_t kKept = 4;
  if (!scene.has_pixels || considered_ == kConsidered) return;
  std::vector<int> labels = known_labels(model_, scene);
  if (labels.empty()) return;
  ++considered_;
  const auto distinct = static_cast<float>(count_terms(labels).size());
  const Row mixture = vsim::mixture_of_labels(model_, std::move(labels)).colwise().sum();
  constexpr float kLeastWeight = 0.1F;
  for (Index topic = 0; topic < mixture.size(); ++topic) {
    if (mixture(topic) < kLeastWeight) continue;
    // Several labels that agree show a scene better than one alone.
    const std::pair entry(-mixture(topic) * distinct / (distinct + 1), scene.image_id);
    auto& best = examples_[topic];
    best.insert(std::ranges::upper_bound(best, entry), entry);
    if (best.size() > kKept) best.pop_back();
  }
}

Json Tally::totals() const {
  return {{"images", images_}, {"regions", regions_}, {"labels", counts_.size()}};
}

Json Tally::label_counts() const {
  Json rows = Json::array();
  for (const auto& [label, by_split] : counts_) {
    Json splits = Json::array();
    for (const auto& [split, count] : by_split) splits.push_back(Json::array({split, count}));
    rows.push_back({{"label", label}, {"splits", splits}});
  }
  return rows;
}

Json Tally::confusions() const {
  constexpr size_t kListed = 25;
  std::vector<std::pair<std::pair<int, int>, int64_t>> pairs(confused_.begin(), confused_.end());
  std::ranges::stable_sort(pairs, std::greater(), [](const auto& entry) { return entry.second; });
  Json rows = Json::array();
  for (const auto& [pair, count] : std::span(pairs).first(std::min(kListed, pairs.size()))) {
    rows.push_back({{"given", model_.regions.labels[pair.first]},
                    {"preferred", model_.regions.labels[pair.second]},
                    {"regions", count},
                    {"of", judged_[pair.first]}});
  }
  return rows;
}

Json Tally::calibration() const {
  Json rows = Json::array();
  for (const Bin& bin : bins_) {
    if (bin.regions == 0) continue;
    const auto regions = static_cast<double>(bin.regions);
    rows.push_back({{"regions", bin.regions},
                    {"probability", bin.probability / regions},
                    {"agreed", static_cast<double>(bin.agreed) / regions}});
  }
  return rows;
}

std::vector<int64_t> Tally::examples_of(Index topic) const {
  std::vector<int64_t> ids;
  for (const auto& [fit, id] : examples_[topic]) ids.push_back(id);
  return ids;
}

}  // namespace scene::report
