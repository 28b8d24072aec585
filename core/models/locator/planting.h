#pragma once

#include <optional>

#include "core/base/random.h"
#include "core/models/locator/sight.h"

// Boxes that are drawn wrongly on purpose, in the ways that people do.
namespace scene::locator {

// Each edge is moved by a normal draw of this share of the side.
Box shaken(const Box& box, double spread, cv::Size grid, Random& random);

// Loose, tight or shifted, so that it clearly needs mending. Nothing if the frame allows none.
std::optional<Box> misdrawn(const Box& box, cv::Size grid, Random& random);

// One box around an object and a neighbour with its label, and that neighbour's place.
std::optional<std::pair<Box, Index>> merged(const Drawn& drawn, Index object);

// A box of the size of an object's, where nothing was drawn.
std::optional<Box> stray(const Drawn& drawn, cv::Size grid, Random& random);

}  // namespace scene::locator
