#pragma once

#include "core/corpus/scene.h"
#include "core/imaging/picture.h"

namespace scene {

// The frame of a scene's boxes: the stated one, or else the picture's unless it is empty, or else
// the least that holds the boxes.
cv::Size2d frame_of(const Scene& scene, cv::Size picture);

// The boxes in fractions of the frame, inside it, and never flat.
std::vector<Box> unit_boxes(const Scene& scene, cv::Size2d frame);

}  // namespace scene
