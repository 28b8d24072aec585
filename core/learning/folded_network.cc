#include "core/learning/folded_network.h"

#include <algorithm>

#include "core/archive/archive.h"
#include "core/base/hash.h"
#include "core/kernels/elementwise.h"

namespace scene {

Matrix FoldedNetwork::logits(const Matrix& inputs, int fold) const {
  const auto chosen =
      fold < std::ssize(parts) ? std::span(parts).subspan(fold, 1) : std::span(parts);
  Matrix mean = Matrix::Zero(inputs.rows(), parts.front().classes());
  for (const Network& part : chosen) {
    require_intact(part.inputs() == inputs.cols() && part.classes() == mean.cols(),
                   "a network's shape");
    mean += part.logits(inputs) / chosen.size();
  }
  return mean;
}

Matrix FoldedNetwork::predict(const Matrix& inputs, int fold) const {
  Matrix rows = logits(inputs, fold);
  for (Index row = 0; row < rows.rows(); ++row) kernels::softmax_in_place(row_cells(rows, row));
  kernels::log_in_place(cells(rows));
  return rows;
}

FoldedNetwork train_folded(std::span<const FoldedExamples> scenes, int folds, const Row& log_prior,
                           const NetworkRecipe& recipe, uint64_t seed, const std::string& stage,
                           Job& job) {
  std::vector<std::vector<Example>> examples(folds);
  size_t steps = 0;
  for (int fold = 0; fold < folds; ++fold) {
    for (const FoldedExamples& scene : scenes) {
      for (Index row = 0; scene.fold != fold && row < scene.inputs.rows(); ++row) {
        const float* inputs = scene.inputs.row(row).data();
        if (scene.targets.empty()) {
          examples[fold].push_back({inputs, -1, scene.present.row(row).data()});
        } else if (scene.targets[row] >= 0) {
          examples[fold].push_back({inputs, scene.targets[row]});
        }
      }
    }
    steps += recipe.steps(examples[fold].size());
  }
  FoldedNetwork network{std::vector<Network>(folds)};
  job.begin(stage, steps);
  job.for_each(folds, [&](size_t fold) {
    network.parts[fold] = train_network(std::move(examples[fold]), scenes.front().inputs.cols(),
                                        log_prior, recipe, hash_of(seed, fold), job);
  });
  return network;
}

}  // namespace scene
