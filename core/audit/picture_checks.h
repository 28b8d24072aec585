#pragma once

#include <span>

#include "core/audit/finding.h"
#include "core/audit/verdicts.h"
#include "core/corpus/corpus.h"
#include "core/features/groups/copies.h"

// The checks that compare each picture with all others. They use no model.
namespace scene::audit {

struct SummarisedImage {
  int64_t id = 0;
  std::string name;
  std::string split;
  uint64_t digest = 0;
  // Pictures are numbered as they come into the database.
  int64_t arrival = 0;
  std::shared_ptr<const PictureSummary> picture = {};
};

// Sets each image's summary. The corpus can read them all.
void summarise(std::span<SummarisedImage> images, Corpus& corpus, groups::Caches& caches, Job& job);

// Blank, dark, blurred or broken pictures. One that is no worse than most is not listed.
void check_quality(std::span<const SummarisedImage> images, const Query& query, Findings& findings);

// Which images show the same. All numbers are places in `images`.
struct Kinship {
  // Those in train first, and then by id: the order in which they deserve to stay.
  std::vector<SummarisedImage> images;
  groups::Groups groups;
  std::vector<groups::Copy> copies;
  // For each image, the first that it is surely the same as. Mostly that is itself.
  std::vector<uint32_t> original_of;

  static Kinship of(std::vector<SummarisedImage> images, Corpus& corpus, groups::Caches& caches,
                    Job& job);
};

// One finding for the copies of a picture in a split, and one for a group that is in several.
void check_copies(const Kinship& kinship, const Query& query, const Verdicts& verdicts,
                  Findings& findings);

}  // namespace scene::audit
