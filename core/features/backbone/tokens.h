#pragma once

#include <opencv2/core/mat.hpp>

#include "core/features/backbone/transformer.h"

namespace scene::backbone {

// How a backbone sees one picture. A row has the tokens of each depth, side by side.
struct Tokens {
  // In pixels as it is displayed, and in patches.
  cv::Size picture;
  cv::Size grid;
  // The class token, and the mean of the patches.
  Matrix whole;
  // Row by row.
  Matrix patches;
};

// The patches of a picture that is scaled to the area of a square `resolution` pixels wide.
cv::Size grid_for(cv::Size picture, int resolution, int patch);

Tokens see(const Transformer& network, const cv::Mat& rgb, cv::Size grid, Job& job);

}  // namespace scene::backbone
