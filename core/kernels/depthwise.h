#pragma once

#include "core/base/matrix.h"

// A convolution of 5 x 5 taps in which each channel has a filter of its own. A map has a row for
// each place of its grid, row by row, and is zero outside. Filters have a row for each tap.
namespace scene::kernels {

constexpr Index kDepthwiseTaps = 25;
// The channels are a multiple of this.
constexpr Index kDepthwiseChannels = 32;

struct Stencil {
  int across = 0;
  int down = 0;
  // The distance between taps.
  int dilation = 1;
};

// out += the filtered map.
void add_filtered(Stencil stencil, const Matrix& map, const Matrix& filters, Matrix& out);

// gradient += that of the filters, given the errors of the filtered map.
void add_filter_gradient(Stencil stencil, const Matrix& map, const Matrix& errors,
                         Matrix& gradient);

}  // namespace scene::kernels
