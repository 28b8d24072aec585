#include "core/imaging/outline.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"

namespace scene {
namespace {

// COCO's string form: five bits a character from '0' up, least significant first.
constexpr int kMore = 0x20;
constexpr int kSign = 0x10;
constexpr int kBits = 0x1F;

uint32_t checked_run(int64_t run) {
  if (run < 0 || run > limits::kPixels) fail("the mask has a run of length ", run);
  return static_cast<uint32_t>(run);
}

std::vector<uint32_t> runs_from_string(const std::string& text) {
  std::vector<uint32_t> runs;
  int64_t value = 0;
  int shift = 0;
  for (const char character : text) {
    const int code = character - '0';
    if (code < 0 || code > 0x3F || shift > 35) fail("the mask's counts are not COCO's string RLE");
    value |= static_cast<int64_t>(code & kBits) << shift;
    shift += 5;
    if ((code & kMore) != 0) continue;
    if ((code & kSign) != 0) value -= int64_t{1} << shift;
    runs.push_back(checked_run(value + (runs.size() > 2 ? runs[runs.size() - 2] : 0)));
    value = 0;
    shift = 0;
  }
  return runs;
}

std::string runs_to_string(const std::vector<uint32_t>& runs) {
  std::string text;
  for (size_t i = 0; i < runs.size(); ++i) {
    int64_t value = int64_t{runs[i]} - (i > 2 ? runs[i - 2] : 0);
    for (bool more = true; more;) {
      const auto code = static_cast<int>(value & kBits);
      value >>= 5;
      more = value != ((code & kSign) != 0 ? -1 : 0);
      text += static_cast<char>('0' + code + (more ? kMore : 0));
    }
  }
  return text;
}

// Calls visit(x, top, bottom) for each stretch of foreground within one column.
template <class Visit>
void for_each_stretch(const RunMask& mask, const Visit& visit) {
  const int height = mask.size.height;
  int position = 0;
  for (size_t i = 0; i < mask.runs.size(); ++i) {
    const int end = position + static_cast<int>(mask.runs[i]);
    while (i % 2 == 1 && position < end) {
      const int top = position % height;
      const int length = std::min(end - position, height - top);
      visit(position / height, top, top + length);
      position += length;
    }
    position = end;
  }
}

double coordinate(const Json& value) {
  if (!value.is_number() || std::abs(value.get<double>()) > limits::kCoordinate) {
    fail("the polygon has ", value.dump(), " for a coordinate");
  }
  return value.get<double>();
}

// With a comma after it, and in the fewest digits that read back the same.
void append_coordinate(std::string& text, double value) {
  std::array<char, 32> digits{};
  char* end = digits.begin();
  // Most have two decimals at most, and whole numbers are printed several times faster.
  const auto hundredths = static_cast<int>(std::clamp(value * 100 + 0.5, 0.0, 1e9));
  if (hundredths / 100.0 == value) {
    end = std::to_chars(end, digits.end(), hundredths / 100).ptr;
    if (hundredths % 100 != 0) {
      *end++ = '.';
      *end++ = static_cast<char>('0' + hundredths / 10 % 10);
      if (hundredths % 10 != 0) *end++ = static_cast<char>('0' + hundredths % 10);
    }
  } else {
    end = std::to_chars(end, digits.end(), value).ptr;
  }
  *end++ = ',';
  text.append(digits.begin(), end - digits.begin());
}

}  // namespace

std::vector<Polygon> parse_polygons(const Json& json, size_t& unusable) {
  std::vector<Polygon> polygons;
  size_t points = 0;
  const auto add = [&](const Json& flat) {
    if (!flat.is_array()) fail("a polygon must be a list of coordinates");
    if (flat.size() < 6 || flat.size() % 2 != 0) {
      ++unusable;
      return;
    }
    points += flat.size() / 2;
    if (points > limits::kPolygonPoints)
      fail("the polygon has more than the limit of ", limits::kPolygonPoints, " points");
    Polygon& polygon = polygons.emplace_back();
    polygon.reserve(flat.size() / 2);
    for (size_t i = 0; i < flat.size(); i += 2) {
      polygon.emplace_back(coordinate(flat[i]), coordinate(flat[i + 1]));
    }
  };
  if (!json.is_array() || (!json.empty() && json[0].is_number())) {
    add(json);
  } else {
    for (const Json& flat : json) add(flat);
  }
  return polygons;
}

std::string polygons_to_json(const std::vector<Polygon>& polygons) {
  std::string text = "[";
  for (const Polygon& polygon : polygons) {
    if (text.size() > 1) text += ',';
    text += '[';
    for (const cv::Point2d& point : polygon) {
      append_coordinate(text, point.x);
      append_coordinate(text, point.y);
    }
    if (text.back() == ',') text.pop_back();
    text += ']';
  }
  text += ']';
  text.shrink_to_fit();
  return text;
}

Box bounds_of(const std::vector<Polygon>& polygons) {
  cv::Point2d least = polygons.front().front();
  cv::Point2d most = least;
  for (const Polygon& polygon : polygons) {
    for (const cv::Point2d& point : polygon) {
      least = {std::min(least.x, point.x), std::min(least.y, point.y)};
      most = {std::max(most.x, point.x), std::max(most.y, point.y)};
    }
  }
  return box_between(least.x, least.y, most.x, most.y);
}

RunMask RunMask::parse(const Json& json) {
  const auto is_side = [](const Json& side) {
    return side.is_number() && side >= 1 && side <= limits::kPixels;
  };
  if (!json.contains("counts") || !json.contains("size") || !json["size"].is_array() ||
      json["size"].size() != 2 || !std::ranges::all_of(json["size"], is_side)) {
    fail(R"(a mask must be {"size": [height, width], "counts": ...})");
  }
  RunMask mask{.size = {json["size"][1].get<int>(), json["size"][0].get<int>()}, .runs = {}};
  if (json["counts"].is_string()) {
    mask.runs = runs_from_string(json["counts"].get<std::string>());
  } else {
    for (const Json& run : json["counts"]) {
      if (!run.is_number_integer()) fail("the mask has ", run.dump(), " for a run's length");
      mask.runs.push_back(checked_run(run.get<int64_t>()));
    }
  }
  const int64_t area = int64_t{mask.size.width} * mask.size.height;
  if (area > limits::kPixels)
    fail("the mask has ", area, " pixels; the limit is ", limits::kPixels);
  const int64_t covered = std::accumulate(mask.runs.begin(), mask.runs.end(), int64_t{0});
  if (covered != area) fail("the mask's runs cover ", covered, " pixels, and its size has ", area);
  return mask;
}

RunMask RunMask::from_pixels(const cv::Mat& part, cv::Point offset, cv::Size size) {
  RunMask mask{.size = size, .runs = {}};
  int end = 0;  // Of the last run so far.
  for (int x = 0; x < part.cols; ++x) {
    for (int y = 0; y < part.rows; ++y) {
      if (part.at<uint8_t>(y, x) == 0) continue;
      const int position = (x + offset.x) * size.height + y + offset.y;
      if (mask.runs.empty() || position > end) {
        mask.runs.insert(mask.runs.end(), {static_cast<uint32_t>(position - end), 0});
      }
      ++mask.runs.back();
      end = position + 1;
    }
  }
  if (end < size.area()) mask.runs.push_back(static_cast<uint32_t>(size.area() - end));
  return mask;
}

std::string RunMask::to_json() const {
  return Json{{"size", {size.height, size.width}}, {"counts", runs_to_string(runs)}}.dump();
}

Box RunMask::bounds() const {
  cv::Rect all;
  for_each_stretch(*this,
                   [&](int x, int top, int bottom) { all |= cv::Rect(x, top, 1, bottom - top); });
  return box_between(all.x, all.y, all.br().x, all.br().y);
}

cv::Mat RunMask::to_pixels(cv::Size target) const {
  // The first target pixel whose centre is at or past a position in the mask.
  const auto first = [](int position, int from, int to) {
    return static_cast<int>(std::ceil(static_cast<double>(position) * to / from - 0.5));
  };
  cv::Mat_<uint8_t> pixels(target, 0);
  for_each_stretch(*this, [&](int x, int top, int bottom) {
    const int end_x = first(x + 1, size.width, target.width);
    const int end_y = first(bottom, size.height, target.height);
    for (int column = first(x, size.width, target.width); column < end_x; ++column) {
      for (int y = first(top, size.height, target.height); y < end_y; ++y) pixels(y, column) = 1;
    }
  });
  return pixels;
}

cv::Mat rasterise(const std::string& polygon, const std::string& mask, cv::Size2d frame,
                  cv::Size target, cv::Rect window) {
  if (!mask.empty()) return RunMask::parse(parse_json(mask, "mask")).to_pixels(target)(window);
  if (polygon.empty()) return {};
  constexpr int kFractionBits = 4;
  // Far-off points are pulled in, because filling takes time for every row that they span.
  const auto fixed = [](double position, int length) {
    return cvRound(std::clamp(position - 0.5, -4.0 * length, 4.0 * length) * (1 << kFractionBits));
  };
  cv::Mat pixels = cv::Mat::zeros(window.size(), CV_8U);
  size_t unusable = 0;
  // One at a time: drawn together, overlapping parts would cancel.
  for (const Polygon& part : parse_polygons(parse_json(polygon, "polygon"), unusable)) {
    std::vector<cv::Point> points;
    for (const cv::Point2d& point : part) {
      points.emplace_back(fixed(point.x * target.width / frame.width - window.x, target.width),
                          fixed(point.y * target.height / frame.height - window.y, target.height));
    }
    cv::fillPoly(pixels, points, 1, cv::LINE_8, kFractionBits);
  }
  return pixels;
}

}  // namespace scene
