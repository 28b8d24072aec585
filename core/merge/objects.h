#pragma once

#include <optional>
#include <vector>

#include "core/base/job.h"
#include "core/merge/memory.h"

// Which of an image's objects are which of those that it had when it was last read.
namespace scene::merge {

struct ObjectMatch {
  struct Keys {
    uint64_t now = 0;
    // Nothing for a new object.
    std::optional<uint64_t> previous;
  };

  std::vector<Keys> objects;
  std::vector<uint64_t> removed;
};

// The image is settled. `known` is null if it is new.
ObjectMatch match_objects(const formats::DatasetImage& image, const KnownImage* known,
                          Memory& memory, Job& job);

// A hash of the picture's digest and of what the objects say, whatever their order and their
// attributes.
uint64_t version_of(const formats::DatasetImage& image, std::optional<uint64_t> picture);

}  // namespace scene::merge
