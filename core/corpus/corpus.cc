#include "core/corpus/corpus.h"

namespace scene {

std::vector<ImageScenes> Corpus::all_images(Job& job) {
  std::vector<ImageScenes> images;
  job.begin("reading the corpus", image_ids().size());
  for (const int64_t id : image_ids()) {
    if (ImageScenes found = image(id); !found.empty()) images.push_back(std::move(found));
    job.advance();
  }
  return images;
}

ContentLoader Corpus::loader() {
  return [this](const Scene& scene) { return content_of(scene); };
}

ContentLoader Corpus::picture_loader() {
  return [this](const Scene& scene) { return SceneContent{pixels_of(scene.image_id), {}}; };
}

std::vector<ImageScenes> Batches::next() {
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

}  // namespace scene
