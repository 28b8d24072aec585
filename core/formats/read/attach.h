#pragma once

#include "core/base/job.h"
#include "core/formats/dataset.h"

namespace scene::formats {

// What predictions are about: the images and labels that a database has.
struct KnownCorpus {
  struct Image {
    std::string name;
    std::string split;
    // As its COCO file had it, or empty.
    std::string id;
    // Zero where it is not known.
    double width = 0;
    double height = 0;
    // Of its picture, or zero.
    uint64_t digest = 0;
    // The given boxes, with their labels.
    std::vector<std::pair<std::string, Box>> boxes = {};
  };

  std::vector<Image> images;
  std::vector<DatasetLabel> labels;
};

// Gives predictions the names of the corpus's images and labels, in place of stems, ids and class
// numbers. Where those can be read in several ways, it takes the one that agrees best with the
// given boxes. What matches nothing is left out with a flaw, and it fails if that is all of it.
void attach(Dataset& predictions, const KnownCorpus& corpus, Job& job);

// Gives the images of another version of the corpus, or of a part that has been reworked, the names
// that the corpus has for them. They are found by name, else by picture, else by stem. The others
// stay as they are.
void attach_version(std::vector<Dataset>& datasets, const KnownCorpus& corpus);

}  // namespace scene::formats
