#pragma once

#include "core/base/cache.h"
#include "core/models/regions/inference.h"
#include "core/models/vsim/model.h"

namespace scene::vsim {

// What may be kept from one call to the next, for any number of models.
struct Caches {
  // A join asks for an image once for each of its regions.
  Cache<Posterior> posteriors{size_t{64} << 20};
  // Features take most of the time of scoring, and are the same whatever the labels.
  Cache<SceneState> features{size_t{32} << 20};
  Cache<SceneNeighborhoods> neighborhoods{size_t{16} << 20};
};

enum Likeness : uint8_t { kByLooks, kByScene, kByEither };

// Applies a model. Any thread may call it.
class Scorer : public Predictor {
 public:
  // `key` differs between models that differ.
  Scorer(const Model& model, uint64_t key, Caches& caches, Job& job)
      : model_(model), key_(key), caches_(caches), job_(job) {}

  const Labels& image_labels() const override { return model_.presence.labels; }
  const Labels& labels() const override { return model_.regions.labels; }
  bool has_regions() const override { return model_.regions.has_regions(); }
  std::span<const Lookalike> lookalikes() const override { return model_.norms.lookalikes; }
  bool weighs_detections() const override { return model_.regions.evidence.box_claims; }
  bool has_critic() const override { return model_.critic.is_trained(); }
  bool critic_hears_detections() const override { return model_.critic.hears_witness; }
  std::string why_too_small() const override { return model_.why_too_small(); }

  Row presence(const ImageScenes& image, const ImageContent& content) override;
  std::shared_ptr<const RegionProbabilities> probabilities(const Scene& scene,
                                                           const SceneContent& content,
                                                           bool use_labels) override;
  Judgement judge(const ImageScenes& image, const ImageContent& content) override;
  Critique criticise(const ImageScenes& image, const SceneContent& picture) override;
  std::vector<BoxOpinion> judge_boxes(const Scene& scene, const SceneContent& content,
                                      std::span<const Box> boxes,
                                      std::span<const LabelOpinion> opinions) override;
  std::vector<BoxClaim> rescore(const Scene& detections, const SceneContent& content) override;
  Row presence_by_claims(const Scene& scene, const SceneContent& content) override;

  // The training images that are most like this one. Unless `by` says how, they are compared by
  // looks if the model has a backbone or the image has nothing but a picture.
  std::vector<MixtureIndex::Found> similar(const ImageScenes& image, const ImageContent& content,
                                           Likeness by, bool use_labels, size_t count);
  // Super-topics x topics.
  Matrix mixture(const ImageScenes& image, const ImageContent& content, bool use_labels);
  // For each of these spaces: `count` neighbours of each region or, for zero, the model's bag.
  std::shared_ptr<const SceneNeighborhoods> neighbors(const Scene& scene,
                                                      const SceneContent& content,
                                                      std::span<const NeighborLda* const> spaces,
                                                      int count);

 private:
  // Covers the model, and all that it reads of the scene.
  uint64_t cache_key(const Scene& scene, const SceneContent& content, bool use_labels) const;
  int fold_of(const Scene& scene, const SceneContent& content) const;
  SceneState prepared(const Scene& scene, const SceneContent& content);
  std::shared_ptr<const Posterior> posterior(bool use_labels, const Scene& scene,
                                             const SceneContent& content);

  const Model& model_;
  uint64_t key_;
  Caches& caches_;
  Job& job_;
};

}  // namespace scene::vsim
