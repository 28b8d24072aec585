#include "core/models/locator/cells.h"

#include "core/learning/logistic.h"

namespace scene::locator {
namespace {

constexpr double kCellSide = 0.5;
// A distance may be this far below zero, since the cell nearest to a tiny box may lie outside it.
constexpr double kSlack = 0.3;

struct Cell {
  int x;
  int y;

  Box area() const { return {x * kCellSide, y * kCellSide, kCellSide, kCellSide}; }
  auto* in(auto& outputs, cv::Size grid) const {
    return &outputs(y / 2 * grid.width + x / 2, 5 * (y % 2 * 2 + x % 2));
  }
};

double distance_from(float output) { return std::exp(std::min(output, 6.0F)) - kSlack; }

Box box_of(Cell cell, const float* outputs) {
  const double x = cell.area().centre_x();
  const double y = cell.area().centre_y();
  return box_between(x - distance_from(outputs[1]), y - distance_from(outputs[2]),
                     x + distance_from(outputs[3]), y + distance_from(outputs[4]));
}

// The cells along one side that are near the middle of a box. There is always one.
std::pair<int, int> middle_cells(double centre, double side, int patches) {
  const double reach = std::max(side / 4, 0.6 * kCellSide);
  const auto bounded = [&](double cell) {
    return std::clamp(static_cast<int>(cell), 0, 2 * patches - 1);
  };
  return {bounded(std::ceil((centre - reach) / kCellSide - 0.5)),
          bounded(std::floor((centre + reach) / kCellSide - 0.5))};
}

// For each cell, the smallest object whose middle holds it, or -1.
MatrixOf<int> owners_of(cv::Size grid, std::span<const LabelledBox> objects) {
  MatrixOf<int> owners = MatrixOf<int>::Constant(2 * grid.height, 2 * grid.width, -1);
  for (int object = 0; object < std::ssize(objects); ++object) {
    const Box& box = objects[object].box;
    const auto [left, right] = middle_cells(box.centre_x(), box.w, grid.width);
    const auto [top, bottom] = middle_cells(box.centre_y(), box.h, grid.height);
    for (int y = top; y <= bottom; ++y) {
      for (int x = left; x <= right; ++x) {
        if (int& owner = owners(y, x); owner < 0 || box.area() < objects[owner].box.area())
          owner = object;
      }
    }
  }
  return owners;
}

// The loss is each edge's distance from the true one, as a share of the true side.
void set_object_errors(Cell cell, const float* outputs, const Box& truth, double weight,
                       float* errors) {
  errors[0] = static_cast<float>(
      weight * (sigmoid(outputs[0]) - intersection_over_union(box_of(cell, outputs), truth)));
  const double x = cell.area().centre_x();
  const double y = cell.area().centre_y();
  const std::array wanted{x - truth.x, y - truth.y, truth.right() - x, truth.bottom() - y};
  for (size_t edge = 0; edge < wanted.size(); ++edge) {
    const double side = (edge % 2 == 0 ? truth.w : truth.h) + kSlack;
    const double distance = distance_from(outputs[1 + edge]);
    const double slope = std::clamp((distance + kSlack) / side, 0.2, 1.0);
    errors[1 + edge] = static_cast<float>(
        weight * slope * std::clamp(20 * (distance - wanted[edge]) / side, -1.0, 1.0));
  }
}

}  // namespace

Row initial_cell_outputs() { return Row{{-3, 0.7F, 0.7F, 0.7F, 0.7F}}.replicate(1, 4); }

std::vector<CellBox> best_cell_boxes(const Matrix& outputs, cv::Size grid, float least_fit,
                                     size_t count) {
  constexpr double kRepeat = 0.5;
  const double least = log_odds(least_fit, 1e-6);
  std::vector<CellBox> all;
  for (int y = 0; y < 2 * grid.height; ++y) {
    for (int x = 0; x < 2 * grid.width; ++x) {
      const float* of_cell = Cell{x, y}.in(outputs, grid);
      if (of_cell[0] >= least)
        all.push_back(
            {clipped(box_of({x, y}, of_cell), grid), static_cast<float>(sigmoid(of_cell[0]))});
    }
  }
  std::ranges::stable_sort(all, std::greater(), &CellBox::fit);
  std::vector<CellBox> kept;
  for (auto next = all.begin(); next != all.end() && kept.size() < count; ++next) {
    const auto repeats = [&](const CellBox& other) {
      return intersection_over_union(other.box, next->box) > kRepeat;
    };
    if (std::ranges::none_of(kept, repeats)) kept.push_back(*next);
  }
  return kept;
}

void set_cell_errors(const Matrix& outputs, cv::Size grid, const Drawn& drawn, Matrix& errors) {
  const MatrixOf<int> owners = owners_of(grid, drawn.objects);
  std::vector<double> sizes(drawn.objects.size());
  for (const int owner : cells(owners)) {
    if (owner >= 0) ++sizes[owner];
  }
  for (int y = 0; y < owners.rows(); ++y) {
    for (int x = 0; x < owners.cols(); ++x) {
      const Cell cell{x, y};
      const float* of_cell = cell.in(outputs, grid);
      if (const int owner = owners(y, x); owner >= 0) {
        // So that large objects, with their many cells, do not drown the small ones.
        set_object_errors(cell, of_cell, drawn.objects[owner].box, 1 / std::sqrt(sizes[owner]),
                          cell.in(errors, grid));
      } else if (!drawn.is_in_crowd(cell.area())) {
        // Nearly all cells are background, so those that know it count for little.
        const double fit = sigmoid(of_cell[0]);
        *cell.in(errors, grid) = static_cast<float>(fit * fit * fit / 2);
      }
    }
  }
}

}  // namespace scene::locator
