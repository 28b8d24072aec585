#pragma once

#include "core/base/json.h"
#include "core/formats/files.h"
#include "core/formats/write/writer.h"
#include "core/imaging/outline.h"

// The JSON that is stored with an image or an object. Users can edit it, so these may fail.
namespace scene::writers {

inline Json attributes_of(const std::string& text) {
  return text.empty() ? Json::object() : parse_json(text, "its attributes");
}

inline std::vector<Polygon> polygons_of(const DatasetObject& object) {
  if (object.polygon.empty()) return {};
  size_t unusable = 0;
  return parse_polygons(parse_json(object.polygon, "its polygon"), unusable);
}

inline RunMask mask_of(const DatasetObject& object) {
  return RunMask::parse(parse_json(object.mask, "its mask"));
}

// Its polygon, if it has one that labelling tools can take for the whole object.
inline Polygon sole_polygon(const DatasetObject& object, Losses& losses) {
  const std::vector<Polygon> parts = polygons_of(object);
  if (parts.size() == 1 && edge_distance(bounds_of(parts), object.box.value_or(Box())) <= kSameEdge)
    return parts.front();
  if (!parts.empty() || !object.mask.empty())
    ++losses
        ["Masks, and outlines that have several parts or do not fit their box, written as boxes"];
  return {};
}

// What a labelling tool's file has no place for.
inline void count_extras(const DatasetImage& image, Losses& losses) {
  for (const DatasetObject& object : image.objects) {
    if (object.crowd) ++losses["Crowds, written as single objects"];
    if (!object.attributes.empty()) ++losses["Ids and attributes of regions, left out"];
  }
  if (!image.attributes.empty()) ++losses["Ids and attributes of images, left out"];
}

// Calls write(image) for each, and names the image if it fails.
template <class Write>
void write_images(const Dataset& dataset, Job& job, const Write& write) {
  job.begin("writing annotations", dataset.images.size());
  for (const DatasetImage& image : dataset.images) {
    formats::within([&] { write(image); }, "image '", image.name, "'");
    job.advance();
  }
}

}  // namespace scene::writers
