#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/box.h"
#include "core/base/job.h"

namespace scene {

// What a detector or a classifier says. It is evidence, and never truth.
struct Claim {
  std::string label;
  double score = 0;

  auto operator<=>(const Claim&) const = default;
};

struct Region {
  int64_t id = 0;
  Box box;
  // The given label, or empty.
  std::string label = {};
  // A group of objects under one outline. It is neither trained on nor judged.
  bool crowd = false;
  // Of its outline, where the data set states it.
  std::optional<double> area = {};
  bool outlined = false;
  std::vector<Claim> claims = {};

  bool is_judged() const { return !label.empty() && !crowd; }
};

struct BoxClaim {
  Box box;
  Claim claim;
};

// The regions of one image that come from one source. They are each other's context.
struct Scene {
  int64_t image_id = 0;
  std::string image;
  std::string split = {};
  // The frame of the boxes. Zero where it is not stated.
  double width = 0;
  double height = 0;
  bool has_pixels = false;
  // Given labels of the whole image, and claims about it. Both are ascending.
  std::vector<std::string> tags = {};
  std::vector<Claim> claims = {};
  // Empty for the data set's own regions.
  std::string source = {};
  std::vector<Region> regions = {};
  // The claims about boxes that this scene may take as evidence. See share_claims().
  std::vector<BoxClaim> box_claims = {};
  // The labels that the data set marks as absent here, or as not exhaustively labelled.
  std::vector<std::string> excused = {};

  // Whether the regions come from a detector, and so may be no objects at all.
  bool is_detections() const;
  // Whether some region has a label that is trained on and judged.
  bool is_judged() const;
};

// The same image with one region that covers it, through which its picture's features are found.
Scene whole_picture(const Scene& scene);

// The scenes of one image: at least one, which may be empty, and the data set's own first.
using ImageScenes = std::vector<Scene>;

// Sets box_claims. Detections see those of their own source, and other regions see all.
void share_claims(ImageScenes& image);
// The image's tags and its regions' labels, with repeats.
std::vector<std::string> given_labels(const ImageScenes& image);
// The same without crowds: those that are trained on and judged.
std::vector<std::string> judged_labels(const ImageScenes& image);
// The regions that stand for what is truly there: those of the first source that is no detector.
std::span<const Region> true_regions(const ImageScenes& image);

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
  // The picture as the backbone in use sees it, where that is stored.
  std::string embedding = {};

  // The same picture, with this many plain boxes in place of its regions.
  SceneContent with_boxes(size_t count) const {
    return {pixels, std::vector<OfRegion>(count), embedding};
  }
};

// One for each of an image's scenes.
using ImageContent = std::vector<SceneContent>;

// Called only on the thread that started the work.
using ContentLoader = std::function<SceneContent(const Scene&)>;

// These load the contents a bounded batch at a time, and run the task on each in parallel. Every
// scene, or image, is one step of the job's current stage.
void for_each_content(std::span<const Scene> scenes, const ContentLoader& load, Job& job,
                      const std::function<void(size_t, const SceneContent&)>& task);
void for_each_image(std::span<const ImageScenes> images, const ContentLoader& load, Job& job,
                    const std::function<void(size_t, const ImageContent&)>& task);

}  // namespace scene
