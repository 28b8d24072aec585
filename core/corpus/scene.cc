#include "core/corpus/scene.h"

#include "core/base/error.h"
#include "core/base/limits.h"

namespace scene {
namespace {

void for_each_group(size_t count, const std::function<std::span<const Scene>(size_t)>& group,
                    const ContentLoader& load, Job& job,
                    const std::function<void(size_t, const ImageContent&)>& task) {
  constexpr size_t kBatchGroups = 256;
  constexpr size_t kBatchBytes = size_t{64} << 20;
  for (size_t first = 0; first < count;) {
    std::vector<ImageContent> batch;
    for (size_t bytes = 0;
         first + batch.size() < count && batch.size() < kBatchGroups && bytes < kBatchBytes;) {
      const std::span<const Scene> scenes = group(first + batch.size());
      ImageContent& content = batch.emplace_back();
      for (const Scene& scene : scenes) {
        const SceneContent& loaded = content.emplace_back(load(scene));
        bytes += loaded.pixels.size() + loaded.embedding.size();
      }
      job.checkpoint();
    }
    job.for_each(batch.size(), [&](size_t index) {
      try {
        task(first + index, batch[index]);
      } catch (const Error& error) {
        fail("image '", group(first + index).front().image, "': ", error.what());
      }
      job.advance();
    });
    first += batch.size();
  }
}

}  // namespace

bool Scene::is_detections() const {
  return !source.empty() &&
         std::ranges::any_of(regions, [](const Region& region) { return !region.claims.empty(); });
}

bool Scene::is_judged() const { return std::ranges::any_of(regions, &Region::is_judged); }

Scene whole_picture(const Scene& scene) {
  Scene whole = scene;
  whole.regions = {{.box = {0, 0, limits::kCoordinate, limits::kCoordinate}}};
  whole.box_claims.clear();
  return whole;
}

void share_claims(ImageScenes& image) {
  for (Scene& scene : image) {
    for (const Scene& other : image) {
      if (&other != &scene && scene.is_detections()) continue;
      for (const Region& region : other.regions) {
        for (const Claim& claim : region.claims) scene.box_claims.push_back({region.box, claim});
      }
    }
  }
}

std::vector<std::string> given_labels(const ImageScenes& image) {
  std::vector<std::string> labels = image.front().tags;
  for (const Scene& scene : image) {
    for (const Region& region : scene.regions) {
      if (!region.label.empty()) labels.push_back(region.label);
    }
  }
  return labels;
}

std::vector<std::string> judged_labels(const ImageScenes& image) {
  std::vector<std::string> labels = image.front().tags;
  for (const Scene& scene : image) {
    for (const Region& region : scene.regions) {
      if (region.is_judged()) labels.push_back(region.label);
    }
  }
  return labels;
}

std::span<const Region> true_regions(const ImageScenes& image) {
  const auto found = std::ranges::find(image, false, &Scene::is_detections);
  return found == image.end() ? std::span<const Region>() : found->regions;
}

void for_each_content(std::span<const Scene> scenes, const ContentLoader& load, Job& job,
                      const std::function<void(size_t, const SceneContent&)>& task) {
  for_each_group(
      scenes.size(), [&](size_t index) { return scenes.subspan(index, 1); }, load, job,
      [&](size_t index, const ImageContent& content) { task(index, content.front()); });
}

void for_each_image(std::span<const ImageScenes> images, const ContentLoader& load, Job& job,
                    const std::function<void(size_t, const ImageContent&)>& task) {
  for_each_group(
      images.size(), [&](size_t index) { return std::span(images[index]); }, load, job, task);
}

}  // namespace scene
