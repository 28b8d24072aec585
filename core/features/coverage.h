#pragma once

#include "core/features/looks.h"

// Which pictures to label next: those that make the labelled ones stand best for all the rest.
namespace scene {

// Of each kind, labelled and not, no more pictures than this are compared.
constexpr size_t kMostPicturesCompared = 4096;

struct PictureToLabel {
  int64_t image_id = 0;
  std::string image;
  // How many unlabelled pictures, itself included, it is more like than any labelled or earlier
  // one.
  int64_t stands_for = 0;
};

// Among the images of `chosen` that have a picture and no given label, the best first. Labelled
// ones count wherever they are in `whole`.
std::vector<PictureToLabel> choose_to_label(Corpus& chosen, Corpus& whole, const Viewer& viewer,
                                            size_t count, uint64_t seed, Job& job);

}  // namespace scene
