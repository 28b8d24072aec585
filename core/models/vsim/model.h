#pragma once

#include <string>

#include "core/models/critic/critic.h"
#include "core/models/detection/detector.h"
#include "core/models/norms/norms.h"
#include "core/models/presence/presence.h"
#include "core/models/regions/model.h"
#include "core/models/vsim/gallery.h"

namespace scene::vsim {

// What scene_train('vsim') gives. docs/models.md describes the parts.
struct Model {
  static constexpr const char* kKind = "vsim";

  RegionModel regions;
  Detector detector;
  Presence presence;
  FoldedNetwork completion;
  Norms norms;
  Gallery gallery;
  critic::Critic critic;

  // Why it cannot tell wrong or missing labels, or nothing if it can.
  std::string why_too_small() const;
  // Why it does not look for missing or loose boxes, or nothing if it does or knows no boxes.
  std::string why_boxes_go_unchecked() const;
  // From a value for each label of whole images, those of the labels of regions.
  Row of_region_labels(const Row& of_images) const;

  static void fields(auto& self, auto&& field) {
    field("regions", self.regions);
    field("detector", self.detector);
    field("presence", self.presence);
    field("completion", self.completion);
    field("norms", self.norms);
    field("gallery", self.gallery);
    field("critic", self.critic);
  }
  void restore();
};

// The options, sizes, convergence, learnt weights and out-of-fold scores, as JSON.
std::string describe(const Model& model);

}  // namespace scene::vsim
