#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "core/corpus/scene.h"
#include "core/formats/write/writer.h"

// From a corpus as it is stored to the data set that a writer takes.
namespace scene::writers {

// One label of a region, or a tag. A region's given label comes before the claims about it.
struct StoredObject {
  // None for a tag.
  std::optional<int64_t> region_id;
  DatasetObject object;
};

// Those of the source that was asked for. Without one: the given labels of one source, and no
// detection, since two sets of boxes for the same objects would spoil a data set.
std::vector<StoredObject> of_one_source(std::vector<StoredObject> stored,
                                        const std::optional<std::string>& asked, Losses& losses);

// A model's likeliest labels, by region.
using Results = std::unordered_map<int64_t, std::vector<Claim>>;

// With `results`, each region has those in place of its own label. They are used up.
void add_objects(std::vector<StoredObject> stored, Results* results, DatasetImage& image);

// For an image that has a picture: finds its extension and its size, where those are not known.
void consult_picture(DatasetImage& image, const std::function<std::string()>& read_pixels);

// If the image has gone to another split, the folder in its name that stood for the old one
// follows.
void leave_split(const std::string& old_split, DatasetImage& image);

// One JSON object from those that describe the data sets, such as COCO's info and licenses.
std::string merged_descriptions(const std::vector<std::string>& descriptions, Losses& losses);

}  // namespace scene::writers
