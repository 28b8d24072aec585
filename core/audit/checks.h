#pragma once

#include "core/audit/finding.h"
#include "core/corpus/predictions.h"

// The checks that need only one image.
namespace scene::audit {

struct Subject {
  Predictor& model;
  const ImageScenes& image;
  const ImageContent& content;
  const Query& query;
  // Empty where the labels are not judged.
  const Judgement& judgement;
  // Nothing where the model has no critic, or the image no picture.
  std::optional<Critique> critique = {};

  // With the image and, if there is one, the region and its label filled in.
  Finding finding(Kind kind, double score, const Region* region = nullptr) const;
};

// Every region of the image, in order. Crowds, and those that were not judged, have an empty
// opinion.
std::vector<std::pair<const Region*, LabelOpinion>> opinions_by_region(const ImageScenes& image,
                                                                       const Judgement& judgement);

// Wrong labels of regions and tags, and labels that the rest imply.
void check_labels(const Subject& subject, Findings& findings);
// Odd and duplicate boxes.
void check_boxes(const Subject& subject, Findings& findings, Job& job);
// Boxes that the critic finds missing, drawn badly or empty.
void check_critique(const Subject& subject, bool expects_boxes, Findings& findings);
// Whatever is at odds with a confident claim. What has no given label is missing from the image.
void check_claims(const Subject& subject, Findings& findings, Job& job);

// Of findings that say the same, keeps the likeliest.
void drop_repeats(Findings& findings);

}  // namespace scene::audit
