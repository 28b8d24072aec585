#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/base/job.h"

namespace scene {

// Images that must stay together.
struct SplitGroup {
  double images = 0;
  // How often each label is given in them.
  std::map<std::string, double> labels;
};

// For each group, the position of its split among the shares, which sum to one. Each split gets as
// near to its share of the images, and of each label, as the groups allow.
std::vector<size_t> stratify(std::span<const SplitGroup> groups, std::span<const double> shares,
                             uint64_t seed, Job& job);

}  // namespace scene
