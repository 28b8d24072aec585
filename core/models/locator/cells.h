#pragma once

#include "core/models/locator/sight.h"

// Each patch has 2 x 2 cells, so that small objects side by side each have one. A cell in the
// middle of an object gives its box, and how well it expects that box to fit.
namespace scene::locator {

// The first columns of the trunk's outputs. For each cell: the log odds of the fit, and the logs of
// the distances to the left, top, right and bottom edges.
constexpr Index kCellOutputs = 4 * 5;

Row initial_cell_outputs();

struct CellBox {
  Box box;
  // The intersection over union that it expects with an object.
  float fit = 0;
};

// The best first, without those that repeat a better one.
std::vector<CellBox> best_cell_boxes(const Matrix& outputs, cv::Size grid, float least_fit,
                                     size_t count);

// Sets the first columns of `errors`, which has the shape of the outputs.
void set_cell_errors(const Matrix& outputs, cv::Size grid, const Drawn& drawn, Matrix& errors);

}  // namespace scene::locator
