#pragma once

#include <functional>

#include "core/base/cache.h"
#include "core/base/matrix.h"
#include "core/corpus/corpus.h"

// Pictures and regions as vectors of length one, whose product says how alike they look.
namespace scene {

// Both are empty for an image without a picture.
struct Looks {
  Row picture;
  // A row a region.
  Matrix regions;
};

struct Viewer {
  // Any thread may call it.
  std::function<Looks(const Scene&, const SceneContent&, Job&)> looks_of;
  // Differs between viewers that differ.
  uint64_t key = 0;
};

enum Level : uint8_t { kImageLevel, kRegionLevel };
constexpr std::array<const char*, 2> kLevelNames{"image", "region"};

struct Lookup {
  Level level = kImageLevel;
  size_t count = 0;
};

struct Resemblance {
  float similarity = 0;
  int64_t image_id = 0;
  std::optional<int64_t> region_id = {};
};

// By viewer and digest, since each search reads every picture's vector.
struct PictureLooksCache : Cache<Row> {
  PictureLooksCache() : Cache(size_t{256} << 20) {}
};

// The corpus's images or regions that look most like an encoded picture, the likest first.
std::vector<Resemblance> search(Corpus& corpus, const Viewer& viewer, const std::string& picture,
                                Lookup lookup, PictureLooksCache& cache, Job& job);

}  // namespace scene
