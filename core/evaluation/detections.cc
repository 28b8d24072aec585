#include <set>

#include "core/base/error.h"
#include "core/evaluation/coco_metrics.h"
#include "core/evaluation/parts.h"

namespace scene::evaluation {
namespace {

class DetectionEvaluation : public Evaluation {
 public:
  explicit DetectionEvaluation(const Subject& subject) : subject_(subject) {
    std::set<std::string> sources;
    for (const ImageScenes& image : subject_.images) {
      for (const Scene& scene : image) {
        if (scene.is_detections() && !subject.use_labels) sources.insert(scene.source);
      }
    }
    if (sources.size() > 1) {
      fail("the images have detections from ", comma_separated(sources),
           R"(; choose one with {"source":...}, or {"source":""} for the data set's own regions)");
    }
    if (sources.empty()) return;
    for (const ImageScenes& image : subject.truths) as_given_.push_back({true_regions(image), {}});
    rescored_ = as_given_;
  }

  void score(size_t image, const ImageContent& content) override {
    for (size_t index = 0; index < content.size() && !as_given_.empty(); ++index) {
      const Scene& scene = subject_.images[image][index];
      if (!scene.is_detections()) continue;
      as_given_[image].claims = scene.box_claims;
      rescored_[image].claims = subject_.of_regions->rescore(scene, content[index]);
    }
  }

  void finish(Metrics& metrics) override {
    report("detection_", as_given_, metrics);
    report("rescored_", rescored_, metrics);
  }

 private:
  void report(const std::string& prefix, const std::vector<DetectedImage>& images,
              Metrics& metrics) {
    const DetectionScores scores = score_detections(images, subject_.job);
    for (const auto& [name, value] : scores.summary) metrics.push_back({prefix + name, "", value});
    for (const auto& [label, value] : scores.ap_by_label)
      metrics.push_back({prefix + "ap", label, value});
  }

  const Subject& subject_;
  std::vector<DetectedImage> as_given_;
  std::vector<DetectedImage> rescored_;
};

}  // namespace

std::unique_ptr<Evaluation> evaluate_detections(const Subject& subject) {
  return std::make_unique<DetectionEvaluation>(subject);
}

}  // namespace scene::evaluation
