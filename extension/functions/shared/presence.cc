#include "core/evaluation/presence_metrics.h"

#include "extension/functions/shared/evaluation.h"

namespace scene::sql {
namespace {

class PresenceEvaluation : public Evaluation {
 public:
  PresenceEvaluation(SceneWork& work, EvaluatedImages corpus)
      : work_(work), images_(corpus.images), labels_(work.presence_labels()) {
    for (const ImageScenes& image : corpus.truths) {
      const std::vector<std::string> given = given_labels(image);
      // An image without labels may only be one that nobody has labelled.
      row_of_.push_back(given.empty() || work.use_labels() ? -1 : std::ssize(present_));
      if (row_of_.back() >= 0) present_.emplace_back(given.begin(), given.end());
    }
    ours_.resize(std::ssize(present_), labels_.size());
    claimed_.setConstant(ours_.rows(), ours_.cols(), kUnclaimed);
  }

  void score(size_t index, const ImageContent& content) override {
    const Index row = row_of_[index];
    if (row < 0) return;
    const ImageScenes& image = images_[index];
    ours_.row(row) = work_.presence(image, content).cast<double>();
    const auto add = [&](const Claim& claim) {
      const int label = labels_.number_of(claim.label);
      if (label >= 0) claimed_(row, label) = std::max(claimed_(row, label), claim.score);
    };
    std::ranges::for_each(image.front().claims, add);
    for (const Scene& scene : image) std::ranges::for_each(scene.box_claims, add, &BoxClaim::claim);
  }

  void finish(Metrics& metrics) override {
    if (present_.empty()) return;
    metrics.overall.push_back({"presence_images", Null(), int64_t{std::ssize(present_)}});
    report("presence_", ours_, metrics);
    if (claimed_.maxCoeff() > kUnclaimed) report("detector_presence_", claimed_, metrics);
  }

 private:
  static constexpr double kUnclaimed = -std::numeric_limits<double>::infinity();

  void report(const std::string& prefix, const MatrixOf<double>& scores, Metrics& metrics) const {
    const PresenceScores result = score_presence(scores, labels_, present_);
    metrics.overall.push_back({prefix + "map", Null(), result.mean_average_precision});
    metrics.overall.push_back({prefix + "top_label", Null(), result.top_label});
    for (const auto& [label, precision] : result.average_precision)
      metrics.by_label.push_back({prefix + "ap", label, precision});
    if (result.roc_auc.empty()) return;
    metrics.overall.push_back({prefix + "mean_auc", Null(), result.mean_roc_auc});
    for (const auto& [label, area] : result.roc_auc)
      metrics.by_label.push_back({prefix + "auc", label, area});
  }

  SceneWork& work_;
  std::span<const ImageScenes> images_;
  const Labels& labels_;
  std::vector<Index> row_of_;
  std::vector<std::set<std::string>> present_;
  MatrixOf<double> ours_;
  MatrixOf<double> claimed_;
};

}  // namespace

std::unique_ptr<Evaluation> evaluate_presence(SceneWork& work, EvaluatedImages corpus) {
  return std::make_unique<PresenceEvaluation>(work, corpus);
}

}  // namespace scene::sql
