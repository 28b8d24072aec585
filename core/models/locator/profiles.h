#pragma once

#include "core/models/locator/sight.h"

// How colours change across the edges of a box. A patch is too coarse to show that.
namespace scene::locator {

constexpr Index kProfileLength = 18 * 5;

// A row for each of the left, top, right and bottom edges, from outside the box to past its middle.
Matrix edge_profiles(const View& view, const Box& box);

}  // namespace scene::locator
