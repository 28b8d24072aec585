#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "core/base/box.h"

// The exact shape of a region, where it has one: polygons or a mask, both stored as COCO's JSON.
namespace scene {

using Polygon = std::vector<cv::Point2d>;

// From [[x, y, x, y, ...], ...], or one flat list. Parts that are not three or more whole points
// are counted in `unusable`. Fails on any other JSON.
std::vector<Polygon> parse_polygons(const nlohmann::json& json, size_t& unusable);
std::string polygons_to_json(const std::vector<Polygon>& polygons);
Box bounds_of(const std::vector<Polygon>& polygons);

// Run lengths down the columns, starting with background.
struct RunMask {
  cv::Size size;
  std::vector<uint32_t> runs;

  // From {"size": [height, width], "counts": list or string}. Fails on any other JSON.
  static RunMask parse(const nlohmann::json& json);
  // From the nonzero bytes of `part`, which lies at `offset` in a frame of `size`.
  static RunMask from_pixels(const cv::Mat& part, cv::Point offset, cv::Size size);

  std::string to_json() const;
  Box bounds() const;
  // The whole mask, sampled at the pixel centres of another size.
  cv::Mat to_pixels(cv::Size target) const;
};

// The pixels of `window`, in a picture of size `target`, that a stored polygon or mask covers. The
// polygon's coordinates are in `frame`. Empty if both texts are.
cv::Mat rasterise(const std::string& polygon, const std::string& mask, cv::Size2d frame,
                  cv::Size target, cv::Rect window);

}  // namespace scene
