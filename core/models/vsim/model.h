#pragma once

#include <string>
#include <tuple>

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

  // Why it cannot tell wrong or missing labels, or nothing if it can.
  std::string why_too_small() const;

  static auto fields(auto& self) {
    auto& part = self.regions;
    return std::tie(part.settings, part.labels, part.left_out, part.extractor, part.folds,
                    part.evidence, part.scene_topics, self.gallery, part.references,
                    part.neighbor_models, part.appearance.network, part.appearance.pool,
                    part.surroundings.network, part.alike_network, part.surroundings.pool,
                    part.rounds, part.known, part.scores, self.detector.objectness,
                    self.detector.rescoring, self.presence, self.completion, self.norms);
  }
  void restore();
};

// The options, sizes, convergence, learnt weights and out-of-fold scores, as JSON.
std::string describe(const Model& model);

}  // namespace scene::vsim
