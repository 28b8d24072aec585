#include "core/models/vsim/scorer.h"

#include "core/base/hash.h"
#include "core/models/detection/rescoring.h"
#include "core/models/vsim/boxes.h"
#include "core/models/vsim/judgement.h"
#include "core/models/vsim/mixture.h"

namespace scene::vsim {
namespace {

constexpr size_t kEntryOverhead = 512;

}  // namespace

uint64_t Scorer::cache_key(const Scene& scene, const SceneContent& content, bool use_labels) const {
  return hash_of(key_, hash_of_inputs(scene, content, use_labels));
}

int Scorer::fold_of(const Scene& scene, const SceneContent& content) const {
  return model_.regions.folds.fold_of(ImageKey::of(scene, content));
}

SceneState Scorer::prepared(const Scene& scene, const SceneContent& content) {
  const uint64_t key = cache_key(scene, content, false);
  if (const auto cached = caches_.features.find(key)) return *cached;
  SceneState state = prepare(model_.regions, scene, content, job_);
  size_t size = kEntryOverhead;
  for (const auto& [name, values] : state.features.spaces)
    size += cells(values.rows).size_bytes() + kEntryOverhead;
  return *caches_.features.add(key, std::move(state), size);
}

std::shared_ptr<const Posterior> Scorer::posterior(bool use_labels, const Scene& scene,
                                                   const SceneContent& content) {
  const uint64_t key = cache_key(scene, content, use_labels);
  if (auto cached = caches_.posteriors.find(key)) return cached;
  Posterior found = infer(model_.regions, scene, content, use_labels, job_,
                          std::bind_front(&Scorer::prepared, this));
  const size_t size = 3 * cells(found.joint).size_bytes() + kEntryOverhead;
  return caches_.posteriors.add(key, std::move(found), size);
}

std::shared_ptr<const RegionProbabilities> Scorer::probabilities(const Scene& scene,
                                                                 const SceneContent& content,
                                                                 bool use_labels) {
  return posterior(use_labels, scene, content);
}

Row Scorer::presence(const ImageScenes& image, const ImageContent& content) {
  return model_.presence.probabilities(
      gather_evidence(model_.regions, model_.detector, model_.presence, image, content,
                      std::bind_front(&Scorer::posterior, this, false), job_));
}

Row Scorer::presence_by_claims(const Scene& scene, const SceneContent& content) {
  return model_.presence.probabilities(
      evidence_of_scene(model_.regions, scene, fold_of(scene, content), {}));
}

Judgement Scorer::judge(const ImageScenes& image, const ImageContent& content) {
  return vsim::judge(model_, image, content, job_, std::bind_front(&Scorer::prepared, this));
}

Critique Scorer::criticise(const ImageScenes& image, const SceneContent& picture) {
  return vsim::criticise(model_, image, picture, job_);
}

std::vector<BoxOpinion> Scorer::judge_boxes(const Scene& scene, const SceneContent& content,
                                            std::span<const Box> boxes,
                                            std::span<const LabelOpinion> opinions) {
  std::vector<BoxOpinion> found(boxes.size());
  if (!has_regions()) return found;
  const BoxNorms& norms = model_.norms.boxes[fold_of(scene, content)];
  const std::vector<int> given = model_.regions.labels_of(scene);
  for (size_t region = 0; region < found.size(); ++region) {
    if (given[region] >= 0) found[region] = norms.judge({boxes, given}, region, opinions[region]);
  }
  return found;
}

std::vector<BoxClaim> Scorer::rescore(const Scene& detections, const SceneContent& content) {
  return vsim::rescore(model_.regions, model_.detector, detections,
                       *posterior(false, detections, content));
}

Matrix Scorer::mixture(const ImageScenes& image, const ImageContent& content, bool use_labels) {
  return image_mixture(model_, image, content, use_labels,
                       std::bind_front(&Scorer::posterior, this, use_labels), job_);
}

std::vector<MixtureIndex::Found> Scorer::similar(const ImageScenes& image,
                                                 const ImageContent& content, Likeness by,
                                                 bool use_labels, size_t count) {
  const Scene& scene = image.front();
  const Extractor& extractor = model_.regions.extractor;
  const Gallery& gallery = model_.gallery;
  const bool has_looks = !gallery.looks.places.empty();
  if (by == kByLooks && !has_looks)
    fail("the model has not stored the looks of its pictures; train it again, with pictures");
  const bool is_bare =
      scene.regions.empty() && scene.claims.empty() && (!use_labels || scene.tags.empty());
  if (by == kByLooks || (by == kByEither && has_looks && scene.has_pixels &&
                         (is_bare || !extractor.backbone.empty()))) {
    const Looks looks = extractor.viewer(key_).looks_of({}, content.front().with_boxes(0), job_);
    return gallery.looks.nearest(looks.picture, count);
  }
  const ByteMatrix query =
      MixtureIndex::points_of(mixture(image, content, use_labels).colwise().sum());
  return gallery.mixtures.nearest(cells(query), count).front();
}

std::shared_ptr<const SceneNeighborhoods> Scorer::neighbors(
    const Scene& scene, const SceneContent& content, std::span<const NeighborLda* const> spaces,
    int count) {
  Hash key;
  key.add(cache_key(scene, content, false)).add(count);
  for (const NeighborLda* space : spaces) key.add(space->space);
  if (auto cached = caches_.neighborhoods.find(key.value())) return cached;
  const SceneState state = prepared(scene, content);
  SceneNeighborhoods found;
  size_t size = kEntryOverhead;
  for (const NeighborLda* space : spaces) {
    found.push_back(count == 0 ? space->neighborhoods(state, job_)
                               : space->nearest(state, count, job_));
    for (const Neighborhood& near : found.back())
      size += sizeof(Neighborhood) + near.capacity() * sizeof(kernels::Neighbor);
  }
  return caches_.neighborhoods.add(key.value(), std::move(found), size);
}

}  // namespace scene::vsim
