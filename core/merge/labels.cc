#include "core/merge/labels.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace scene::merge {
namespace {

using formats::DatasetImage;

// The images that had each label, as the files have them now.
class Witnesses {
 public:
  Witnesses(const formats::Dataset& dataset, size_t index, int64_t origin_id,
            const ImageMatch& images, Memory& memory)
      : images_by_label_(memory.images_by_label(origin_id)) {
    for (size_t image = 0; image < dataset.images.size(); ++image) {
      if (const KnownImage* known = images.known(index, image))
        by_id_.emplace(known->image_id, &dataset.images[image]);
    }
  }

  bool mostly_say(int64_t label_id, const std::string& name) const {
    int64_t lead = 0;
    for (auto [entry, end] = images_by_label_.equal_range(label_id); entry != end; ++entry) {
      const auto image = by_id_.find(entry->second);
      if (image == by_id_.end()) continue;
      lead += std::ranges::contains(image->second->objects, name, &formats::DatasetObject::label)
                  ? 1
                  : -1;
    }
    return lead >= 0;
  }

 private:
  std::multimap<int64_t, int64_t> images_by_label_;
  std::unordered_map<int64_t, const DatasetImage*> by_id_;
};

}  // namespace

LabelMatch match_labels(const formats::Dataset& dataset, size_t index, const KnownOrigin& origin,
                        const ImageMatch& images, Memory& memory) {
  const std::vector<KnownLabel> known = memory.labels(origin.id);
  std::unordered_set<std::string_view> old_names;
  for (const KnownLabel& label : known) old_names.insert(label.name);
  std::unordered_set<std::string_view> names;
  std::map<int64_t, const std::string*> new_name_of_number;
  for (const auto& label : dataset.labels) {
    const bool is_new = names.insert(label.name).second && !old_names.contains(label.name);
    if (const auto number = label.number; is_new && number)
      new_name_of_number.emplace(*number, &label.name);
  }
  for (const DatasetImage& image : dataset.images) {
    for (const formats::DatasetObject& object : image.objects) names.insert(object.label);
  }
  LabelMatch match;
  std::optional<Witnesses> witnesses;
  for (const auto& [name, number, label_id] : known) {
    if (names.contains(name)) continue;
    const auto heir = number ? new_name_of_number.find(*number) : new_name_of_number.end();
    if (heir != new_name_of_number.end()) {
      if (!witnesses) witnesses.emplace(dataset, index, origin.id, images, memory);
      if (witnesses->mostly_say(label_id, *heir->second) &&
          match.renamed.emplace(*heir->second, name).second)
        continue;
    }
    match.removed.push_back(name);
  }
  return match;
}

}  // namespace scene::merge
