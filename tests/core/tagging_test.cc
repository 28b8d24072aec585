#include <turbojpeg.h>

#include <memory>

#include "core/learning/fisher.h"
#include "core/learning/linear.h"
#include "core/models/tagger/appearance.h"
#include "core/models/tagger/dictionary.h"
#include "tests/core/support.h"

namespace scene::tagging {
namespace {

// The first class depends on the first two inputs, and no row has the second.
struct Classes {
  explicit Classes(Random random)
      : inputs(random_matrix(200, 5, random)), present(Matrix::Zero(200, 2)) {
    for (Index row = 0; row < inputs.rows(); ++row)
      present(row, 0) = inputs(row, 0) - inputs(row, 1) + random.between(-1, 1) > 0.7F ? 1 : 0;
  }
  Matrix inputs;
  Matrix present;
};

TEST(Linear, TheSvmIsAtTheMinimumOfItsObjective) {
  const auto [inputs, present] = Classes(Random(1));
  constexpr float kCost = 0.1F;
  Job job;
  const Network::Layer svm = fit_svm(inputs, present, kCost, 0, job);
  Row gradient = svm.weights.col(0).transpose();
  float bias_gradient = svm.bias(0);
  for (Index row = 0; row < inputs.rows(); ++row) {
    const float sign = 2 * present(row, 0) - 1;
    const auto alike = static_cast<float>((present.col(0).array() == present(row, 0)).count());
    const float slack =
        std::max(0.0F, 1 - sign * (inputs.row(row).dot(svm.weights.col(0)) + svm.bias(0)));
    const float pull = kCost * static_cast<float>(inputs.rows()) / alike * slack * sign;
    gradient -= pull * inputs.row(row);
    bias_gradient -= pull;
  }
  EXPECT_GT(svm.weights(0, 0), 0.5F);
  EXPECT_LT(std::max(gradient.norm(), std::abs(bias_gradient)), 0.1F);
  EXPECT_TRUE(svm.weights.col(1).isZero());
}

TEST(Linear, NaiveBayesGivesTheLogOddsOfItsGaussians) {
  const auto [inputs, present] = Classes(Random(2));
  const Eigen::ArrayXf with = present.col(0);
  const Eigen::ArrayXf without = 1 - with;
  Eigen::ArrayXf expected =
      Eigen::ArrayXf::Constant(with.size(), std::log(with.sum() / without.sum()));
  for (const Eigen::ArrayXf values : inputs.colwise()) {
    const Eigen::ArrayXf from_with = (values - (values * with).sum() / with.sum()).square();
    const Eigen::ArrayXf from_without =
        (values - (values * without).sum() / without.sum()).square();
    expected +=
        (from_without - from_with) / (2 * (with * from_with + without * from_without).mean());
  }
  const Matrix logits = Network{{fit_naive_bayes(inputs, present)}}.logits(inputs);
  EXPECT_LT(largest_difference(logits.col(0), expected.matrix()), 1e-3F);
  EXPECT_TRUE(logits.col(1).isZero());
}

TEST(Fisher, EqualsTheSumOfEachDescriptorsPart) {
  Random random(3);
  Job job;
  const FisherEncoder encoder = learn_fisher_encoder(random_matrix(500, 6, random), 4, 3, 0, job);
  const Matrix descriptors = random_matrix(40, 6, random);
  const Matrix projected = encoder.projection.apply(descriptors);
  const std::vector<int32_t> words = assign(encoder.centres, search_points(projected, 7, 64), job);
  Matrix sums = Matrix::Zero(6, 4);
  for (Index row = 0; row < projected.rows(); ++row) {
    const int word = words[row];
    const Row z = (projected.row(row) - encoder.means.row(word))
                      .cwiseProduct(encoder.inverse_spreads.row(word));
    sums.row(word) += z;
    sums.row(3 + word).array() += (z.array().square() - 1) / std::sqrt(2.0F);
  }
  const Matrix roots = sums.array().sign() * sums.array().abs().sqrt();
  EXPECT_LT(largest_difference(encoder.encode(descriptors),
                               roots.reshaped<Eigen::RowMajor>().transpose().normalized()),
            2e-3F);
  EXPECT_TRUE(encoder.encode(Matrix(0, 6)).isZero());
}

std::string noisy_jpeg(int side, Random random) {
  const ByteMatrix grey = random_matrix(side, side, random, 0, 255).cast<uint8_t>();
  const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy);
  auto size = tjBufSize(side, side, TJSAMP_GRAY);
  std::vector<uint8_t> jpeg(size);
  uint8_t* start = jpeg.data();
  EXPECT_EQ(tjCompress2(encoder.get(), grey.data(), side, 0, side, TJPF_GRAY, &start, &size,
                        TJSAMP_GRAY, 80, TJFLAG_NOREALLOC),
            0);
  return {start, start + size};
}

TEST(Appearance, Version1KeepsItsCoarserDecoding) {
  const std::vector<Scene> scenes(8);
  const std::string jpeg = noisy_jpeg(700, Random(0));
  uint64_t seed = 0;
  const auto load = [&](const Scene&) { return SceneContent{noisy_jpeg(96, Random(++seed)), {}}; };
  Job job;
  Appearance appearance = learn_appearance(scenes, load, 0, job, [](auto&&...) {}).appearance;
  WorkingPicture shared(jpeg);
  WorkingPicture coarse(decode_picture(jpeg, kWordMapPixels).rgb);
  const Row expected = appearance.features_of(coarse);
  EXPECT_NE(appearance.features_of(shared), expected);
  appearance.recipe.version = 1;
  EXPECT_EQ(appearance.features_of(shared), expected);
}

TEST(Edges, TopicsAreRecoveredFromWhichWordsAreJoined) {
  // Two topics of four words each, mixed in every image.
  Random random(4);
  std::vector<Document> histograms;
  for (int image = 0; image < 200; ++image) {
    std::vector<int32_t> pairs(60);
    for (int32_t& pair : pairs) {
      const int first = random.uniform() < (image % 2 == 0 ? 0.3F : 0.7F) ? 0 : 4;
      pair = words::pair_term(first + random.below(4), first + random.below(4));
    }
    histograms.push_back(count_terms(pairs));
  }
  Job job;
  const counts::Model topics = learn_topics(
      histograms, {.codebook = {.words = 8}, .graph = {}, .pairs = kEdges, .topics = 2}, job);
  const Index low = topics.weights_of(0)(0) > topics.weights_of(1)(0) ? 0 : 1;
  EXPECT_GT(topics.weights_of(low).head(4).sum(), 0.97F);
  EXPECT_GT(topics.weights_of(1 - low).tail(4).sum(), 0.97F);
  EXPECT_GT(mixture_of(topics, kEdges, {{words::pair_term(0, 3), 1000}})(low), 0.8F);
}

TEST(LabelTopics, ScoresFollowTheWordsAndNotTheirNumber) {
  Random random(5);
  std::vector<Document> histograms;
  Matrix present = Matrix::Zero(90, 4);
  std::vector<Index> chosen;
  for (int image = 0; image < 90; ++image) {
    std::vector<int32_t> found(40);
    for (int32_t& word : found) word = 5 * (image % 3) + random.below(5);
    histograms.push_back(count_terms(found));
    present(image, image % 3) = 1;
    chosen.push_back(image);
  }
  Job job;
  const LabelTopics learnt = learn_label_topics(histograms, present, chosen,
                                                {.codebook = {}, .graph = {}, .topics = 6}, job);
  const Row scores = learnt.scores_of({{5, 1}, {7, 2}});
  // The label has a third of all tokens, and all of these.
  EXPECT_NEAR(scores(1), std::log(3.0), 0.1);
  EXPECT_LT(std::max(scores(0), scores(2)), -1);
  EXPECT_EQ(scores(3), 0);
  EXPECT_LT(largest_difference(learnt.scores_of({{5, 100}, {7, 200}}), scores), 1e-5F);
}

}  // namespace
}  // namespace scene::tagging
