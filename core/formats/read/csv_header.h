#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace scene::formats {

// What the columns of a CSV file of annotations mean, by their names.
struct CsvHeader {
  enum Role : uint8_t {
    kImage,
    kSplit,
    kWidth,
    kHeight,
    kLabel,
    kLabelNumber,
    kScore,
    kLeft,
    kTop,
    kRight,
    kBottom,
    kCentreX,
    kCentreY,
    kBoxWidth,
    kBoxHeight,
    kArea,
    kCrowd,
    kPolygon,
    kMask,
    kAttributes,
    kImageAttributes,
    kLabelAttributes,
    kRoles,
  };

  // The first line that names a column of images, and one of labels or coordinates. A title may
  // come before it.
  static std::optional<CsvHeader> find(std::string_view text);

  bool has(Role role) const { return columns[role] >= 0; }
  // The four that give a box, or none. Fails if the header has only some of them.
  std::vector<Role> box_roles() const;
  bool has_coordinates() const;
  bool is_open_images() const;

  // Where its line begins, and how many lines come before it.
  size_t offset = 0;
  size_t lines_before = 0;
  char separator = ',';
  std::vector<std::string> names;
  // -1 for a role that no column has.
  std::array<int, kRoles> columns{};
};

}  // namespace scene::formats
