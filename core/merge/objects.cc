#include "core/merge/objects.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <span>

#include "core/base/hash.h"
#include "core/corpus/box_matching.h"

namespace scene::merge {
namespace {

using formats::DatasetImage;
using formats::DatasetObject;

// A key is a hash of the object, whose last bits count the objects that are exactly alike.
constexpr uint64_t kCountBits = (uint64_t{1} << 20) - 1;

uint64_t substance_of(const DatasetObject& object) {
  const Box box = object.box.value_or(Box{0, 0, -1, -1});
  const std::array numbers{box.x,
                           box.y,
                           box.w,
                           box.h,
                           object.score.value_or(0),
                           object.score ? 1.0 : 0.0,
                           object.crowd ? 1.0 : 0.0};
  return hash_of(std::string_view(reinterpret_cast<const char*>(numbers.data()), sizeof numbers),
                 object.label, object.source, object.polygon, object.mask);
}

uint64_t content_of(const DatasetObject& object) {
  return hash_of(substance_of(object), object.area.value_or(-1), object.attributes, object.flaw) &
         ~kCountBits;
}

// The same contents, each with its count. Returns the objects' positions in order of key.
std::vector<size_t> number_in_turn(std::vector<ObjectMatch::Keys>& keys) {
  std::vector<size_t> order(keys.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(keys[index].now, index); });
  for (size_t place = 1; place < order.size(); ++place) {
    const uint64_t before = keys[order[place - 1]].now;
    uint64_t& key = keys[order[place]].now;
    if (key == (before & ~kCountBits)) key = before + 1;
  }
  return order;
}

// For an image in which something has changed.
class Matcher {
 public:
  Matcher(const DatasetImage& image, const KnownImage& known, Memory& memory, Job& job)
      : objects_(image.objects),
        known_(memory.objects(known)),
        added_(memory.added_boxes(known)),
        taken_(known_.size()),
        is_users_(objects_.size()),
        job_(job),
        match_{.objects = std::vector<ObjectMatch::Keys>(objects_.size()), .removed = {}} {
    if (!known.frame.empty() && image.width * image.height > 0)
      scale_ = {image.width / known.frame.width, image.height / known.frame.height};
  }

  ObjectMatch match() && {
    match_unchanged();
    match_written();
    for (const auto& [kind, group] : leftovers()) {
      if (std::get<0>(kind)) {
        match_by_box(group, &KnownObject::as_read);
        // The file may have been given the user's edit.
        match_by_box(group, &KnownObject::now);
      } else {
        match_by_label(group, &KnownObject::as_read);
        match_by_label(group, &KnownObject::now);
      }
      match_in_order(group);
    }
    for (size_t old = 0; old < known_.size(); ++old) {
      if (!taken_[old]) match_.removed.push_back(known_[old].key);
    }
    give_unused_keys();
    return std::move(match_);
  }

 private:
  using Side = KnownObject::Value KnownObject::*;
  // Positions among the known objects, and among the file's.
  struct Group {
    std::vector<size_t> before;
    std::vector<size_t> after;
  };

  bool is_matched(size_t now) const {
    return is_users_[now] || match_.objects[now].previous.has_value();
  }

  void take(size_t old, size_t now) {
    taken_[old] = true;
    match_.objects[now].previous = known_[old].key;
  }

  // When a file has lost one of two lines that are alike, it is the one that the user has touched.
  void match_unchanged() {
    std::set<std::tuple<uint64_t, bool, bool, size_t>> waiting;
    for (size_t old = 0; old < known_.size(); ++old)
      waiting.emplace(known_[old].key & ~kCountBits, known_[old].deleted, known_[old].edited, old);
    for (size_t now = 0; now < objects_.size(); ++now) {
      uint64_t& key = match_.objects[now].now;
      key = content_of(objects_[now]);
      const auto found = waiting.lower_bound({key, false, false, 0});
      if (found == waiting.end() || std::get<0>(*found) != key) continue;
      take(std::get<3>(*found), now);
      key = known_[std::get<3>(*found)].key;
      waiting.erase(found);
    }
  }

  bool is_as_made(size_t now, const KnownObject::Value& own) const {
    const DatasetObject& object = objects_[now];
    return !is_matched(now) && !object.score && own.box && object.box &&
           own.label == object.label && edge_distance(*own.box, *object.box) <= kSameEdge;
  }

  // A box that is just as the user has made it is that one, whichever others it overlaps.
  void match_written() {
    const auto positions = std::views::iota(size_t{0}, objects_.size());
    bool is_one_left = false;
    for (size_t old = 0; old < known_.size(); ++old, job_.checkpoint()) {
      const KnownObject& known = known_[old];
      if (taken_[old] || known.deleted || known.scored) continue;
      const auto found =
          !known.edited ? positions.end() : std::ranges::find_if(positions, [&](size_t now) {
            return known.source == objects_[now].source && is_as_made(now, known.now);
          });
      if (found != positions.end()) take(old, *found);
      is_one_left |= !taken_[old];
    }
    // The file may have changed that one. If not, the triggers adopt the box that the user added.
    if (is_one_left) return;
    for (const KnownObject::Value& added : added_) {
      const auto found =
          std::ranges::find_if(positions, [&](size_t now) { return is_as_made(now, added); });
      if (found != positions.end()) is_users_[*found] = true;
      job_.checkpoint();
    }
  }

