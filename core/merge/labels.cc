#include "core/merge/labels.h"

#include <algorithm>
#include <set>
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

// The class numbers tell which meaning such a name has. Without them, the images vote.
bool uses_new_names(const formats::Dataset& dataset, size_t index, int64_t origin_id,
                    const std::vector<KnownLabel>& known, const ImageMatch& images,
                    Memory& memory) {
  std::set<std::string> passed_on;
  int64_t lead = 0;
  for (const KnownLabel& label : known) {
    if (!label.lost_its_name) continue;
    passed_on.insert(label.name);
    const auto listed =
        std::ranges::find(dataset.labels, label.number, &formats::DatasetLabel::number);
    if (label.number && listed != dataset.labels.end()) lead += listed->name == label.now ? 1 : -1;
  }
  if (passed_on.empty() || lead != 0) return lead > 0;
  // With no image, its picture may have gone into another class folder.
  const auto vote = [&](const KnownImage& old, const DatasetImage* image) {
    const std::vector<KnownObject> objects = memory.objects(old);
    const std::vector<KnownObject::Value> added = memory.added_boxes(old);
    for (const std::string& name : passed_on) {
      const auto as_read = std::ranges::count_if(
          objects, [&](const KnownObject& object) { return object.as_read.label == name; });
      const auto now = std::ranges::count(added, name, &KnownObject::Value::label) +
                       std::ranges::count_if(objects, [&](const KnownObject& object) {
                         return !object.deleted && object.now.label == name;
                       });
      const auto filed = image == nullptr ? now
                                          : std::ranges::count(image->objects, name,
                                                               &formats::DatasetObject::label);
      lead += std::abs(filed - as_read) - std::abs(filed - now);
    }
  };
  for (size_t image = 0; image < dataset.images.size(); ++image) {
    if (const KnownImage* old = images.known(index, image)) vote(*old, &dataset.images[image]);
  }
  if (dataset.format == "folder") {
    for (const KnownImage* old : images.not_found(origin_id)) vote(*old, nullptr);
  }
  return lead > 0;
}

}  // namespace

LabelMatch match_labels(const formats::Dataset& dataset, size_t index, const KnownOrigin& origin,
                        const ImageMatch& images, Memory& memory) {
  LabelMatch match;
  std::vector<KnownLabel> known = memory.labels(origin.id);
  match.has_new_names = uses_new_names(dataset, index, origin.id, known, images, memory);
  for (KnownLabel& label : known) {
    if (match.has_new_names) label.name = label.now;
  }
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
  std::optional<Witnesses> witnesses;
  for (const auto& [name, number, label_id, now, lost_its_name] : known) {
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
