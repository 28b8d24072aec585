#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/box.h"
#include "core/base/error.h"
#include "core/base/matrix.h"

// What every source of features adds to: named spaces, with a row for each region of a scene.
namespace scene {

// A user's space is named kVectorPrefix and then its own name.
namespace spaces {
inline const std::string kGeometry = "geometry";
inline const std::string kColour = "colour";
inline const std::string kTexture = "texture";
inline const std::string kSift = "sift";
inline const std::string kPalette = "palette";
inline const std::string kPatches = "patches";
// A backbone's tokens, from its end and from two thirds of the way.
inline const std::string kLooks = "looks";
inline const std::string kParts = "parts";
// These two come from the backbone if there is one.
inline const std::string kSurround = "surround";
inline const std::string kImage = "image";
inline const std::string kVectorPrefix = "vector:";
}  // namespace spaces

// False for the spaces that describe what is around a region.
inline bool describes_region(const std::string& space) {
  return space != spaces::kSurround && space != spaces::kImage;
}

// What kSurround describes. Both boxes are in fractions of the frame.
inline Box surroundings_of(const Box& box) {
  const double margin = 0.05 + 0.5 * std::sqrt(box.area());
  return box.grown(margin, margin);
}

// One space's features for the regions of a scene. The row of a region without any is zero.
struct SpaceRows {
  Matrix rows;
  std::vector<bool> present;
};

struct SceneFeatures {
  // In fractions of the frame, inside it, and never flat.
  std::vector<Box> boxes;
  // Only those that some region has.
  std::map<std::string, SpaceRows> spaces = {};
  // A backbone's vector of the whole picture, or nothing.
  Row looks = {};

  // The whole picture's features, or none.
  Row picture() const {
    const auto found = spaces.find(spaces::kImage);
    return found != spaces.end() && found->second.present.front() ? Row(found->second.rows.row(0))
                                                                  : Row();
  }
  // Looks::picture.
  Row picture_looks() const { return looks.size() > 0 ? looks : Row(picture().normalized()); }

  // Sets a region's features in a space to the parts, one after the other.
  template <class... Parts>
  void put(const std::string& space, size_t region, const Parts&... parts) {
    SpaceRows& values = spaces[space];
    const auto length = static_cast<Index>((parts.size() + ...));
    if (values.present.empty())
      values = {Matrix::Zero(std::ssize(boxes), length), std::vector(boxes.size(), false)};
    if (values.rows.cols() != length) {
      fail("space '", space, "' has vectors of ", values.rows.cols(), " and of ", length,
           " values");
    }
    float* next = values.rows.row(static_cast<Index>(region)).data();
    ((next = std::copy_n(parts.data(), parts.size(), next)), ...);
    values.present[region] = true;
  }
};

}  // namespace scene
