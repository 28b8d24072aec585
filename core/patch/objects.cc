#include "core/patch/objects.h"

#include <ranges>

#include "core/formats/shapes.h"
#include "core/formats/write/stored_json.h"

namespace scene::patch {
namespace {

void turn_back(DatasetObject& object, const Orientation& turn, cv::Size2d frame) {
  formats::move_points(object, [&](cv::Point2d point) {
    if (turn.mirrored_x) point.x = frame.width - point.x;
    if (turn.mirrored_y) point.y = frame.height - point.y;
    return turn.transposed ? cv::Point2d(point.y, point.x) : point;
  });
}

bool have_same_corners(const DatasetObject& first, const DatasetObject& second, double precision) {
  const auto points_of = [](const DatasetObject& object) {
    return writers::polygons_of(object) | std::views::join | std::ranges::to<std::vector>();
  };
  return std::ranges::equal(points_of(first), points_of(second), [&](cv::Point2d a, cv::Point2d b) {
    return cv::norm(a - b) <= 2 * precision;
  });
}

}  // namespace

std::string describe(const ObjectEdit& edit) {
  const DatasetObject& was = edit.as_read;
  const auto named = [](const DatasetObject& object) {
    return concat(object.box ? "box" : "tag", object.label.empty() ? "" : " ", object.label);
  };
  if (!edit.now) return "delete the " + named(was);
  if (!edit.key) return "add the " + named(*edit.now);
  if (edit.now->label != was.label && !edit.now->label.empty())
    return concat("relabel the ", named(was), " as ", edit.now->label);
  return (has_other_box(was, *edit.now) ? "move the " : "change the ") + named(was);
}

std::string objection(const ObjectEdit& edit, const Format& format, bool is_turned) {
  if (!edit.now) return {};
  const DatasetObject& now = *edit.now;
  const auto lacks = [&](const char* what) { return concat(format.name, " files hold no ", what); };
  if (edit.differs_otherwise)
    return "an object's image, score, source and attributes are not written";
  if (!edit.key && !(now.box ? format.boxes : format.tags))
    return lacks(now.box ? "boxes" : "tags");
  if (now.label.empty() && (!edit.key || !edit.as_read.label.empty()))
    return "it has no label; give it one, or delete it";
  if (now.crowd && !format.crowds) return lacks("crowds");
  const bool has_outline = !now.polygon.empty() || !now.mask.empty();
  if (has_outline && !format.outlines) return lacks("outlines");
  if (is_turned && !now.mask.empty() && now.mask != edit.as_read.mask)
    return "the file has its picture turned, and a mask is not turned back";
  if (!is_utf8(now.label) || formats::trimmed(now.label) != now.label ||
      std::ranges::any_of(now.label, [](unsigned char byte) { return byte < ' '; }))
    return "its label is not plain text, or has a space at one end";
  return {};
}

FileObjects::FileObjects(const formats::DatasetImage& image, const merge::ObjectMatch& match,
                         const std::map<std::string, std::string>& new_names, const Format& format)
    : frame_(image.width, image.height), format_(format), new_names_(new_names) {
  for (const auto& [filed, keys] : std::views::zip(image.objects, match.objects)) {
    DatasetObject& object =
        keys.previous == keys.now ? as_read_[keys.now] = filed : others_.emplace_back(filed);
    if (keys.previous != keys.now) changed_.insert(keys.previous);
    object.label = name_now(object.label);
    if (object.place == 0) object.place = &filed - image.objects.data() + 1;
  }
}

// With only what the edit has changed, since an import may have altered the rest.
DatasetObject FileObjects::edited(DatasetObject filed, const DatasetObject& as_read,
                                  const DatasetObject& now) const {
  if (now.label != name_now(as_read.label)) filed.label = now.label;
  if (now.crowd != as_read.crowd) filed.crowd = now.crowd;
  if (has_other_box(as_read, now) || has_other_outline(as_read, now)) {
    filed.box = now.box;
    filed.area = now.area;
    filed.polygon = now.polygon;
    filed.mask = now.mask;
  }
  return filed;
}

std::string FileObjects::name_now(const std::string& label) const {
  const auto name = new_names_.find(label);
  return name == new_names_.end() ? label : name->second;
}

bool FileObjects::are_alike(const DatasetObject& filed, const DatasetObject& wanted) const {
  return filed.label == wanted.label && filed.crowd == wanted.crowd &&
         filed.box.has_value() == wanted.box.has_value() && filed.mask == wanted.mask &&
         edge_distance(filed.box.value_or(Box()), wanted.box.value_or(Box())) <=
             format_.precision &&
         (wanted.polygon.empty() || have_same_corners(filed, wanted, format_.precision));
}

bool FileObjects::have(const ObjectEdit& edit, bool is_as_read) {
  if (const auto filed = edit.key ? as_read_.find(*edit.key) : as_read_.end();
      filed != as_read_.end()) {
    if (!edit.now) return false;
    const DatasetObject wanted = edited(filed->second, edit.as_read, *edit.now);
    return are_alike(filed->second, wanted) && filed->second.polygon == wanted.polygon;
  }
  if (is_as_read) return false;
  if (!edit.now) return !changed_.contains(edit.key);
  const auto found = std::ranges::find_if(
      others_, [&](const DatasetObject& filed) { return are_alike(filed, *edit.now); });
  if (found == others_.end()) return false;
  others_.erase(found);
  return true;
}

std::optional<Change> FileObjects::change_for(const ObjectEdit& edit,
                                              std::optional<Orientation> turn) const {
  Change change{.was = {}, .now = edit.now};
  if (edit.key) {
    const auto filed = as_read_.find(*edit.key);
    if (filed == as_read_.end()) return std::nullopt;
    change.was = filed->second;
    if (edit.now) change.now = edited(filed->second, edit.as_read, *edit.now);
  }
  if (turn && change.was) turn_back(*change.was, *turn, frame_);
  if (turn && change.now) turn_back(*change.now, *turn, frame_);
  return change;
}

}  // namespace scene::patch
