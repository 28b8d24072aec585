#include "core/learning/classification.h"
#include "core/learning/codebook.h"
#include "core/learning/network.h"
#include "core/learning/pool.h"
#include "core/learning/projection.h"
#include "core/learning/ranking.h"
#include "tests/core/support.h"

namespace scene {
namespace {

TEST(Codebook, EveryPlantedClusterGetsWordsOfItsOwn) {
  Random random(1);
  ByteMatrix samples(5000, 8);
  for (Index row = 0; row < samples.rows(); ++row) {
    for (Index column = 0; column < 8; ++column)
      samples(row, column) = (column == row % 4 ? 100 : 0) + random.below(20);
  }
  Job job(2);
  const PointSet codebook = learn_codebook(samples, 16, 0, job);
  const std::vector<int32_t> words = codebook.index.nearest(cells(samples));
  for (Index row = 0; row < samples.rows(); ++row)
    ASSERT_GE(codebook.points(words[row], row % 4), 100);
}

TEST(Projection, FindsThePlantedSubspaceInAnyUnit) {
  for (const float unit : {1e-12F, 1.0F, 1e12F}) {
    Random random(2);
    const Matrix hidden = random_matrix(500, 3, random);
    const Matrix samples =
        unit * ((hidden * random_matrix(3, 100, random) + 0.01F * random_matrix(500, 100, random))
                    .array() +
                5);
    Job job;
    const Matrix found = learn_projection(samples, 3, 1, 0, job).apply(samples);
    EXPECT_LT(largest_difference(found.transpose() * found / 500, Matrix::Identity(3, 3)), 0.01);
    const Matrix centred = hidden.rowwise() - hidden.colwise().mean();
    EXPECT_LT(largest_difference(found * (found.transpose() * centred / 500), centred), 0.02);
  }
}

TEST(Projection, OneSampleGivesZeros) {
  Random random(3);
  Job job;
  const Projection projection = learn_projection(random_matrix(1, 60, random), 8, 0.5F, 0, job);
  EXPECT_TRUE(projection.apply(random_matrix(4, 60, random)).isZero());
}

TEST(Network, LearnsWhatNoLineSeparates) {
  Random random(4);
  const Matrix points = random_matrix(3000, 2, random);
  const auto target = [&](Index row) {
    return static_cast<int>(points(row, 0) * points(row, 1) > 0);
  };
  std::vector<Example> examples(2000);
  for (Index row = 0; row < 2000; ++row) examples[row] = {points.row(row).data(), target(row)};
  NetworkRecipe recipe;
  recipe.hidden = {32};
  recipe.epochs = 100;
  recipe.learning_rate = 0.01F;
  Job job;
  const Matrix logits = train_network(examples, 2, Row::Zero(2), recipe, 0, job).logits(points);
  int right = 0;
  for (Index row = 2000; row < 3000; ++row)
    right += (logits(row, 1) > logits(row, 0)) == (target(row) == 1) ? 1 : 0;
  EXPECT_GT(right, 960);
}

TEST(Network, WithoutExamplesGivesThePrior) {
  const Row log_prior = Eigen::RowVector3f(-1, -2, -3);
  NetworkRecipe recipe;
  recipe.hidden = {8};
  Job job;
  EXPECT_EQ(train_network({}, 4, log_prior, recipe, 0, job).logits(Matrix::Ones(1, 4)), log_prior);
}

TEST(Pool, RecoversPlantedWeightsOfEitherSign) {
  Random random(5);
  const Row log_prior = random_matrix(1, 6, random);
  Pool truth{.names = {"helps", "repels", "silent"}, .weights = Matrix(3, 2)};
  truth.weights << 1.5F, 0.5F, -2, 0, 0, 0;
  std::vector<LabelledTerms> examples(400);
  for (auto& [terms, labels] : examples) {
    terms.gates = random_matrix(50, 2, random);
    terms.gates.col(0).setOnes();
    terms.add("helps", random_matrix(50, 6, random));
    terms.add("repels", random_matrix(50, 6, random));
    terms.add("silent", Matrix::Zero(50, 6));
    const Matrix posterior = probabilities(truth.combine(terms), log_prior);
    for (Index row = 0; row < 50; ++row)
      labels.push_back(row % 10 == 0 ? -1 : draw_index(posterior.row(row), random));
  }
  Job job(2);
  const Pool fitted = fit_pool(examples, log_prior, job);
  EXPECT_TRUE(fitted.converged);
  EXPECT_LT(largest_difference(fitted.weights, truth.weights), 0.08);
}

TEST(Metrics, AveragePrecisionEqualsItsDefinitionWithTies) {
  Random random(6);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> positives(1 + random.below(8));
    std::vector<double> negatives(random.below(12));
    for (auto* scores : {&positives, &negatives})
      std::ranges::generate(*scores, [&] { return random.below(6); });
    double expected = 0;
    for (const double threshold : positives) {
      const auto reaches = [&](double score) { return score >= threshold; };
      const double hits = std::ranges::count_if(positives, reaches);
      expected += hits / (hits + std::ranges::count_if(negatives, reaches)) / positives.size();
    }
    EXPECT_NEAR(average_precision({positives, negatives}), expected, 1e-12);
  }
}

TEST(Metrics, AWorkedExampleWithAnUnknownLabel) {
  Matrix probabilities(4, 2);
  probabilities << 0.9F, 0.1F, 0.7F, 0.3F, 0.25F, 0.75F, 0.9F, 0.1F;
  Job job;
  const auto [summary, by_label] = score_classification(probabilities, std::array{0, 1, 1, 2}, job);
  EXPECT_EQ(summary.accuracy, 0.5);
  EXPECT_EQ(summary.top5_accuracy, 0.75);
  EXPECT_THAT(by_label, testing::ElementsAre(0.5, 1, 0));
  EXPECT_EQ(summary.mean_average_precision, 0.5);
  EXPECT_NEAR(summary.log_loss, -std::log(0.9 * 0.3 * 0.75 * 1e-15) / 4, 1e-6);
  EXPECT_NEAR(summary.calibration_error, (0.8 + 0.7 + 0.25) / 4, 1e-6);
}

}  // namespace
}  // namespace scene
