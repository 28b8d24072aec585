#include "core/models/regions/evidence.h"

#include "core/base/hash.h"
#include "core/learning/logistic.h"
#include "core/models/regions/model.h"

namespace scene::vsim {
namespace {

// A claim that holds with probability q, and otherwise leaves the prior, raises its label's ratio
// to the prior by odds(q) / prior.
Matrix box_claim_term(const RegionModel& model, const Scene& scene, Job& job) {
  Matrix odds = Matrix::Zero(std::ssize(scene.regions), model.labels.size());
  const auto add = [&](Index region, const Claim& claim, double relevance) {
    const int label = model.labels.number_of(claim.label);
    if (label < 0) return;
    const double holds = relevance * sigmoid(model.evidence.box_scale.to_log_odds(claim.score));
    odds(region, label) = std::max(odds(region, label), static_cast<float>(holds / (1 - holds)));
  };
  for (Index region = 0; region < odds.rows(); ++region) {
    for (const Claim& claim : scene.regions[region].claims) add(region, claim, 1);
    if (!model.evidence.box_claims) continue;
    for (const auto& [box, claim] : scene.box_claims) {
      const double relevance =
          (intersection_over_union(box, scene.regions[region].box) - 0.3) / 0.4;
      if (relevance > 0) add(region, claim, std::min(relevance, 1.0));
    }
    job.checkpoint();
  }
  return (odds.array().rowwise() / model.prior.array()).log1p();
}

Row indicator(const std::vector<std::string>& names, const Labels& labels) {
  Row row = Row::Zero(labels.size());
  for (const std::string& name : names) {
    if (const int label = labels.number_of(name); label >= 0) row(label) = 1;
  }
  return row;
}

}  // namespace

ScoreScale ScoreScale::of(std::span<const double> scores) {
  const Eigen::Map<const Eigen::ArrayXd> all(scores.data(), std::ssize(scores));
  if ((all >= 0 && all <= 1).all()) return {};
  const Eigen::ArrayXd bounded = all.min(1e30).max(-1e30);
  return {bounded.mean(),
          std::max(1e-30, std::sqrt((bounded - bounded.mean()).square().mean()) / 2)};
}

float ScoreScale::to_log_odds(double score) const {
  if (spread > 0)
    return static_cast<float>(std::clamp<double>((score - centre) / spread, kSilence, 20));
  if (score < 0 || score > 1) {
    fail("a score of ", score,
         " is not from 0 to 1, and the model knows no other scale; train on images with such "
         "scores, or rescale them");
  }
  return static_cast<float>(log_odds(score, sigmoid(kSilence)));
}

Row image_claim_odds(const Scene& scene, const ScoreScale& scale, const Labels& labels) {
  Row odds = Row::Constant(labels.size(), ScoreScale::kSilence);
  for (const Claim& claim : scene.claims) {
    const int label = labels.number_of(claim.label);
    if (label >= 0) odds(label) = std::max(odds(label), scale.to_log_odds(claim.score));
  }
  return odds;
}

void read_evidence(const RegionModel& model, const Scene& scene, bool use_labels, SceneState& state,
                   Job& job) {
  state.labels = use_labels ? model.labels_of(scene) : std::vector(scene.regions.size(), -1);
  if (!scene.box_claims.empty()) state.box_claims = box_claim_term(model, scene, job);
  if (model.evidence.image_claims) {
    state.image_claims = image_claim_odds(scene, model.evidence.image_scale, model.labels).array() -
                         ScoreScale::kSilence;
  }
  if (model.evidence.tags) {
    const std::vector<std::string> visible = use_labels ? scene.tags : std::vector<std::string>();
    state.tagged = indicator(visible, model.labels);
    state.tags = indicator(visible, model.image_labels);
  }
}

uint64_t hash_of_inputs(const Scene& scene, const SceneContent& content, bool use_labels) {
  Hash hash;
  const auto add_box = [&](const Box& box) { hash.add(hash_of(box.x, box.y, box.w, box.h)); };
  const auto add_claims = [&](std::span<const Claim> claims) {
    hash.add(claims.size());
    for (const Claim& claim : claims) hash.add(claim.label).add(claim.score);
  };
  hash.add(hash_of(scene.image, scene.width, scene.height, content.pixels, scene.regions.size()));
  add_claims(scene.claims);
  for (size_t index = 0; index < scene.regions.size(); ++index) {
    const Region& region = scene.regions[index];
    const auto& [polygon, mask, vectors] = content.regions[index];
    add_box(region.box);
    add_claims(region.claims);
    if (region.crowd) hash.add(region.crowd);
    hash.add(hash_of(use_labels ? region.label : "", polygon, mask));
    for (const auto& [space, vector] : vectors) {
      hash.add(space).add(
          {reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(float)});
    }
  }
  for (const BoxClaim& claim : scene.box_claims) {
    add_box(claim.box);
    add_claims({&claim.claim, 1});
  }
  for (const std::string& tag : scene.tags) {
    if (use_labels) hash.add(tag);
  }
  return hash.value();
}

}  // namespace scene::vsim
