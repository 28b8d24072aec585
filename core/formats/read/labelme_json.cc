// The JSON files of the desktop tool labelme.
#include <map>
#include <opencv2/core.hpp>

#include "core/base/limits.h"
#include "core/formats/read/image_files.h"
#include "core/formats/read/json_file.h"
#include "core/formats/shapes.h"
#include "core/imaging/picture.h"

namespace scene::formats {
namespace {

std::string embedded_picture(const fs::path& file) {
  return decode_base64(text_of(member(read_json(file), "imageData")));
}

std::string kind_of(const Json& shape) {
  const std::string kind = lower_case(text_of(member(shape, "shape_type")));
  return kind.empty() ? "polygon" : kind;
}

bool encloses_nothing(const std::string& kind) {
  return kind == "point" || kind == "points" || kind == "line" || kind == "linestrip";
}

// A rectangle or a circle with too few points comes back as it is, and is a flawed polygon.
Polygon outline_of(const std::string& kind, const Polygon& points) {
  if (kind == "polygon" || kind == "oriented_rectangle" || kind == "rotation") return points;
  if (kind != "rectangle" && kind != "circle") fail("its shape_type, '", kind, "', is unknown");
  if (points.size() < 2) return points;
  if (kind == "rectangle") return corners_of(bounds_of({points}));
  const double radius = cv::norm(points[1] - points[0]);
  return ellipse_outline(points[0], radius, radius);
}

// The mask of a shape is a picture of its box alone.
void paint_mask(const Json& shape, const Polygon& corners, cv::Mat& pixels) {
  if (corners.empty()) fail("its mask has no corners");
  cv::Mat part;
  within(
      [&] {
        const std::string bytes = decode_base64(text_of(member(shape, "mask")));
        cv::extractChannel(decode_picture(bytes, limits::kPixels).rgb, part, 0);
      },
      "its mask cannot be decoded");
  const Box box = bounds_of({corners});
  paint(pixels, part, {box.x, box.y});
}

std::string attributes_of(const Json& shape) {
  Json attributes = unused_members(shape, {"label", "points", "shape_type", "mask", "score"});
  for (const char* key : {"group_id", "description", "flags"}) {
    if (const Json& value = member(attributes, key);
        value.empty() || (value.is_string() && text_of(value).empty()))
      attributes.erase(key);
  }
  if (encloses_nothing(kind_of(shape)))
    attributes.update({{"shape_type", kind_of(shape)}, {"points", member(shape, "points")}});
  return attributes_text(attributes);
}

DatasetObject read_object(const std::vector<const Json*>& shapes, const DatasetImage& image) {
  const Json& first = *shapes.front();
  DatasetObject object;
  object.label = text_of(member(first, "label"));
  if (object.label.empty()) add_flaw(object.flaw, "it has no label");
  if (!member(first, "score").is_null()) object.score = number_at(first, "score");
  object.attributes = attributes_of(first);
  std::vector<Polygon> polygons;
  Polygon loose;
  cv::Mat pixels;
  for (const Json* shape : shapes) {
    const std::string kind = kind_of(*shape);
    const Polygon points = points_of(member(*shape, "points"));
    if (encloses_nothing(kind)) {
      loose.insert(loose.end(), points.begin(), points.end());
    } else if (kind == "mask") {
      if (pixels.empty()) pixels = blank_mask(image);
      paint_mask(*shape, points, pixels);
    } else {
      polygons.push_back(outline_of(kind, points));
    }
  }
  if (!polygons.empty()) set_polygons(object, std::move(polygons));
  if (!pixels.empty()) {
    const cv::Size size = pixels.size();
    if (!object.polygon.empty())
      pixels |= rasterise(std::exchange(object.polygon, ""), "", size, size, {{}, size});
    set_mask(object, pixels);
  }
  if (!object.box) {
    set_points(object, loose);
  } else if (!loose.empty()) {
    add_flaw(object.flaw, "the points and lines of its group were left out");
  }
  if (shapes.size() == 1 && kind_of(first) == "rectangle") object.polygon.clear();
  return object;
}

// Shapes with the same label and group_id are one object.
std::vector<std::vector<const Json*>> grouped_shapes(const Json& content) {
  std::vector<std::vector<const Json*>> groups;
  std::map<std::pair<std::string, std::string>, size_t> positions;
  for (const Json& shape : items_of(content, "shapes")) {
    const std::string group = text_of(member(shape, "group_id"));
    size_t position = groups.size();
    if (!group.empty()) {
      position =
          positions.try_emplace({text_of(member(shape, "label")), group}, position).first->second;
    }
    if (position == groups.size()) groups.emplace_back();
    groups[position].push_back(&shape);
  }
  return groups;
}

DatasetImage read_annotation(const Json& content) {
  DatasetImage image;
  image.name = text_of(member(content, "imagePath"));
  image.width = number_or_zero(content, "imageWidth");
  image.height = number_or_zero(content, "imageHeight");
  if (!text_of(member(content, "imageData")).empty()) image.extract_picture = embedded_picture;
  image.attributes =
      attributes_text(unused_members(content, {"imagePath", "imageWidth", "imageHeight",
                                               "imageData", "shapes", "flags", "version"}));
  for (const auto& shapes : grouped_shapes(content)) {
    const size_t place = shapes.front() - items_of(content, "shapes").data() + 1;
    image.objects.emplace_back(within([&] { return read_object(shapes, image); }, "shape ", place))
        .place = place;
  }
  for (const auto& flag : member(content, "flags").items()) {
    if (flag.value() == true) image.objects.emplace_back().label = trimmed(flag.key());
  }
  return image;
}

std::optional<DatasetImage> read_labelme_json_file(const fs::path& file) {
  const Json content = read_json(file);
  if (member(content, "shapes").is_null() && member(content, "imagePath").is_null())
    return std::nullopt;
  return within([&] { return read_annotation(content); }, in_quotes(file));
}

bool is_labelme_json(const fs::path& file) {
  const std::string opening = json_opening(file);
  return !opens_a_list(opening) &&
         (opening.contains("\"imagePath\"") || opening.contains("\"imageData\"") ||
          (opening.contains("\"shapes\"") && opening.contains("\"points\"")));
}

}  // namespace

const Reader kLabelmeJsonReader{
    .name = "labelme_json",
    .find = [](const Input& input) { return input.files_where(is_labelme_json, 1); },
    .read =
        [](const Input& input, const std::vector<fs::path>& /*found*/) {
          return std::vector{read_image_files(input, {".json", true, read_labelme_json_file})};
        }};

}  // namespace scene::formats
