#include <array>

#include "core/evaluation/parts.h"
#include "core/learning/classification.h"

namespace scene::evaluation {
namespace {

struct View {
  const char* prefix;
  Matrix RegionProbabilities::* probabilities;
};
constexpr std::array<View, 3> kViews{{{"", &RegionProbabilities::joint},
                                      {"appearance_", &RegionProbabilities::appearance},
                                      {"context_", &RegionProbabilities::context}}};

class RegionEvaluation : public Evaluation {
 public:
  explicit RegionEvaluation(const Subject& subject)
      : subject_(subject), labels_(subject.of_regions->labels().names) {
    for (const ImageScenes& image : subject.images) {
      first_rows_.push_back(std::ssize(truth_));
      for (const Scene& scene : image) {
        for (const Region& region : scene.regions) {
          if (region.is_judged() && subject.of_regions->has_regions())
            truth_.push_back(number_of(region.label));
        }
      }
    }
    for (Matrix& view : probabilities_)
      view.resize(std::ssize(truth_), subject.of_regions->labels().size());
  }

  void score(size_t image, const ImageContent& content) override {
    Index row = first_rows_[image];
    for (size_t index = 0; index < content.size() && !truth_.empty(); ++index) {
      const Scene& scene = subject_.images[image][index];
      if (!scene.is_judged()) continue;
      const auto posterior =
          subject_.of_regions->probabilities(scene, content[index], subject_.use_labels);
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
        truth_, [&](int label) { return label >= subject_.of_regions->labels().size(); });
    metrics.push_back({"regions", "", std::ssize(truth_)});
    metrics.push_back({"unknown_label_regions", "", unknown});
    std::vector<int64_t> counts(labels_.size());
    for (const int label : truth_) ++counts[label];
    for (size_t view = 0; view < kViews.size(); ++view) {
      const std::string prefix = kViews[view].prefix;
      const auto [summary, precisions] =
          score_classification(probabilities_[view], truth_, subject_.job);
      for (const auto& [metric, value] : summary.named())
        metrics.push_back({prefix + metric, "", value});
      for (size_t label = 0; label < precisions.size(); ++label) {
        if (counts[label] == 0) continue;
        if (view == 0) metrics.push_back({"label_regions", labels_[label], counts[label]});
        metrics.push_back({prefix + "ap", labels_[label], precisions[label]});
      }
    }
  }

 private:
  int number_of(const std::string& label) {
    if (const int known = subject_.of_regions->labels().number_of(label); known >= 0) return known;
    const auto [entry, is_new] = unknown_.emplace(label, labels_.size());
    if (is_new) labels_.push_back(label);
    return entry->second;
  }

  const Subject& subject_;
  // The model's labels, then those that it does not know.
  std::vector<std::string> labels_;
  std::map<std::string, int> unknown_;
  // For each labelled region.
  std::vector<int> truth_;
  std::array<Matrix, kViews.size()> probabilities_;
  std::vector<Index> first_rows_;
};

}  // namespace

std::unique_ptr<Evaluation> evaluate_regions(const Subject& subject) {
  return std::make_unique<RegionEvaluation>(subject);
}

}  // namespace scene::evaluation
