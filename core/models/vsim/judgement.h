#pragma once

#include "core/models/regions/inference.h"
#include "core/models/vsim/model.h"

// What the model thinks of an image's given labels.
namespace scene::vsim {

// With the image's given labels counted.
LabelledImage labelled(const Model& model, const ImageScenes& image, ImageEvidence evidence);

// The labels of the tags that no region bears out, and for each, P(label, or none | the rest).
std::pair<std::vector<int>, Matrix> tags_left_out(const Model& model, const ImageScenes& image,
                                                  const LabelledImage& counted);

// These append an opinion for each region, and set those on the tags and on what is absent.
void judge_regions(const Model& model, std::span<const int> labels, const Matrix& joint,
                   const Matrix& appearance, Judgement& judgement);
void judge_tags(const Model& model, const ImageScenes& image, const LabelledImage& counted,
                Judgement& judgement);

// `scene_keys` are hash_of_inputs() of the judged scenes or, if there is none, of whole_picture().
uint64_t judgement_key(const ImageScenes& image, std::span<const uint64_t> scene_keys);

// An image that is as it was in training has its judgement stored in the model.
Judgement judge(const Model& model, const ImageScenes& image, const ImageContent& content, Job& job,
                const StateSource& prepared = {});

}  // namespace scene::vsim
