#include "core/imaging/picture.h"
#include "core/kernels/depthwise.h"
#include "core/learning/logistic.h"
#include "core/models/critic/calibration.h"
#include "core/models/locator/cropping.h"
#include "core/models/locator/edges.h"
#include "core/models/norms/slips.h"
#include "tests/core/support.h"

namespace scene {
namespace {

TEST(Depthwise, EqualsThePlainSumAndItsGradient) {
  Random random(1);
  for (const kernels::Stencil stencil : {kernels::Stencil{7, 5, 1}, {4, 9, 2}, {1, 2, 3}}) {
    const auto [across, down, step] = stencil;
    const Matrix map = random_matrix(across * down, 64, random);
    const Matrix errors = random_matrix(map.rows(), 64, random);
    const Matrix filters = random_matrix(kernels::kDepthwiseTaps, 64, random);
    Matrix sums = Matrix::Zero(map.rows(), 64);
    Matrix gradient = Matrix::Zero(filters.rows(), 64);
    kernels::add_filtered(stencil, map, filters, sums);
    kernels::add_filter_gradient(stencil, map, errors, gradient);
    for (int place = 0; place < map.rows(); ++place) {
      for (int tap = 0; tap < filters.rows(); ++tap) {
        const int x = place % across + (tap % 5 - 2) * step;
        const int y = place / across + (tap / 5 - 2) * step;
        if (x < 0 || y < 0 || x >= across || y >= down) continue;
        sums.row(place) -= map.row(y * across + x).cwiseProduct(filters.row(tap));
        gradient.row(tap) -= map.row(y * across + x).cwiseProduct(errors.row(place));
      }
    }
    EXPECT_LT(sums.cwiseAbs().maxCoeff(), 1e-4);
    EXPECT_LT(gradient.cwiseAbs().maxCoeff(), 1e-4);
  }
}

TEST(Edges, MovingByTheTrueOffsetsGivesTheTrueBox) {
  const Box drawn{2, 3, 4, 5};
  const Box truth{1.3, 3.9, 5.5, 3.2};
  Matrix wanted = Matrix::Zero(4, std::ssize(locator::kOffsets));
  locator::subtract_offsets(drawn, truth, wanted);
  EXPECT_NEAR(intersection_over_union(locator::moved(drawn, -wanted), truth), 1, 1e-5);
}

TEST(Calibration, RecoversThePlantedRateAndProbabilities) {
  // Sound cases and faults are logistic around -4 and 4.
  Random random(2);
  const auto draw = [&](double middle) {
    return static_cast<float>(middle + log_odds(random.uniform(), 1e-7));
  };
  for (const double rate : {0.02, 0.3}) {
    critic::Scores scores;
    std::vector<bool> is_fault;
    for (int index = 0; index < 40'000; ++index) {
      is_fault.push_back(random.uniform() < rate);
      scores.given.push_back(draw(is_fault.back() ? 4 : -4));
      scores.planted.push_back(draw(4));
    }
    const critic::Calibration fitted = critic::calibrate(scores);
    EXPECT_NEAR(fitted.rate / rate, 1, 0.15);
    double said = 0;
    double found = 0;
    for (size_t index = 0; index < is_fault.size(); ++index) {
      const double probability = fitted.probability(scores.given[index]);
      said += probability > 0.5 ? probability : 0;
      found += probability > 0.5 && is_fault[index] ? 1 : 0;
    }
    EXPECT_NEAR(found / said, 1, 0.1);
  }
}

TEST(Calibration, CountsFaultsThatThinOutTowardTheTopUpToTheUsualShare) {
  // The more an object looks like one, the less often it is skipped.
  Random random(3);
  critic::Scores scores;
  for (int index = 0; index < 20'000; ++index) {
    const auto looks = static_cast<float>(log_odds(random.uniform(), 1e-7));
    (random.uniform() < sigmoid(-3 * looks - 0.5) ? scores.given : scores.planted)
        .push_back(3 * looks);
  }
  const auto faults_if = [&](double usual_share) {
    scores.usual_share = usual_share;
    return critic::calibrate(scores).rate * static_cast<float>(scores.given.size());
  };
  EXPECT_GT(faults_if(0.07), 3 * faults_if(0));
  EXPECT_NEAR(faults_if(0.005), 0.005 * static_cast<double>(scores.planted.size()), 1);
}

TEST(Cropping, KeepsTokensPixelsAndBoxesTogether) {
  constexpr int kPatch = 8;
  const cv::Size grid(12, 9);
  const cv::Rect object(1, 1, 5, 4);
  cv::Mat picture = cv::Mat::zeros(grid * kPatch, CV_8UC3);
  picture({object.tl() * kPatch, object.br() * kPatch}) = cv::Scalar::all(255);
  locator::Sight sight{picture.size(), grid, MatrixOf<int8_t>(grid.area(), 1),
                       Row::Ones(grid.area()), encode_jpeg(picture)};
  for (int patch = 0; patch < grid.area(); ++patch)
    sight.levels(patch, 0) = object.contains({patch % grid.width, patch / grid.width}) ? 1 : 0;
  Random random(4);
  std::set<double> areas;
  for (int trial = 0; trial < 50; ++trial) {
    locator::View view(sight);
    locator::Drawn drawn{{{Box{1, 1, 5, 4}, 0}}};
    locator::crop_at_random(view, drawn, random);
    const Box box = drawn.objects.at(0).box;
    areas.insert(box.area());
    EXPECT_FLOAT_EQ(view.tokens.sum(), box.area());
    EXPECT_EQ(view.tokens(std::lround(box.y * view.grid.width + box.x), 0), 1);
    EXPECT_NEAR(cv::mean(view.pyramid.front())[0] / 255, box.area() / view.grid.area(), 0.03);
  }
  EXPECT_GT(areas.size(), 3);
}

TEST(Slips, AreTheAnnotatorsAndNotTheModelsOwnConfusions) {
  // Labels 0 and 1 are swapped in 8% of cases. Labels 2 and 3 are merely hard to tell apart.
  Random random(3);
  Matrix probabilities = Matrix::Zero(20'000, 4);
  std::vector<int> given;
  for (Index row = 0; row < probabilities.rows(); ++row) {
    const auto best = static_cast<int>(row % 4);
    const float doubt = best < 2 ? 0.01F * random.uniform() : std::pow(random.uniform(), 3.0F) / 2;
    probabilities(row, best) = 1 - doubt;
    probabilities(row, best ^ 1) = doubt;
    given.push_back(random.uniform() < (best < 2 ? 0.08F : doubt) ? best ^ 1 : best);
  }
  Job job;
  Row rates = Row::Zero(4);
  for (const vsim::Slip& slip : vsim::find_slips(probabilities, given, Row::Constant(4, 5000), job))
    rates(slip.truth) = slip.rate;
  EXPECT_NEAR(rates(0), 0.08, 0.02);
  EXPECT_NEAR(rates(1), 0.08, 0.02);
  EXPECT_LT(rates.tail(2).maxCoeff(), 0.005);
}

}  // namespace
}  // namespace scene
