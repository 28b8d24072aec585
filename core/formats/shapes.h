#pragma once

#include <functional>

#include "core/formats/dataset.h"
#include "core/imaging/outline.h"

// The shapes of labelling tools, as polygons and masks.
namespace scene::formats {

Polygon corners_of(const Box& box);
Polygon ellipse_outline(cv::Point2d centre, double radius_x, double radius_y);
// Clockwise as it is displayed.
Polygon turned(Polygon polygon, cv::Point2d pivot, double degrees);

// Each of these also gives the object the box around the shape.
void set_polygons(DatasetObject& object, std::vector<Polygon> polygons);
// A line or loose points, which enclose nothing.
void set_points(DatasetObject& object, const Polygon& points);
// The box itself if it is upright, and else its turned corners.
void set_turned_box(DatasetObject& object, const Box& box, cv::Point2d pivot, double degrees);
// From the nonzero bytes of a picture of the whole image.
void set_mask(DatasetObject& object, const cv::Mat& pixels);

// Moves the corners of its box and of its polygons. A mask stays as it is.
void move_points(DatasetObject& object, const std::function<cv::Point2d(cv::Point2d)>& move);

// A mask of the whole image, with nothing in it.
cv::Mat blank_mask(const DatasetImage& image);
// Adds the nonzero bytes of `part`, whose corner lies at `offset`, as far as they are inside.
void paint(cv::Mat& pixels, const cv::Mat& part, cv::Point2d offset);
// Fails unless a mask of this size has some pixels, and is within the limit.
cv::Size mask_size(double width, double height);

}  // namespace scene::formats
