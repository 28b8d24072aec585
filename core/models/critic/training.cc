#include "core/models/critic/training.h"

#include <ranges>

#include "core/base/hash.h"

namespace scene::critic {
namespace {

// The planted classes [first, first + count) of a network, which are one kind of fault.
struct Fault {
  Index first;
  Index count;
  Calibration* calibration;
  double usual_share = 0;
};

struct Task {
  std::vector<FoldedExamples> cases;
  Index classes;
  std::vector<Fault> faults;
  NetworkRecipe recipe;
  const char* stage;
  // For each picture, whether a planted fault leaves it without boxes.
  std::vector<bool> is_emptied = {};

  void add(const FoldedExamples& of_picture, bool empties_it) {
    if (of_picture.targets.empty()) return;
    cases.push_back(of_picture);
    is_emptied.push_back(empties_it);
  }
};

void fit_calibration(const Task& task, std::span<const Matrix> logits,
                     std::span<const std::vector<int>> targets, const Fault& fault) {
  Scores scores;
  scores.usual_share = fault.usual_share;
  for (size_t picture = 0; picture < task.cases.size(); ++picture) {
    const Row odds = log_odds_of(logits[picture], fault.first, fault.count);
    std::vector<float>& planted = task.is_emptied[picture] ? scores.unmatched : scores.planted;
    for (const auto& [target, value] : std::views::zip(targets[picture], cells(odds))) {
      if (target == kGiven) scores.given.push_back(value);
      if (target >= fault.first && target < fault.first + fault.count) planted.push_back(value);
    }
  }
  *fault.calibration = calibrate(std::move(scores));
}

// The corpus's own faults are among the given cases, and would teach that faults are usual. So it
// learns again, with each given case left out as often as it seems to be one.
FoldedNetwork learn(Task task, int folds, uint64_t seed, Job& job) {
  constexpr int kRounds = 3;
  const auto targets =
      task.cases | std::views::transform(&FoldedExamples::targets) | std::ranges::to<std::vector>();
  // Many cases need few epochs.
  constexpr size_t kCasesToShow = 600'000;
  const auto count = static_cast<size_t>(std::ranges::distance(targets | std::views::join));
  task.recipe.epochs = static_cast<int>(std::clamp<size_t>(kCasesToShow / count, 4, 16));
  Random random(seed);
  std::vector<Matrix> logits(task.cases.size());
  for (int round = 1;; ++round) {
    FoldedNetwork network = train_folded(task.cases, folds, Row::Zero(task.classes), task.recipe,
                                         seed, task.stage, job);
    job.for_each(logits.size(), [&](size_t picture) {
      logits[picture] = network.logits(task.cases[picture].inputs, task.cases[picture].fold);
    });
    job.for_each(task.faults.size(),
                 [&](size_t fault) { fit_calibration(task, logits, targets, task.faults[fault]); });
    if (round == kRounds) return network;
    for (const auto& [cases, of_cases, first] : std::views::zip(task.cases, logits, targets)) {
      cases.targets = first;
      for (const Fault& fault : task.faults) {
        const Row odds = log_odds_of(of_cases, fault.first, fault.count);
        for (const auto& [target, value] : std::views::zip(cases.targets, cells(odds))) {
          if (target == kGiven && random.uniform() < fault.calibration->probability(value))
            target = -1;
        }
      }
    }
  }
}

}  // namespace

Matrix usual_shapes(std::span<const locator::Lesson> lessons, Index labels) {
  // For each label: its boxes, and the sums of their shapes and of the squares.
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(labels, 5);
  for (const locator::Lesson& lesson : lessons) {
    for (const auto& [box, label] : lesson.drawn.objects) {
      const Eigen::Array2d shape = shape_of(box).cast<double>();
      if (label >= 0)
        sums.row(label) += Eigen::Array<double, 1, 5>(1, shape(0), shape(1), shape(0) * shape(0),
                                                      shape(1) * shape(1));
    }
  }
  // A rare label is taken to be like the rest, as if it had a few of their boxes.
  constexpr double kBorrowed = 3;
  sums.rowwise() += (kBorrowed * sums.colwise().sum() / std::max(1.0, sums.col(0).sum())).eval();
  const Eigen::ArrayXXd means = sums.rightCols(4).colwise() / sums.col(0).max(1);
  Matrix shapes(labels, 4);
  shapes << means.leftCols(2).cast<float>(),
      ((means.rightCols(2) - means.leftCols(2).square()).max(0) + 0.005).sqrt().cast<float>();
  return shapes;
}

float faults_to_plant(std::span<const locator::Lesson> lessons) {
  constexpr float kEnough = 20'000;
  float objects = 1;
  for (const locator::Lesson& lesson : lessons)
    objects += static_cast<float>(lesson.drawn.objects.size());
  return std::clamp(kEnough / objects, 0.1F, 3.0F);
}

void learn_to_criticise(std::span<const Hearing> hearings, int folds, uint64_t seed, Critic& critic,
                        Job& job) {
  // Objects without a box, for each that has one.
  constexpr double kUsuallyUnboxed = 0.07;
  const NetworkRecipe recipe{.hidden = {48}, .learning_rate = 4e-3F, .hidden_dropout = 0.1F};
  Task boxes{{},
             kBoxClasses,
             {{kMisdrawn, 2, &critic.odd}, {kStray, 1, &critic.empty}},
             recipe,
             "learning which boxes are drawn badly"};
  Task suspects{{},
                kSuspectClasses,
                {{kFound, 2, &critic.missing, kUsuallyUnboxed}},
                recipe,
                "learning which objects lack a box"};
  suspects.recipe.groups = {Testimony::company_columns()};
  for (const Hearing& hearing : hearings) {
    boxes.add(hearing.boxes, false);
    suspects.add(hearing.suspects, hearing.given_boxes.size() == 1);
  }
  if (boxes.cases.empty() || suspects.cases.empty()) return;
  critic.of_boxes = learn(std::move(boxes), folds, hash_of(seed, 0), job);
  critic.of_suspects = learn(std::move(suspects), folds, hash_of(seed, 1), job);
}

}  // namespace scene::critic