  // By whether they have a box, whether they have a score, and their source.
  std::map<std::tuple<bool, bool, std::string>, Group> leftovers() const {
    std::map<std::tuple<bool, bool, std::string>, Group> groups;
    const auto group_of = [&](bool boxed, bool scored, const std::string& source) -> Group& {
      return groups[{boxed, scored, source.empty() && scored ? "detector" : source}];
    };
    for (size_t old = 0; old < known_.size(); ++old) {
      const KnownObject& object = known_[old];
      if (!taken_[old])
        group_of(object.as_read.box.has_value(), object.scored, object.source)
            .before.push_back(old);
    }
    for (size_t now = 0; now < objects_.size(); ++now) {
      const DatasetObject& object = objects_[now];
      if (!is_matched(now))
        group_of(object.box.has_value(), object.score.has_value(), object.source)
            .after.push_back(now);
    }
    return groups;
  }

  Group unmatched(Group group) const {
    std::erase_if(group.before, [&](size_t old) { return taken_[old]; });
    std::erase_if(group.after, [&](size_t now) { return is_matched(now); });
    return group;
  }

  void match_by_box(const Group& group, Side side) {
    const auto [before, after] = unmatched(group);
    std::vector<LabelledBox> old_boxes;
    std::vector<LabelledBox> new_boxes;
    old_boxes.reserve(before.size());
    new_boxes.reserve(after.size());
    for (const size_t old : before) {
      const auto& [label, box] = known_[old].*side;
      old_boxes.push_back({box.value_or(Box()).scaled(scale_.width, scale_.height), label});
    }
    for (const size_t now : after)
      new_boxes.push_back({objects_[now].box.value_or(Box()), objects_[now].label});
    for (const auto& [old, now] : match_boxes(old_boxes, new_boxes, job_))
      take(before[old], after[now]);
  }

  void match_by_label(const Group& group, Side side) {
    const auto [before, after] = unmatched(group);
    std::multimap<std::string_view, size_t> waiting;
    for (const size_t old : before) waiting.emplace((known_[old].*side).label, old);
    for (const size_t now : after) {
      const auto found = waiting.find(objects_[now].label);
      if (found == waiting.end()) continue;
      take(found->second, now);
      waiting.erase(found);
    }
  }

  // A tag has nothing else to go by. An assumed box may have been moved any distance.
  void match_in_order(const Group& group) {
    auto [before, after] = unmatched(group);
    std::erase_if(before,
                  [&](size_t old) { return known_[old].as_read.box && !known_[old].assumed; });
    for (size_t turn = 0; turn < std::min(before.size(), after.size()); ++turn)
      take(before[turn], after[turn]);
  }

  // A removal may be filtered out, so the key of a removed object is not free either.
  void give_unused_keys() {
    std::map<uint64_t, uint64_t> next_of_content;
    for (const KnownObject& object : known_) {
      uint64_t& next = next_of_content[object.key & ~kCountBits];
      next = std::max(next, object.key + 1);
    }
    for (auto& [now, previous] : match_.objects) {
      if (previous && (*previous & ~kCountBits) == (now & ~kCountBits)) continue;
      now = next_of_content.try_emplace(now, now).first->second++;
    }
  }

  std::span<const DatasetObject> objects_;
  std::vector<KnownObject> known_;
  std::vector<KnownObject::Value> added_;
  std::vector<bool> taken_;
  std::vector<bool> is_users_;
  Job& job_;
  ObjectMatch match_;
  cv::Size2d scale_{1, 1};
};

}  // namespace

ObjectMatch match_objects(const DatasetImage& image, const KnownImage* known, Memory& memory,
                          Job& job) {
  ObjectMatch match;
  match.objects.reserve(image.objects.size());
  for (const DatasetObject& object : image.objects)
    match.objects.push_back({content_of(object), {}});
  const std::vector<size_t> order = number_in_turn(match.objects);
  if (known == nullptr) return match;
  const auto key_at = [&](size_t index) { return match.objects[index].now; };
  if (!std::ranges::equal(order, memory.object_keys(*known), {}, key_at))
    return Matcher(image, *known, memory, job).match();
  for (auto& [now, previous] : match.objects) previous = now;
  return match;
}

uint64_t version_of(const DatasetImage& image, std::optional<uint64_t> picture) {
  uint64_t sum = 0;
  for (const DatasetObject& object : image.objects) sum += substance_of(object);
  return hash_of(picture.value_or(0), sum);
}

}  // namespace scene::merge
