#pragma once

#include <span>

#include "core/models/regions/scene_state.h"

// What a scene says about its regions besides their boxes and looks: claims and tags.
namespace scene::vsim {

struct RegionModel;

// Turns a detector's scores into log odds. Scores from 0 to 1 are probabilities; those on any other
// scale are standardised.
struct ScoreScale {
  double centre = 0;
  // Zero for probabilities.
  double spread = 0;

  // What a label counts as when nothing is claimed about it, or next to nothing.
  static constexpr float kSilence = -7.6F;

  static ScoreScale of(std::span<const double> scores);
  // Fails on a score that is no probability, if those of training were.
  float to_log_odds(double score) const;

  static void fields(auto& self, auto&& field) {
    field("centre", self.centre);
    field("spread", self.spread);
  }
};

// Which kinds of evidence training saw beside labelled regions. Others have no learnt weight.
struct LearntEvidence {
  bool box_claims = false;
  bool image_claims = false;
  bool tags = false;
  // Of the claims about boxes, and about whole images.
  ScoreScale box_scale;
  ScoreScale image_scale;

  static void fields(auto& self, auto&& field) {
    field("box_claims", self.box_claims);
    field("image_claims", self.image_claims);
    field("tags", self.tags);
    field("box_scale", self.box_scale);
    field("image_scale", self.image_scale);
  }
};

// For each of these labels, the log odds of the best claim about the whole image.
Row image_claim_odds(const Scene& scene, const ScoreScale& scale, const Labels& labels);

// Sets the state's labels, claims and tags. Without `use_labels`, no given label or tag is read.
void read_evidence(const RegionModel& model, const Scene& scene, bool use_labels, SceneState& state,
                   Job& job);

// Differs wherever something differs that inference reads.
uint64_t hash_of_inputs(const Scene& scene, const SceneContent& content, bool use_labels);

}  // namespace scene::vsim
