#pragma once

#include <map>

#include "core/corpus/predictions.h"

namespace scene::report {

// Keeps the few regions or tagged pictures that show each label best, as the images go by.
class Examples {
 public:
  struct Example {
    float fit;
    int64_t image_id;
    std::optional<int64_t> region_id;
  };

  // `tags` are the labels that the judgement's tags are numbered by.
  void add(const ImageScenes& image, const Judgement& judgement, const Labels& tags);
  // By label, the best first.
  const std::map<std::string, std::vector<Example>>& all() const { return best_; }

 private:
  void offer(const std::string& label, const Example& example);

  std::map<std::string, std::vector<Example>> best_;
};

}  // namespace scene::report
