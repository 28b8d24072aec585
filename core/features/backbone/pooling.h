#pragma once

#include "core/features/backbone/backbone.h"
#include "core/features/looks.h"

// From a picture's tokens to features of its regions. Boxes are in fractions of the frame.
namespace scene::backbone {

// A Gaussian over the middles of some patches along one side, for a box's centre and side in
// patches.
Row bell(int first, int count, double centre, double side);

// A row for each box: the mean of its tokens, in which those near its middle and inside its outline
// count most.
Matrix pool_regions(const Tokens& tokens, std::span<const Box> boxes, const SceneContent& content,
                    cv::Size2d frame, Job& job);

// The plain mean of the last depth's tokens in a box.
Row pool_evenly(const Tokens& tokens, const Box& box);

// What pictures and regions are compared by: the last depth of a row of tokens, at length one.
Row looks_of(const Row& tokens);

// The embedder's network must outlive it.
Viewer viewer_of(const Embedder& embedder);

}  // namespace scene::backbone
