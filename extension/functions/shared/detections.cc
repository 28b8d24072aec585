#include <set>

#include "core/models/detection/rescoring.h"
#include "extension/functions/shared/evaluation.h"

namespace scene::sql {
namespace {

class DetectionEvaluation : public Evaluation {
 public:
  DetectionEvaluation(SceneWork& work, EvaluatedImages corpus)
      : work_(work), images_(corpus.images) {
    std::set<std::string> sources;
    for (const ImageScenes& image : images_) {
      for (const Scene& scene : image) {
        if (scene.is_detections() && !work.use_labels()) sources.insert(scene.source);
      }
    }
    if (sources.size() > 1) {
      fail("the images have detections from ", comma_separated(sources),
           R"(; choose one with {"source":...}, or {"source":""} for the data set's own regions)");
    }
    if (sources.empty()) return;
    for (const ImageScenes& image : corpus.truths) as_given_.push_back({true_regions(image), {}});
    rescored_ = as_given_;
  }

  void score(size_t image, const ImageContent& content) override {
    for (size_t index = 0; index < content.size() && !as_given_.empty(); ++index) {
      const Scene& scene = images_[image][index];
      if (!scene.is_detections()) continue;
      as_given_[image].claims = scene.box_claims;
      rescored_[image].claims =
          vsim::rescore(work_.model(), scene, *work_.posterior(scene, content[index]));
    }
  }

  void finish(Metrics& metrics) override {
    report("detection_", as_given_, metrics);
    report("rescored_", rescored_, metrics);
  }

 private:
  void report(const std::string& prefix, const std::vector<DetectedImage>& images,
              Metrics& metrics) {
    const DetectionScores scores = score_detections(images, work_.job());
    for (const auto& [name, value] : scores.summary)
      metrics.overall.push_back({prefix + name, Null(), value});
    for (const auto& [label, value] : scores.ap_by_label)
      metrics.by_label.push_back({prefix + "ap", label, value});
  }

  SceneWork& work_;
  std::span<const ImageScenes> images_;
  std::vector<DetectedImage> as_given_;
  std::vector<DetectedImage> rescored_;
};

}  // namespace

std::unique_ptr<Evaluation> evaluate_detections(SceneWork& work, EvaluatedImages corpus) {
  return std::make_unique<DetectionEvaluation>(work, corpus);
}

}  // namespace scene::sql
