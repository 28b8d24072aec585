#pragma once

#include <array>
#include <map>

#include "core/base/json.h"
#include "core/models/vsim/model.h"

namespace scene::report {

// Counts what the report's tables and plots show, as the images go by.
class Tally {
 public:
  explicit Tally(const vsim::Model& model);

  void add(const ImageScenes& image, const Judgement& judgement);

  Json totals() const;
  // For each label, how often it is given in each split.
  Json label_counts() const;
  // The commonest pairs of a given label and another that the model prefers.
  Json confusions() const;
  // In bins of the top label's probability: its mean, and how often it is the given label.
  Json calibration() const;
  // The ids of the pictured images that show a topic best, best first.
  std::vector<int64_t> examples_of(Index topic) const;

 private:
  struct Bin {
    int64_t regions = 0;
    int64_t agreed = 0;
    double probability = 0;
  };

  void add_opinion(const LabelOpinion& opinion);
  void consider_as_example(const Scene& scene);

  const vsim::Model& model_;
  int64_t images_ = 0;
  int64_t regions_ = 0;
  size_t considered_ = 0;
  std::map<std::string, std::map<std::string, int64_t>> counts_;
  std::map<std::pair<int, int>, int64_t> confused_;
  std::vector<int64_t> judged_;
  std::array<Bin, 10> bins_{};
  // For each topic: the negated fit and the image, ascending.
  std::vector<std::vector<std::pair<float, int64_t>>> examples_;
};

}  // namespace scene::report
