#pragma once

#include <span>

#include "core/base/box.h"
#include "core/base/matrix.h"

// What the boxes alone say. They are in fractions of the frame, and have a width and a height.
namespace scene {

constexpr Index kGeometryLength = 5;
constexpr Index kExpandedGeometryLength = 76;
constexpr Index kLayoutLength = 16;

// A row a box: its centre, log width, log height and log aspect.
Matrix geometry_features(std::span<const Box> boxes);
// The same and more, each spread over smooth bins so that a classifier can bend to it.
Matrix expanded_geometry(std::span<const Box> boxes);
// How each box lies among the others.
Matrix layout_features(std::span<const Box> boxes);
// A region's size, from about -1 for a speck to 1 for the whole frame.
float relative_size(const Box& box);

}  // namespace scene
