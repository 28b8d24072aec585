#include "extension/functions/shared/scene_scan.h"

#include "core/base/hash.h"
#include "core/models/tagger/tagger.h"
#include "core/models/vsim/mixture.h"
#include "extension/functions/shared/word_cache.h"

namespace scene::sql {
namespace {

constexpr size_t kEntryOverhead = 512;

}  // namespace

SceneWork::Choices SceneWork::read_choices(Options& options) {
  Choices choices{Selection::from(options), options.threads()};
  options.reject_unknown();
  return choices;
}

SceneWork::SceneWork(const TableCall& call, Options& options, bool use_labels, unsigned kinds)
    : SceneWork(call, read_choices(options), use_labels, kinds) {}

SceneWork::SceneWork(const TableCall& call, const Choices& choices, bool use_labels, unsigned kinds)
    : connection_(call.connection),
      use_labels_(use_labels),
      stored_(load_model(call.connection, call.arguments, kinds)),
      corpus_(call.connection.db, choices.selection, call.keys),
      job_(call.connection.db, choices.threads) {}

std::vector<ImageScenes> SceneWork::next_batch() {
  constexpr size_t kBatchRegions = 4000;
  const std::vector<int64_t>& ids = corpus_.image_ids();
  job_.begin("scoring", ids.size());
  job_.advance(next_image_);
  const size_t enough = next_image_ + job_.threads();
  std::vector<ImageScenes> images;
  for (size_t regions = 0;
       next_image_ < ids.size() && images.size() < enough && regions < kBatchRegions;) {
    ImageScenes image = corpus_.image(ids[next_image_++]);
    for (const Scene& scene : image) regions += scene.regions.size() + 1;
    if (!image.empty()) images.push_back(std::move(image));
  }
  return images;
}

uint64_t SceneWork::cache_key(const Scene& scene, const SceneContent& content) const {
  return hash_of(stored_.key, vsim::hash_of_inputs(scene, content, use_labels_));
}

vsim::SceneState SceneWork::prepared(const Scene& scene, const SceneContent& content) {
  const uint64_t key = hash_of(stored_.key, vsim::hash_of_inputs(scene, content, false));
  if (const auto cached = connection_.features.find(key)) return *cached;
  vsim::SceneState state = vsim::prepare(model(), scene, content, job_);
  size_t size = kEntryOverhead;
  for (const auto& [name, values] : state.features.spaces)
    size += cells(values.rows).size_bytes() + kEntryOverhead;
  return *connection_.features.add(key, std::move(state), size);
}

std::shared_ptr<const vsim::Posterior> SceneWork::posterior(const Scene& scene,
                                                            const SceneContent& content) {
  const uint64_t key = cache_key(scene, content);
  if (auto cached = connection_.posteriors.find(key)) return cached;
  vsim::Posterior posterior = vsim::infer(model(), scene, content, use_labels_, job_,
                                          std::bind_front(&SceneWork::prepared, this));
  const size_t size = 3 * cells(posterior.joint).size_bytes() + kEntryOverhead;
  return connection_.posteriors.add(key, std::move(posterior), size);
}

const Labels& SceneWork::presence_labels() const {
  return stored_.tagger ? stored_.tagger->labels : model().presence.labels;
}

Row SceneWork::presence(const ImageScenes& image, const ImageContent& content) {
  if (stored_.tagger)
    return stored_.tagger->probabilities(image.front(), content.front(),
                                         cached_words(connection_, job_));
  return model().presence.probabilities(vsim::gather_evidence(
      model(), image, content, std::bind_front(&SceneWork::posterior, this), job_));
}

Matrix SceneWork::mixture(const ImageScenes& image, const ImageContent& content) {
  return vsim::image_mixture(model(), image, content, use_labels_,
                             std::bind_front(&SceneWork::posterior, this), job_);
}

}  // namespace scene::sql
