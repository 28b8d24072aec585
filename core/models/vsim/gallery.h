#pragma once

#include "core/archive/archive.h"
#include "core/corpus/identities.h"
#include "core/models/vsim/looks_index.h"
#include "core/topics/mixture_index.h"

namespace scene::vsim {

// The training images, searchable by their mixtures of topics and by their looks.
struct Gallery {
  std::vector<std::string> images;
  MixtureIndex mixtures;
  // Empty in a model of version 1, which knows its images by name.
  Identities identities;
  // Empty there too, and where the model does not describe whole pictures.
  LooksIndex looks;

  static void fields(auto& self, auto&& field) {
    field("images", self.images);
    field("mixtures", self.mixtures);
    field("identities", self.identities);
    field("looks", self.looks);
  }
  void restore() const {
    const auto is_image = [this](size_t place) { return place < images.size(); };
    require_intact(mixtures.points.index.size() == images.size() &&
                       std::ranges::all_of(looks.places, is_image),
                   "the training images");
  }
};

}  // namespace scene::vsim
