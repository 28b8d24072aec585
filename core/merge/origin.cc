#include "core/merge/origin.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/base/hash.h"

namespace scene::merge {
namespace {

using formats::Dataset;
using formats::DatasetImage;
using formats::DatasetObject;

// Names such as 0001.jpg prove nothing, so this many images are compared.
constexpr size_t kComparedImages = 32;

bool is_gone(const KnownOrigin& origin, const std::string& source) {
  const std::string suffix = source.empty() ? "" : "#" + source;
  if (!origin.path.ends_with(suffix)) return false;
  const std::string path = origin.path.substr(0, origin.path.size() - suffix.size());
  std::error_code error;
  return !std::filesystem::exists(path, error) && !error;
}

bool is_same_object(const KnownObject& known, const DatasetObject& object,
                    const std::string& source) {
  const std::string own = source_under(source, object);
  const Box old = known.as_read.box.value_or(Box());
  const Box box = object.box.value_or(Box());
  return known.as_read.label == object.label && known.scored == object.score.has_value() &&
         (known.source == own || (known.scored && own.empty())) &&
         std::max({std::abs(old.x - box.x), std::abs(old.y - box.y), std::abs(old.w - box.w),
                   std::abs(old.h - box.h)}) < 1;
}

bool is_same_image(DatasetImage image, const KnownImage& known, const std::string& source,
                   Memory& memory) {
  const formats::FoundPicture picture = formats::read_picture(image, {});
  if (picture.facts && known.digest && picture.facts->digest != *known.digest) return false;
  formats::settle_image(image, picture, known.frame);
  const std::vector<KnownObject> objects = memory.objects(known);
  return objects.empty() || std::ranges::any_of(image.objects, [&](const DatasetObject& object) {
           return std::ranges::any_of(objects, [&](const KnownObject& old) {
             return is_same_object(old, object, source);
           });
         });
}

// At least half of the origin's images are here, and half of those are as they were.
bool has_moved_here(const KnownOrigin& origin, const Dataset& dataset, const std::string& source,
                    Memory& memory, Job& job) {
  if (origin.migrated && origin.digest == formats::digest_of(dataset, source)) return true;
  const std::vector<KnownImage> known = memory.images(origin.id);
  std::unordered_map<std::string_view, const KnownImage*> by_name;
  for (const KnownImage& image : known) by_name.emplace(image.name, &image);
  std::vector<const DatasetImage*> shared;
  for (const DatasetImage& image : dataset.images) {
    if (by_name.contains(image.name)) shared.push_back(&image);
  }
  if (shared.empty() || 2 * shared.size() < known.size()) return false;
  const size_t compared = std::min(shared.size(), kComparedImages);
  size_t same = 0;
  for (size_t turn = 0; turn < compared; ++turn) {
    const DatasetImage& image = *shared[turn * shared.size() / compared];
    same += is_same_image(image, *by_name[image.name], source, memory) ? 1 : 0;
    job.checkpoint();
  }
  return 2 * same >= compared;
}

}  // namespace

std::string path_of_origin(const Dataset& dataset, const std::string& source) {
  return dataset.origin.string() + (source.empty() ? "" : "#" + source);
}

std::string source_under(const std::string& source, const DatasetObject& object) {
  return source + (source.empty() || object.source.empty() ? "" : "/") + object.source;
}

std::vector<Origin> recognise_origins(const std::vector<Dataset>& datasets,
                                      const std::string& source, Memory& memory, Job& job) {
  const std::vector<KnownOrigin> all = memory.origins();
  std::vector<Origin> origins;
  for (const Dataset& dataset : datasets) {
    const std::string path = path_of_origin(dataset, source);
    auto known = std::ranges::find(all, path, &KnownOrigin::path);
    if (known == all.end()) {
      known = std::ranges::find_if(all, [&](const KnownOrigin& other) {
        return !std::ranges::contains(origins, other.digest, &Origin::digest) &&
               is_gone(other, source) && has_moved_here(other, dataset, source, memory, job);
      });
    }
    Origin& origin = origins.emplace_back(Origin{path, hash_of(path), {}, {}});
    if (known != all.end()) {
      origin.known = *known;
      origin.digest = known->digest;
      if (known->migrated) origin.reading = formats::digest_of(dataset, source);
      continue;
    }
    // A data set that was here before has taken that digest along.
    while (std::ranges::contains(all, origin.digest, &KnownOrigin::digest))
      origin.digest = hash_of(origin.digest);
  }
  return origins;
}

}  // namespace scene::merge
