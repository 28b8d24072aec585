#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include "core/base/hash.h"
#include "core/corpus/scene.h"
#include "core/learning/codebook.h"

// Samples of pictures' descriptors, for learning codebooks from.
namespace scene {

struct SamplingPlan {
  const char* stage = "learning codebooks";
  // The first `pictures` give equal shares of about this many rows.
  Index pictures = 300;
  Index rows = 0;
  Index most_of_picture = std::numeric_limits<Index>::max();
  // While the first sample has fewer rows than this, as many pictures again are taken.
  Index least_rows = 0;
};

// One picture's part in the samples. It does not depend on the number of threads.
struct Sampler {
  Random random;
  Index share = 0;

  template <class Dense>
  Dense operator()(const Dense& rows) {
    return sample_rows(rows, share, random);
  }
};

template <class... Dense>
struct Samples {
  size_t pictures = 0;
  std::tuple<Dense...> rows;
};

// draw(scene, content, sampler) gives a tuple of one picture's rows for each sample, and may run on
// any thread. There must be a scene, and each has a picture.
template <class... Dense>
Samples<Dense...> sample_pictures(std::span<const Scene> scenes, const ContentLoader& load,
                                  const SamplingPlan& plan, uint64_t seed, Job& job,
                                  const auto& draw) {
  const Index batch = std::min(std::ssize(scenes), plan.pictures);
  const Index share = std::min(plan.rows / batch, plan.most_of_picture);
  std::tuple<std::vector<Dense>...> parts;
  size_t taken = 0;
  Index rows = 0;
  job.begin(plan.stage, plan.least_rows > 0 ? 0 : batch);
  do {
    const size_t first = taken;
    taken = std::min<size_t>(scenes.size(), first + batch);
    std::apply([&](auto&... part) { (part.resize(taken), ...); }, parts);
    for_each_content(scenes.subspan(first, taken - first), load, job,
                     [&](size_t offset, const SceneContent& content) {
                       const size_t index = first + offset;
                       Sampler sampler{Random(hash_of(seed, index)), share};
                       std::apply([&](auto&... part) { return std::tie(part[index]...); }, parts) =
                           draw(scenes[index], content, sampler);
                     });
    for (size_t index = first; index < taken; ++index) rows += std::get<0>(parts)[index].rows();
  } while (rows < plan.least_rows && taken < scenes.size());
  return {taken, std::apply([](auto&... part) { return std::tuple(stacked(part)...); }, parts)};
}

}  // namespace scene
