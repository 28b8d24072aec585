#include "core/formats/write/assembly.h"

#include <set>
#include <utility>

#include "core/formats/write/paths.h"
#include "core/formats/write/stored_json.h"
#include "core/imaging/picture.h"

namespace scene::writers {

std::vector<StoredObject> of_one_source(std::vector<StoredObject> stored,
                                        const std::optional<std::string>& asked, Losses& losses) {
  // As in training, the data set's own source goes first. One with labels goes before any
  // without.
  std::optional<std::pair<bool, std::string>> best;
  std::set<int64_t> labelled;
  for (const auto& [region_id, object] : stored) {
    if (!region_id || object.score) continue;
    const std::pair rank(object.label.empty(), object.source);
    if (!best || rank < *best) best = rank;
    if (!object.label.empty()) labelled.insert(*region_id);
  }
  std::erase_if(stored, [&](const StoredObject& candidate) {
    const auto& [region_id, object] = candidate;
    if (object.score && region_id && labelled.contains(*region_id)) return true;
    if (asked) return object.source != *asked || (asked->empty() && object.score.has_value());
    if (!object.score && (!region_id || (best && object.source == best->second))) return false;
    ++losses
        [R"(Detections, and regions of a second source, left out; {"source":...} exports them)"];
    return true;
  });
  return stored;
}

void add_objects(std::vector<StoredObject> stored, Results* results, DatasetImage& image) {
  for (auto& [region_id, object] : stored) {
    if (results == nullptr) {
      image.objects.push_back(std::move(object));
      continue;
    }
    if (!region_id || object.crowd) continue;
    for (const Claim& claim : std::exchange((*results)[*region_id], {})) {
      DatasetObject& result = image.objects.emplace_back(object);
      result.label = claim.label;
      result.score = claim.score;
    }
  }
}

void consult_picture(DatasetImage& image, const std::function<std::string()>& read_pixels) {
  const bool has_size = image.width > 0 && image.height > 0;
  if (has_size && formats::is_picture(image.name)) return;
  const std::string pixels = read_pixels();
  image.picture = picture_name(image.name, pixels);
  if (has_size) return;
  const cv::Size size = decode_stored_picture(pixels, 1).size;
  image.width = size.width;
  image.height = size.height;
}

void leave_split(const std::string& old_split, DatasetImage& image) {
  if (old_split.empty() || old_split == image.split) return;
  const fs::path old = image.picture.empty() ? fs::path(image.name) : image.picture;
  fs::path renamed;
  bool is_done = false;
  for (const fs::path& folder : old.parent_path()) {
    const bool names_it =
        !is_done && (folder == old_split || formats::split_in_folders(folder) == old_split);
    renamed /= names_it ? fs::path(image.split) : folder;
    is_done |= names_it;
  }
  image.picture = renamed / old.filename();
}

std::string merged_descriptions(const std::vector<std::string>& descriptions, Losses& losses) {
  Json merged = Json::object();
  for (const std::string& description : descriptions) {
    const Json own = attributes_of(description);
    for (const auto& item : own.items()) {
      if (*merged.emplace(item.key(), item.value()).first != item.value())
        ++losses["Descriptions of a data set that an earlier one gives otherwise, left out"];
    }
  }
  return merged.empty() ? "" : merged.dump();
}

}  // namespace scene::writers
