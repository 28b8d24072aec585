#include <array>

#include "core/models/vsim/judgement.h"
#include "extension/functions/shared/evaluation.h"

namespace scene::sql {
namespace {

struct View {
  const char* prefix;
  Matrix vsim::Posterior::* probabilities;
};
constexpr std::array<View, 3> kViews{{{"", &vsim::Posterior::joint},
                                      {"appearance_", &vsim::Posterior::appearance},
                                      {"context_", &vsim::Posterior::context}}};

class RegionEvaluation : public Evaluation {
 public:
  RegionEvaluation(SceneWork& work, std::span<const ImageScenes> images)
      : work_(work), images_(images), labels_(work.model().labels.names) {
    for (const ImageScenes& image : images) {
      first_rows_.push_back(std::ssize(truth_));
      for (const Scene& scene : image) {
        for (const Region& region : scene.regions) {
          if (region.is_judged() && work.model().has_regions())
            truth_.push_back(number_of(region.label));
        }
      }
    }
    for (Matrix& view : probabilities_) view.resize(std::ssize(truth_), work.model().labels.size());
  }

  void score(size_t image, const ImageContent& content) override {
    Index row = first_rows_[image];
    for (size_t index = 0; index < content.size() && !truth_.empty(); ++index) {
      const Scene& scene = images_[image][index];
      if (!vsim::is_judged(scene)) continue;
      const auto posterior = work_.posterior(scene, content[index]);
      for (Index region = 0; region < posterior->joint.rows(); ++region) {
        if (!scene.regions[region].is_judged()) continue;
        for (size_t view = 0; view < kViews.size(); ++view) {
          probabilities_[view].row(row) = ((*posterior).*kViews[view].probabilities).row(region);
        }
        ++row;
      }
    }
  }

  void finish(Metrics& metrics) override {
    if (truth_.empty()) return;
    const auto unknown = std::ranges::count_if(
        truth_, [&](int label) { return label >= work_.model().labels.size(); });
    metrics.overall.push_back({"regions", Null(), int64_t{std::ssize(truth_)}});
    metrics.overall.push_back({"unknown_label_regions", Null(), int64_t{unknown}});
    std::vector<int64_t> counts(labels_.size());
    for (const int label : truth_) ++counts[label];
    for (size_t view = 0; view < kViews.size(); ++view) {
      const std::string prefix = kViews[view].prefix;
      const auto [summary, precisions] =
          score_classification(probabilities_[view], truth_, work_.job());
      for (const auto& [metric, value] : summary.named())
        metrics.overall.push_back({prefix + metric, Null(), value});
      for (size_t label = 0; label < precisions.size(); ++label) {
        if (counts[label] == 0) continue;
        if (view == 0) metrics.by_label.push_back({"label_regions", labels_[label], counts[label]});
        metrics.by_label.push_back({prefix + "ap", labels_[label], or_null(precisions[label])});
      }
    }
  }

 private:
  int number_of(const std::string& label) {
    if (const int known = work_.model().labels.number_of(label); known >= 0) return known;
    const auto [entry, is_new] = unknown_.emplace(label, labels_.size());
    if (is_new) labels_.push_back(label);
    return entry->second;
  }

  SceneWork& work_;
  std::span<const ImageScenes> images_;
  // The model's labels, then those that it does not know.
  std::vector<std::string> labels_;
  std::map<std::string, int> unknown_;
  // For each labelled region.
  std::vector<int> truth_;
  std::array<Matrix, kViews.size()> probabilities_;
  std::vector<Index> first_rows_;
};

}  // namespace

std::unique_ptr<Evaluation> evaluate_regions(SceneWork& work, EvaluatedImages corpus) {
  return std::make_unique<RegionEvaluation>(work, corpus.images);
}

}  // namespace scene::sql
