#include "core/models/vsim/model.h"

#include "core/archive/archive.h"

namespace scene::vsim {

std::string Model::why_too_small() const {
  constexpr int kFewestImages = 30;
  constexpr int kFewestLabels = 100;
  const auto labels = static_cast<int64_t>(regions.labels.count_row().sum());
  if (presence.images >= kFewestImages && labels >= kFewestLabels) return {};
  return concat("the corpus is too small to judge its labels: the model was trained on ", labels,
                " labels in ", presence.images, " images, and it takes at least ", kFewestLabels,
                " in ", kFewestImages);
}

std::string Model::why_boxes_go_unchecked() const {
  if (critic.is_trained() || !regions.has_regions() || regions.evidence.box_claims) return {};
  return concat(
      "the audit did not look for missing, loose or empty boxes: that takes your "
      "detector's predictions, or ",
      regions.extractor.backbone.empty()      ? "pictures and a backbone"
      : regions.settings.detector_epochs == 0 ? "detector_epochs above 0"
                                              : "more pictures with boxes");
}

Row Model::of_region_labels(const Row& of_images) const {
  Row values(regions.labels.size());
  for (Index label = 0; label < values.size(); ++label)
    values(label) = of_images(presence.labels.number_of(regions.labels[label]));
  return values;
}

void Model::restore() {
  const size_t parts = regions.scene_topics.size();
  const auto is_image_label = [this](const auto& name) {
    return presence.labels.number_of(name) >= 0;
  };
  require_intact(std::ranges::is_sorted(presence.labels.names) &&
                     std::ranges::all_of(regions.labels.names, is_image_label),
                 "the labels");
  require_intact(std::cmp_equal(detector.rescoring.weights.rows(), parts) &&
                     (!regions.has_regions() || norms.boxes.size() == parts),
                 "the number of its parts");
  require_intact(
      gallery.mixtures.points.points.cols() == (regions.scene_topics.back().topics() + 3) / 4 * 4,
      "the training images");
  require_intact(!completion.empty() && completion.is_absent_or_has(presence.labels.size() + 1),
                 "the network of tags");
  require_intact(detector.objectness.is_absent_or_has(2), "a network of yes or no");
  norms.require_labels(regions.has_regions() ? regions.labels.size() : 0, presence.labels.size());
  detector.locator.require_shape(
      backbone::Transformer::kDepths * regions.extractor.backbone.network.width(),
      regions.labels.size());
  require_intact(
      detector.scoring.weights.rows() == 2 && !(detector.locator.empty() && critic.is_trained()),
      "its detector");
  critic.require_labels(regions.labels.size());
  regions.image_labels = presence.labels;
}

}  // namespace scene::vsim
