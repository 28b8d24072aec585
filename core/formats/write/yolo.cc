// data.yaml, images/<split>/ and labels/<split>/, as Ultralytics has them.
#include <yaml-cpp/yaml.h>

#include <opencv2/imgproc.hpp>

#include "core/formats/shapes.h"
#include "core/formats/write/paths.h"
#include "core/formats/write/stored_json.h"

namespace scene::writers {
namespace {

// YOLO's classes count from 0 without a gap. Numbers that come from such a count stay, and a gap
// gets a placeholder. Others, such as COCO's 1 to 90, are closed up in their order.
std::vector<std::string> class_names(const std::vector<DatasetLabel>& labels) {
  constexpr int64_t kMostClasses = 100'000;
  std::map<int64_t, std::string> by_number;
  for (const auto& [name, number] : class_numbers(labels)) by_number[number] = name;
  const auto is_nameless = [](const DatasetLabel& label) {
    return label.number && label.name == std::to_string(*label.number);
  };
  const bool keeps_numbers = !by_number.empty() && by_number.begin()->first >= 0 &&
                             by_number.rbegin()->first < kMostClasses &&
                             (by_number.contains(0) || std::ranges::any_of(labels, is_nameless));
  std::vector<std::string> names;
  for (const auto& [number, name] : by_number) {
    while (keeps_numbers && std::ssize(names) < number)
      names.push_back(concat("unused_", names.size()));
    names.push_back(name);
  }
  return names;
}

// Along the outer edges of the pixels.
std::vector<Polygon> traced(const RunMask& mask) {
  const Box box = mask.bounds();
  if (box.area() == 0) return {};
  const cv::Rect bounds(cvRound(box.x), cvRound(box.y), cvRound(box.w), cvRound(box.h));
  // A point of the grid is inside if any of the four pixels around it is.
  cv::Mat grid;
  cv::copyMakeBorder(mask.to_pixels(mask.size)(bounds), grid, 0, 1, 0, 1,
                     cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
  cv::dilate(grid, grid, cv::Mat::ones(2, 2, CV_8U));
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(grid, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE, bounds.tl());
  std::vector<Polygon> polygons;
  polygons.reserve(contours.size());
  for (const auto& contour : contours) polygons.emplace_back(contour.begin(), contour.end());
  return polygons;
}

// A row holds one polygon, so parts are joined by lines that enclose nothing.
Polygon in_one_stroke(const std::vector<Polygon>& parts) {
  if (parts.size() == 1) return parts.front();
  Polygon stroke;
  for (const Polygon& part : parts) {
    stroke.insert(stroke.end(), part.begin(), part.end());
    stroke.push_back(part.front());
  }
  for (size_t part = parts.size() - 2; part > 0; --part) stroke.push_back(parts[part].front());
  return stroke;
}

// A trainer takes the box from the outline, so an outline must not undo an edit to the box.
Polygon outline_of(const DatasetObject& object, const Box& box, Losses& losses) {
  constexpr double kTolerance = 2;
  const std::vector<Polygon> parts =
      object.mask.empty() ? polygons_of(object) : traced(mask_of(object));
  if (parts.empty()) return formats::corners_of(box);
  if (edge_distance(bounds_of(parts), box) > kTolerance) {
    ++losses["Outlines that do not fit their box, written as the box"];
    return formats::corners_of(box);
  }
  if (!object.mask.empty()) ++losses["Masks, written as polygons without holes"];
  return in_one_stroke(parts);
}

// Ultralytics drops a whole image for one coordinate outside it.
Polygon in_fractions(Polygon points, const DatasetImage& image, Losses& losses) {
  if (image.width <= 0 || image.height <= 0)
    fail("YOLO needs its size, and it has no picture and no width and height");
  constexpr double kUnnoticed = 0.01;
  bool clipped = false;
  for (cv::Point2d& point : points) {
    const cv::Point2d inside(std::clamp(point.x, 0.0, image.width),
                             std::clamp(point.y, 0.0, image.height));
    clipped |= cv::norm(inside - point) > kUnnoticed;
    point = {inside.x / image.width, inside.y / image.height};
  }
  if (clipped) ++losses["Regions that reach past the edge, cut there"];
  return points;
}

// What the rows of one export have after the class.
struct RowForm {
  bool as_polygon = false;
  size_t keypoint_values = 0;
};

// As they were read. A region without any gets points that are out of view.
std::string keypoints_of(const DatasetObject& object, size_t count, Losses& losses) {
  if (count == 0 && object.attributes.empty()) return "";
  Json attributes = attributes_of(object.attributes);
  Json values(count, 0);
  if (const auto own = attributes.find("yolo_keypoints");
      own != attributes.end() && own->size() == count &&
      std::ranges::all_of(*own, &Json::is_number)) {
    values = *own;
    attributes.erase(own);
  }
  if (!attributes.empty()) ++losses["Ids and attributes of regions, left out"];
  std::string text;
  for (const Json& value : values) text.append(" ").append(digits_of(value.get<double>()));
  return text;
}

// Empty if the format cannot hold the object.
std::string row_values(const DatasetObject& object, const DatasetImage& image, RowForm form,
                       Losses& losses) {
  if (!is_labelled_box(object, losses)) return "";
  if (object.crowd) {
    ++losses["Crowds, left out"];
    return "";
  }
  const Box stored = object.box.value_or(Box());
  Polygon points = in_fractions(
      form.as_polygon ? outline_of(object, stored, losses) : formats::corners_of(stored), image,
      losses);
  const Box box = bounds_of({points});
  if (box.area() == 0) {
    ++losses["Regions with no area inside the image, left out"];
    return "";
  }
  if (!form.as_polygon && !(object.polygon.empty() && object.mask.empty()))
    ++losses["Outlines beside keypoints, left out"];
  if (!form.as_polygon) points = {{box.centre_x(), box.centre_y()}, {box.w, box.h}};
  constexpr int kDecimals = 8;
  std::string values;
  for (const cv::Point2d& point : points)
    values.append(" ")
        .append(rounded(point.x, kDecimals))
        .append(" ")
        .append(rounded(point.y, kDecimals));
  values += keypoints_of(object, form.keypoint_values, losses);
  return object.score ? values + " " + digits_of(*object.score) : values;
}

// kpt_shape and flip_idx, if the data set came with them.
using Pose = std::map<std::string, std::vector<size_t>>;

Pose pose_of(const Dataset& dataset) {
  const auto is_small = [](const Json& number) {
    return number.is_number_unsigned() && number < 1000;
  };
  Json attributes = attributes_of(dataset.attributes);
  Pose pose;
  for (const char* key : {"kpt_shape", "flip_idx"}) {
    const Json& list = attributes[key];
    if (list.is_array() && std::ranges::all_of(list, is_small)) list.get_to(pose[key]);
  }
  return pose["kpt_shape"].size() == 2 ? pose : Pose();
}

std::string declaration(const std::vector<std::string>& names,
                        const std::map<std::string, std::string>& splits, const Pose& pose) {
  YAML::Emitter yaml;
  yaml << YAML::BeginMap;
  for (const char* split : {"train", "val", "test"}) {
    if (splits.contains(split)) yaml << split << "images/" + splits.at(split);
  }
  for (const auto& [key, numbers] : pose) yaml << key << YAML::Flow << numbers;
  yaml << "names" << YAML::BeginMap;
  for (size_t number = 0; number < names.size(); ++number)
    yaml << std::to_string(number) << YAML::DoubleQuoted << names[number];
  yaml << YAML::EndMap << YAML::EndMap;
  return concat(yaml.c_str(), '\n');
}

// Ultralytics reads all rows of a file as polygons if one is.
bool has_outlines(const Dataset& dataset) {
  return std::ranges::any_of(dataset.images, [](const DatasetImage& image) {
    return std::ranges::any_of(image.objects, [](const DatasetObject& object) {
      return !object.crowd && !(object.polygon.empty() && object.mask.empty());
    });
  });
}

Export write_yolo(const Dataset& dataset, Job& job) {
  Export result;
  Paths paths(Paths::Distinct::kStems, result.losses);
  const std::vector<std::string> names = class_names(dataset.labels);
  std::map<std::string, size_t> numbers;
  for (size_t number = 0; number < names.size(); ++number) numbers[names[number]] = number;
  auto splits = split_names(dataset, "unsplit");
  if (splits.size() == 1 && splits.contains("")) splits[""].clear();
  Pose pose = pose_of(dataset);
  const RowForm form{
      .as_polygon = pose.empty() && has_outlines(dataset),
      .keypoint_values = pose.empty() ? 0 : pose["kpt_shape"][0] * pose["kpt_shape"][1]};
  result.files.push_back({"data.yaml", declaration(names, splits, pose)});
  write_images(dataset, job, [&](const DatasetImage& image) {
    fs::path path = paths.add(image, splits.at(image.split));
    result.picture_paths.push_back("images" / path);
    std::string rows;
    for (const DatasetObject& object : image.objects) {
      const std::string values = row_values(object, image, form, result.losses);
      if (!values.empty()) rows += concat(numbers.at(object.label), values, '\n');
    }
    result.files.push_back({"labels" / path.replace_extension(".txt"), rows});
  });
  return result;
}

}  // namespace

const Writer kYoloWriter{"yolo", write_yolo};

}  // namespace scene::writers
