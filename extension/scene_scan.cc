#include "extension/scene_scan.h"

#include "core/base/hash.h"

namespace scene::sql {
namespace {

uint64_t hash_of_inputs(uint64_t model, const Scene& scene, const SceneContent& content,
                        const std::vector<int>& labels) {
  Hash hash;
  hash.add(hash_of(model, scene.image, scene.width, scene.height, content.pixels));
  for (size_t region = 0; region < scene.regions.size(); ++region) {
    const Box& box = scene.regions[region].box;
    const auto& [polygon, mask, vectors] = content.regions[region];
    hash.add(hash_of(box.x, box.y, box.w, box.h, labels[region], polygon, mask));
    for (const auto& [space, vector] : vectors) {
      hash.add(space).add(
          {reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(float)});
    }
  }
  return hash.value();
}

}  // namespace

SceneWork::Choices SceneWork::read_choices(Options& options) {
  Choices choices{Selection::from(options), options.threads()};
  options.reject_unknown();
  return choices;
}

SceneWork::SceneWork(const TableCall& call, Options& options, bool use_labels)
    : SceneWork(call, read_choices(options), use_labels) {}

SceneWork::SceneWork(const TableCall& call, const Choices& choices, bool use_labels)
    : connection_(call.connection),
      use_labels_(use_labels),
      stored_(load_model(call.connection, call.arguments)),
      corpus_(call.connection.db, choices.selection, call.keys),
      job_(call.connection.db, choices.threads) {}

std::vector<Scene> SceneWork::next_batch() {
  constexpr size_t kBatchRegions = 2000;
  const std::vector<int64_t>& ids = corpus_.image_ids();
  job_.begin("scoring", ids.size());
  job_.advance(next_image_);
  const size_t enough = next_image_ + job_.threads();
  std::vector<Scene> scenes;
  for (size_t regions = 0;
       next_image_ < ids.size() && scenes.size() < enough && regions < kBatchRegions;) {
    for (Scene& scene : corpus_.scenes_of(ids[next_image_++])) {
      regions += scenes.emplace_back(std::move(scene)).regions.size() + 1;
    }
  }
  return scenes;
}

std::vector<int> SceneWork::visible_labels(const Scene& scene) const {
  return use_labels_ ? model().labels_of(scene) : std::vector(scene.regions.size(), -1);
}

std::shared_ptr<const vsim::Posterior> SceneWork::posterior(const Scene& scene,
                                                            const SceneContent& content) {
  const std::vector<int> labels = visible_labels(scene);
  const uint64_t key = hash_of_inputs(stored_.key, scene, content, labels);
  if (auto cached = connection_.posteriors.find(key)) return cached;
  vsim::Posterior posterior = vsim::infer(model(), scene, content, labels, job_);
  constexpr size_t kOverhead = 256;
  const size_t size = 3 * cells(posterior.joint).size_bytes() + kOverhead;
  return connection_.posteriors.add(key, std::move(posterior), size);
}

}  // namespace scene::sql
