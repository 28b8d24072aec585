#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/corpus/scene.h"

namespace scene {

// Some chosen images, wherever they are kept. Only the thread that started the work may call it.
class Corpus {
 public:
  virtual ~Corpus() = default;

  // Ascending.
  virtual const std::vector<int64_t>& image_ids() const = 0;
  // It has no scene if it has been deleted since it was chosen.
  virtual ImageScenes image(int64_t id) = 0;
  virtual SceneContent content_of(const Scene& scene) = 0;
  // The encoded picture, or nothing.
  virtual std::string pixels_of(int64_t image_id) = 0;
  // hash_of() the encoded picture, if there is one. It is known without reading an imported one.
  virtual std::optional<uint64_t> picture_digest(int64_t image_id) = 0;

  std::vector<ImageScenes> all_images(Job& job);
  ContentLoader loader();
  // One that gives nothing but the picture.
  ContentLoader picture_loader();
};

// Reads a corpus a few images at a time. Batches start small, for the sake of LIMIT.
class Batches {
 public:
  Batches(Corpus& corpus, Job& job) : corpus_(corpus), job_(job) {}

  // None at the end.
  std::vector<ImageScenes> next();

 private:
  Corpus& corpus_;
  Job& job_;
  size_t next_image_ = 0;
};

}  // namespace scene
