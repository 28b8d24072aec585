#include "core/formats/read/settle.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/formats/files.h"
#include "core/formats/shapes.h"
#include "core/imaging/outline.h"
#include "core/imaging/picture.h"

namespace scene::formats {
namespace {

constexpr double kAssumedSide = 1000;
// Tools differ by a pixel in where an edge is.
constexpr double kEdgeTolerance = 1;

void turn_objects(DatasetImage& image, const PictureFacts& picture) {
  for (DatasetObject& object : image.objects) {
    move_points(object, [&](cv::Point2d point) {
      return picture.orientation.display(point, picture.size);
    });
    if (object.mask.empty()) continue;
    const RunMask stored = RunMask::parse(parse_json(object.mask, "mask"));
    const cv::Mat turned = picture.orientation.display(stored.to_pixels(stored.size));
    object.mask = RunMask::from_pixels(turned, {}, turned.size()).to_json();
  }
}

void settle_frame(DatasetImage& image, const std::optional<PictureFacts>& picture,
                  cv::Size2d earlier_frame) {
  const cv::Size2d stated(image.width, image.height);
  cv::Size2d frame = stated.empty() ? cv::Size2d() : stated;
  if (picture) {
    const cv::Size2d displayed = picture->size;
    if (stated.empty() || stated == displayed) {
      frame = displayed;
    } else if (stated == cv::Size2d(picture->orientation.display(picture->size))) {
      turn_objects(image, *picture);
      frame = displayed;
    } else {
      add_flaw(image.flaw, concat("its stated size is ", stated.width, " x ", stated.height,
                                  " and its picture is ", displayed.width, " x ", displayed.height,
                                  "; the picture is stretched to the stated size"));
    }
  } else if (image.normalised && stated.empty() && !earlier_frame.empty()) {
    frame = earlier_frame;
  } else if (image.normalised && stated.empty()) {
    frame = {kAssumedSide, kAssumedSide};
    add_flaw(image.flaw, "its size is unknown, so its boxes are in a 1000 x 1000 frame");
  }
  image.width = frame.width;
  image.height = frame.height;
}

void check_box(DatasetObject& object, const DatasetImage& image) {
  if (!object.box) return;
  const Box& box = *object.box;
  if (box.w == 0 || box.h == 0) add_flaw(object.flaw, "its box is flat");
  if (box.x < -kEdgeTolerance || box.y < -kEdgeTolerance ||
      (image.width > 0 && (box.right() > image.width + kEdgeTolerance ||
                           box.bottom() > image.height + kEdgeTolerance))) {
    add_flaw(object.flaw, "its box reaches past the edge of the image");
  }
}

}  // namespace

FoundPicture read_picture(const DatasetImage& image, const KnownPictures& known) {
  FoundPicture found;
  try {
    if (image.picture.empty()) fail("it was not found");
    found.bytes = image.extract_picture != nullptr ? image.extract_picture(image.picture)
                                                   : read_bytes(image.picture);
    const uint64_t digest = hash_of(found.bytes);
    if (const auto earlier = known.find(digest); earlier != known.end()) {
      found.facts = earlier->second;
    } else {
      // Only decoding shows that a picture is whole.
      const Picture picture = decode_picture(found.bytes, 1);
      found.facts = {digest, picture.size, picture.orientation};
    }
  } catch (const Error& error) {
    found = {.bytes = {}, .facts = {}, .failure = error.what()};
  }
  return found;
}

void settle_image(DatasetImage& image, const FoundPicture& picture, cv::Size2d earlier_frame) {
  for (DatasetObject& object : image.objects) {
    if (object.score && object.label.empty()) {
      add_flaw(object.flaw,
               concat("its score, ", *object.score, ", was left out: it has no label"));
      object.score.reset();
    }
    if (!object.box || (object.box->w >= 0 && object.box->h >= 0)) continue;
    add_flaw(object.flaw, "its box had a negative size, so its corners were swapped");
    object.box =
        box_between(object.box->x, object.box->y, object.box->right(), object.box->bottom());
  }
  if (!picture.failure.empty() && !image.is_attached)
    add_flaw(image.flaw, "its picture was not imported: " + picture.failure);
  settle_frame(image, picture.facts, earlier_frame);
  for (DatasetObject& object : image.objects) {
    if (image.normalised) {
      move_points(object, [&](cv::Point2d point) {
        return cv::Point2d(point.x * image.width, point.y * image.height);
      });
    }
    check_box(object, image);
  }
}

uint64_t digest_of(const Dataset& dataset, const std::string& source) {
  Hash hash;
  // Flaws have rows too, so their number moves the rows after them.
  hash.add(source).add(dataset.flaws.size()).add(dataset.attributes.empty());
  for (const DatasetLabel& label : dataset.labels)
    hash.add(label.name).add(label.number.value_or(-1)).add(label.attributes);
  for (const DatasetImage& image : dataset.images) {
    hash.add(image.name).add(image.split).add(image.width).add(image.height).add(image.attributes);
    for (const DatasetObject& object : image.objects) {
      const Box box = object.box.value_or(Box{0, 0, -1, -1});
      hash.add(hash_of(object.label, box.x, box.y, box.w, box.h, object.polygon, object.mask,
                       object.score.has_value(), object.score.value_or(0), object.crowd,
                       object.area.value_or(-1), object.source, object.attributes));
    }
  }
  return hash.value();
}

}  // namespace scene::formats
