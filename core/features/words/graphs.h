#pragma once

#include "core/features/words/delaunay.h"

// Which points are neighbours. Each edge comes once, from the lower number. Of several points in
// one place, only the first has edges.
namespace scene::words {

// An edge wherever either end is among the other's nearest. Ties go to the lower number.
std::vector<Edge> nearest_graph(std::span<const Point> points, int neighbors);

// Between points that are less than `radius` apart.
std::vector<Edge> radius_graph(std::span<const Point> points, double radius);

std::vector<Edge> delaunay_graph(std::span<const Point> points);

// To the right and down, among points that are listed row by row.
std::vector<Edge> grid_graph(int32_t points, int32_t columns);

}  // namespace scene::words
