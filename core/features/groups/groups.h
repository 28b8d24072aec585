#pragma once

#include <functional>

#include "core/features/groups/overlap.h"

// Copies, augmented copies and frames of one shot. docs/groups.md describes the method.
namespace scene::groups {

// Pictures are taken in the order of their digests, so that their own order changes nothing. The
// overlap's first picture is the later one.
struct Link : Overlap {
  uint32_t later = 0;
  uint32_t earlier = 0;
  // On a backdrop, their thumbnails are alike where their labels are not. Either it is a copy with
  // other labels, or the things differ by less than a thumbnail shows.
  bool is_doubtful = false;
};

struct Groups {
  // For each picture, the first of its group.
  std::vector<uint32_t> first_of;
  // What holds the groups together. Those with one later picture are side by side.
  std::vector<Link> links;
};

// Training and each audit look at the same pictures. All keys are made of their digests.
struct Caches {
  Cache<PictureSummary> summaries{size_t{256} << 20};
  Cache<std::vector<Link>> links{size_t{64} << 20};
  Cache<double> differences{size_t{16} << 20};
};

// A picture's image, on the calling thread.
using ImageSource = std::function<ImageScenes(size_t picture)>;

// A blank or damaged picture is alone.
Groups find_groups(const Summaries& pictures, const ImageSource& image_of, Caches& caches,
                   Job& job);

// Groups::first_of, after any group of more than `most` is cut into stretches of linked pictures.
std::vector<uint32_t> cut_into_stretches(const Groups& groups, size_t most);

// For each picture, the first that these links connect it with.
std::vector<uint32_t> connect(size_t pictures, std::span<const Link> links);
// For each of those firsts, how many pictures have it.
std::vector<size_t> sizes_of(std::span<const uint32_t> first_of);

}  // namespace scene::groups
