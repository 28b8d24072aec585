#include "core/features/sampling.h"

#include "tests/core/support.h"

namespace scene {
namespace {

// Each of ten pictures has four rows, which hold its number.
Samples<Matrix> sampled(const SamplingPlan& plan) {
  std::vector<Scene> scenes(10);
  for (Index index = 0; index < std::ssize(scenes); ++index) scenes[index].image_id = index;
  const auto draw = [](const Scene& scene, const SceneContent&, Sampler& sample) {
    return std::tuple(sample(Matrix(Matrix::Constant(4, 1, static_cast<float>(scene.image_id)))));
  };
  Job job;
  return sample_pictures<Matrix>(
      scenes, [](const Scene&) { return SceneContent(); }, plan, 0, job, draw);
}

TEST(Sampling, TheFirstPicturesGiveEqualShares) {
  const auto [rows] = sampled({.pictures = 3, .rows = 6}).rows;
  EXPECT_THAT(std::vector(rows.data(), rows.data() + rows.size()),
              testing::ElementsAre(0, 0, 1, 1, 2, 2));
}

TEST(Sampling, MorePicturesAreTakenWhileRowsAreTooFew) {
  EXPECT_EQ(sampled({.pictures = 3, .rows = 300, .least_rows = 13}).pictures, 6);
  EXPECT_EQ(sampled({.pictures = 3, .rows = 300, .least_rows = 150}).pictures, 10);
}

}  // namespace
}  // namespace scene
