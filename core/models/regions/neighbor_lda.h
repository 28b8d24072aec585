#pragma once

#include <string>
#include <vector>

#include "core/learning/codebook.h"
#include "core/models/regions/scene_state.h"
#include "core/models/regions/settings.h"
#include "core/topics/topic_model.h"

namespace scene::vsim {

// The training regions among which neighbours are sought, fold by fold. They are known by image
// name and box, since ids belong to one database.
struct References {
  std::vector<std::string> images;
  std::vector<int32_t> image_of;
  std::vector<int32_t> label_of;
  // x, y, w, h.
  MatrixOf<double> boxes = MatrixOf<double>(0, 4);

  static void fields(auto& self, auto&& field) {
    field("images", self.images);
    field("image_of", self.image_of);
    field("label_of", self.label_of);
    field("boxes", self.boxes);
  }
  void restore() const;
};

// Nearest-neighbour LDA in one feature space.
struct NeighborLda {
  struct Part {
    TopicModel topics;
    // Topics x labels: P(true label | topic).
    Matrix label_given_topic;

    static void fields(auto& self, auto&& field) {
      field("topics", self.topics);
      field("label_given_topic", self.label_given_topic);
    }
  };

  std::string space;
  PointSet points;
  // The reference that each point is, and the point at which each fold starts; then their count.
  std::vector<int32_t> members;
  std::vector<int32_t> fold_starts;
  // Neighbours are the nearest `count` within the radius.
  int32_t count = 0;
  int32_t squared_radius = 0;
  // One for each fold, which never saw it, and last one that saw all.
  std::vector<Part> parts;

  // For each region, nearest first, from outside the scene's fold: this many, or the model's bag.
  std::vector<Neighborhood> nearest(const SceneState& scene, int wanted, Job& job) const;
  std::vector<Neighborhood> neighborhoods(const SceneState& scene, Job& job) const;
  // P(label | bag) for each region; a row of zeros for an empty bag.
  Matrix predict(const SceneState& scene, const std::vector<Neighborhood>& neighborhoods,
                 const References& references, const Settings& settings, Job& job) const;

  static void fields(auto& self, auto&& field) {
    field("space", self.space);
    field("points", self.points);
    field("members", self.members);
    field("fold_starts", self.fold_starts);
    field("count", self.count);
    field("squared_radius", self.squared_radius);
    field("parts", self.parts);
  }
  void restore() const;
};

// In the units of the standardised features.
double distance_of(const kernels::Neighbor& neighbor);

// The labelled regions of these scenes.
References collect_references(std::span<const Scene> scenes, std::span<const SceneState> states,
                              int folds);

struct LearntNeighbors {
  NeighborLda model;
  // Those of the reference scenes, which were needed anyway.
  std::vector<std::vector<Neighborhood>> neighborhoods;
};

// `states` are those from which the references were collected.
LearntNeighbors learn_neighbor_lda(const std::string& space, std::span<const SceneState> states,
                                   const References& references, Index labels,
                                   const Settings& settings, Job& job);

}  // namespace scene::vsim
