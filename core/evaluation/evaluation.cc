#include "core/evaluation/evaluation.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/evaluation/parts.h"

namespace scene::evaluation {

std::vector<Metric> evaluate(const Subject& subject, const ContentLoader& load) {
  const Labels& known = subject.of_images.image_labels();
  LabelUses uses;
  for (const ImageScenes& image : subject.truths) count_labels(image, uses);
  require_known_labels(known, uses, subject.label_uses);
  std::vector<std::unique_ptr<Evaluation>> parts;
  if (subject.of_regions != nullptr) parts.push_back(evaluate_regions(subject));
  parts.push_back(evaluate_presence(subject));
  if (subject.of_regions != nullptr) parts.push_back(evaluate_detections(subject));
  subject.job.begin("scoring", subject.images.size());
  for_each_image(subject.images, load, subject.job, [&](size_t image, const ImageContent& content) {
    for (const auto& part : parts) part->score(image, content);
  });
  Metrics metrics;
  for (const auto& part : parts) part->finish(metrics);
  if (metrics.empty()) fail("nothing to evaluate: no chosen region or image has a given label");
  for (const auto& [label, count] : unknown_labels(known, uses))
    metrics.push_back({"unknown_label", label, count});
  std::ranges::stable_partition(metrics, [](const Metric& metric) { return metric.label.empty(); });
  return metrics;
}

}  // namespace scene::evaluation
