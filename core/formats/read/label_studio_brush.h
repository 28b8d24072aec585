#pragma once

#include <nlohmann/json_fwd.hpp>
#include <opencv2/core/mat.hpp>

namespace scene::formats {

// The pixels that Label Studio's brush has painted, from its list of bytes. Fails on any list that
// is not a whole picture of this size.
cv::Mat decode_brush(const nlohmann::json& bytes, cv::Size size);

}  // namespace scene::formats
