#include "core/formats/shapes.h"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"

namespace scene::formats {

Polygon corners_of(const Box& box) {
  return {{box.x, box.y}, {box.right(), box.y}, {box.right(), box.bottom()}, {box.x, box.bottom()}};
}

Polygon ellipse_outline(cv::Point2d centre, double radius_x, double radius_y) {
  // A multiple of four, so that the outline touches all sides of its box.
  constexpr int kCorners = 64;
  Polygon polygon;
  for (int corner = 0; corner < kCorners; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / kCorners;
    polygon.push_back(centre + cv::Point2d(radius_x * std::cos(angle), radius_y * std::sin(angle)));
  }
  return polygon;
}

Polygon turned(Polygon polygon, cv::Point2d pivot, double degrees) {
  const double cosine = std::cos(degrees * std::numbers::pi / 180);
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  for (cv::Point2d& point : polygon) {
    const cv::Point2d arm = point - pivot;
    point = pivot + cv::Point2d(arm.x * cosine - arm.y * sine, arm.x * sine + arm.y * cosine);
  }
  return polygon;
}

void set_polygons(DatasetObject& object, std::vector<Polygon> polygons) {
  Polygon all;
  for (const Polygon& part : polygons) all.insert(all.end(), part.begin(), part.end());
  set_points(object, all);
  if (std::erase_if(polygons, [](const Polygon& part) { return part.size() < 3; }) > 0)
    add_flaw(object.flaw, "a polygon without three whole points was left out");
  if (all.size() > limits::kPolygonPoints) {
    add_flaw(object.flaw, concat("its polygon was left out: it has more than the limit of ",
                                 limits::kPolygonPoints, " points"));
  } else if (!polygons.empty()) {
    object.polygon = polygons_to_json(polygons);
  }
}

void set_points(DatasetObject& object, const Polygon& points) {
  if (points.empty()) {
    add_flaw(object.flaw, "it has no points, and is kept as a tag on the image");
    return;
  }
  const Box box = bounds_of({points});
  if (std::max({-box.x, -box.y, box.right(), box.bottom()}) > limits::kCoordinate)
    fail("it reaches past the limit of ", limits::kCoordinate, " for a coordinate");
  object.box = box;
}

void set_turned_box(DatasetObject& object, const Box& box, cv::Point2d pivot, double degrees) {
  if (std::fmod(degrees, 360) != 0) {
    set_polygons(object, {turned(corners_of(box), pivot, degrees)});
    return;
  }
  set_points(object, corners_of(box));
  object.box = box;
}

void set_mask(DatasetObject& object, const cv::Mat& pixels) {
  const cv::Rect bounds = cv::boundingRect(pixels);
  if (bounds.empty()) {
    add_flaw(object.flaw, "its mask is empty, and it is kept as a tag on the image");
    object.box.reset();
    return;
  }
  const RunMask mask = RunMask::from_pixels(pixels(bounds), bounds.tl(), pixels.size());
  object.mask = mask.to_json();
  object.box = mask.bounds();
}

void move_points(DatasetObject& object, const std::function<cv::Point2d(cv::Point2d)>& move) {
  if (object.box) {
    const cv::Point2d from = move({object.box->x, object.box->y});
    const cv::Point2d to = move({object.box->right(), object.box->bottom()});
    object.box = box_between(from.x, from.y, to.x, to.y);
  }
  if (object.polygon.empty()) return;
  size_t unusable = 0;
  std::vector<Polygon> polygons = parse_polygons(parse_json(object.polygon, "polygon"), unusable);
  for (Polygon& polygon : polygons) std::ranges::transform(polygon, polygon.begin(), move);
  object.polygon = polygons_to_json(polygons);
}

cv::Mat blank_mask(const DatasetImage& image) {
  return cv::Mat::zeros(mask_size(image.width, image.height), CV_8U);
}

void paint(cv::Mat& pixels, const cv::Mat& part, cv::Point2d offset) {
  const cv::Rect placed(cv::Point(cvFloor(offset.x), cvFloor(offset.y)), part.size());
  const cv::Rect inside = placed & cv::Rect({}, pixels.size());
  if (!inside.empty()) pixels(inside).setTo(1, part(inside - placed.tl()));
}

cv::Size mask_size(double width, double height) {
  if (width < 1 || height < 1) fail("a mask needs a stated width and height");
  if (width * height > limits::kPixels)
    fail("the mask has ", width, " x ", height, " pixels; the limit is ", limits::kPixels);
  return {static_cast<int>(width), static_cast<int>(height)};
}

}  // namespace scene::formats
