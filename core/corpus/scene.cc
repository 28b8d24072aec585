#include "core/corpus/scene.h"

#include "core/base/error.h"

namespace scene {

void for_each_content(std::span<const Scene> scenes, const ContentLoader& load, Job& job,
                      const std::function<void(size_t, const SceneContent&)>& task) {
  constexpr size_t kBatchScenes = 256;
  constexpr size_t kBatchBytes = size_t{64} << 20;
  for (size_t first = 0; first < scenes.size();) {
    std::vector<SceneContent> batch;
    for (size_t bytes = 0; first + batch.size() < scenes.size() && batch.size() < kBatchScenes &&
                           bytes < kBatchBytes;) {
      bytes += batch.emplace_back(load(scenes[first + batch.size()])).pixels.size();
      job.checkpoint();
    }
    job.for_each(batch.size(), [&](size_t index) {
      try {
        task(first + index, batch[index]);
      } catch (const Error& error) {
        fail("image '", scenes[first + index].image, "': ", error.what());
      }
      job.advance();
    });
    first += batch.size();
  }
}

}  // namespace scene
