#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/archive/archive.h"

namespace scene {

// The labels that a model knows. A label's number is its place in `names`.
struct Labels {
  // Ascending, with how many examples each had in training.
  std::vector<std::string> names;
  std::vector<int32_t> counts;

  static Labels of(const std::map<std::string, int32_t>& counted) {
    Labels labels;
    for (const auto& [name, count] : counted) {
      labels.names.push_back(name);
      labels.counts.push_back(count);
    }
    return labels;
  }

  Index size() const { return std::ssize(names); }
  const std::string& operator[](Index number) const { return names[number]; }
  // -1 for a label that is not among them.
  int number_of(const std::string& name) const {
    const auto found = std::ranges::lower_bound(names, name);
    return found != names.end() && *found == name ? static_cast<int>(found - names.begin()) : -1;
  }
  Row count_row() const {
    return Eigen::Map<const Eigen::RowVectorXi>(counts.data(), size()).cast<float>();
  }

  static void fields(auto& self, auto&& field) {
    field("names", self.names);
    field("counts", self.counts);
  }
  void restore() const {
    require_intact(!names.empty() && counts.size() == names.size() && std::ranges::min(counts) > 0,
                   "the labels");
  }
};

}  // namespace scene
