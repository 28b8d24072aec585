#include "core/models/locator/cropping.h"

#include "core/imaging/picture.h"
#include "core/models/locator/pyramid.h"

namespace scene::locator {
namespace {

void crop(View& view, cv::Rect window, const Box& kept) {
  Matrix tokens(window.area(), view.tokens.cols());
  for (Index row = 0; row < window.height; ++row) {
    tokens.middleRows(row * window.width, window.width) =
        view.tokens.middleRows((window.y + row) * view.grid.width + window.x, window.width);
  }
  const cv::Mat picture = view.pyramid.front();
  const Box shares = kept.scaled(1.0 / view.grid.width, 1.0 / view.grid.height);
  view.grid = window.size();
  view.tokens = std::move(tokens);
  view.pyramid = pyramid_of(picture(pixel_window(shares, picture.size())).clone());
}

void crop(Drawn& drawn, cv::Size grid, const Box& kept) {
  // A thinner sliver is neither object nor background, like a crowd.
  constexpr double kLeastVisible = 0.2;
  const auto moved = [&](const Box& box) {
    return Box{box.x - kept.x, box.y - kept.y, box.w, box.h};
  };
  for (Box& crowd : drawn.crowds) crowd = moved(crowd);
  for (const auto& [box, label] : std::exchange(drawn.objects, {})) {
    if (share_inside(box, kept) >= kLeastVisible) {
      drawn.objects.push_back({clipped(moved(box), grid), label});
    } else {
      drawn.crowds.push_back(moved(box));
    }
  }
}

}  // namespace

void crop_at_random(View& view, Drawn& drawn, Random& random) {
  const auto margin = [&](int side) { return static_cast<int>(random.below(side / 4 + 1)); };
  const auto [width, height] = view.grid;
  const cv::Point first{margin(width), margin(height)};
  const cv::Point end{width - margin(width), height - margin(height)};
  const cv::Rect window(first, end);
  const Box kept = box_between(first.x, first.y, end.x, end.y);
  crop(view, window, kept);
  crop(drawn, window.size(), kept);
}

}  // namespace scene::locator
