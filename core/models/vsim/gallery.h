#pragma once

#include "core/archive/archive.h"
#include "core/corpus/identities.h"
#include "core/topics/mixture_index.h"

namespace scene::vsim {

// The training images, searchable by their mixtures of topics.
struct Gallery {
  std::vector<std::string> images;
  MixtureIndex mixtures;
  // Empty in a model of version 1, which knows its images by name.
  Identities identities;

  static void fields(auto& self, auto&& field) {
    field("images", self.images);
    field("mixtures", self.mixtures);
    field("identities", self.identities);
  }
  void restore() const {
    require_intact(mixtures.points.index.size() == images.size(), "the training images");
  }
};

}  // namespace scene::vsim
