#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/base/box.h"
#include "core/base/job.h"

namespace scene {

struct Region {
  int64_t id = 0;
  Box box;
  // The given label, or empty.
  std::string label;
  // A group of objects under one outline. It is neither trained on nor evaluated.
  bool crowd = false;
};

// The regions of one image that come from one source. They are each other's context.
struct Scene {
  int64_t image_id = 0;
  std::string image;
  // The frame of the boxes. Zero where it is not stated.
  double width = 0;
  double height = 0;
  bool has_pixels = false;
  // Empty for the data set's own regions.
  std::string source;
  std::vector<Region> regions;
};

// The bulky side of a scene, which is read only while it is worked on.
struct SceneContent {
  struct OfRegion {
    // JSON as outline.h describes, or empty.
    std::string polygon;
    std::string mask;
    // The user's vectors, by space.
    std::map<std::string, std::vector<float>> vectors;
  };

  // The encoded picture, or empty.
  std::string pixels;
  std::vector<OfRegion> regions;
};

// Called only on the thread that started the work.
using ContentLoader = std::function<SceneContent(const Scene&)>;

// Loads the scenes' contents a bounded batch at a time, and runs the task on each in parallel.
// Every scene is one step of the job's current stage.
void for_each_content(std::span<const Scene> scenes, const ContentLoader& load, Job& job,
                      const std::function<void(size_t, const SceneContent&)>& task);

}  // namespace scene
