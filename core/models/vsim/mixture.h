#pragma once

#include "core/models/presence/image_evidence.h"
#include "core/models/vsim/model.h"

// An image's paths through the topics of the whole model: super-topics x topics, summing to one.
namespace scene::vsim {

Matrix mixture_of_labels(const Model& model, std::vector<int> labels);

// From the regions of the image's first source, each by its label if that may be used, and else by
// its posterior. Without regions, or in a model of tags, from its tags or the labels that are
// likely to be present.
Matrix image_mixture(const Model& model, const ImageScenes& image, const ImageContent& content,
                     bool use_labels, const PosteriorSource& posterior_of, Job& job);

}  // namespace scene::vsim
