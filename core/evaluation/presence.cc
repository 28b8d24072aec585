#include "core/evaluation/presence_metrics.h"

#include "core/evaluation/parts.h"

namespace scene::evaluation {
namespace {

class PresenceEvaluation : public Evaluation {
 public:
  explicit PresenceEvaluation(const Subject& subject)
      : subject_(subject), labels_(subject.of_images.image_labels()) {
    for (const ImageScenes& image : subject.truths) {
      const std::vector<std::string> given = given_labels(image);
      // An image without labels may only be one that nobody has labelled.
      row_of_.push_back(given.empty() || subject.use_labels ? -1 : std::ssize(present_));
      if (row_of_.back() >= 0) present_.emplace_back(given.begin(), given.end());
    }
    ours_.resize(std::ssize(present_), labels_.size());
    claimed_.setConstant(ours_.rows(), ours_.cols(), kUnclaimed);
  }

  void score(size_t index, const ImageContent& content) override {
    const Index row = row_of_[index];
    if (row < 0) return;
    const ImageScenes& image = subject_.images[index];
    ours_.row(row) = subject_.of_images.presence(image, content).cast<double>();
    const auto add = [&](const Claim& claim) {
      const int label = labels_.number_of(claim.label);
      if (label >= 0) claimed_(row, label) = std::max(claimed_(row, label), claim.score);
    };
    std::ranges::for_each(image.front().claims, add);
    for (const Scene& scene : image) std::ranges::for_each(scene.box_claims, add, &BoxClaim::claim);
  }

  void finish(Metrics& metrics) override {
    if (present_.empty()) return;
    metrics.push_back({"presence_images", "", std::ssize(present_)});
    report("presence_", ours_, metrics);
    if (claimed_.maxCoeff() > kUnclaimed) report("detector_presence_", claimed_, metrics);
  }

 private:
  static constexpr double kUnclaimed = -std::numeric_limits<double>::infinity();

  void report(const std::string& prefix, const MatrixOf<double>& scores, Metrics& metrics) const {
    const PresenceScores result = score_presence(scores, labels_, present_);
    metrics.push_back({prefix + "map", "", result.mean_average_precision});
    metrics.push_back({prefix + "top_label", "", result.top_label});
    for (const auto& [label, precision] : result.average_precision)
      metrics.push_back({prefix + "ap", label, precision});
    if (result.roc_auc.empty()) return;
    metrics.push_back({prefix + "mean_auc", "", result.mean_roc_auc});
    for (const auto& [label, area] : result.roc_auc)
      metrics.push_back({prefix + "auc", label, area});
  }

  const Subject& subject_;
  const Labels& labels_;
  std::vector<Index> row_of_;
  std::vector<std::set<std::string>> present_;
  MatrixOf<double> ours_;
  MatrixOf<double> claimed_;
};

}  // namespace

std::unique_ptr<Evaluation> evaluate_presence(const Subject& subject) {
  return std::make_unique<PresenceEvaluation>(subject);
}

}  // namespace scene::evaluation
