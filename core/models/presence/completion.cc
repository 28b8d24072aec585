#include "core/models/presence/completion.h"

namespace scene::vsim {

Matrix completion_inputs(const Presence& presence, const LabelledImage& image,
                         std::span<const int> taken) {
  constexpr Index kLabelColumns = 256;
  Matrix counts = image.counts.replicate(std::ssize(taken), 1);
  for (Index row = 0; row < counts.rows(); ++row) {
    if (taken[row] < counts.cols()) counts(row, taken[row]) = 0;
  }
  const Matrix labels = 4 * wrapped(counts, kLabelColumns).cwiseSqrt().cwiseSqrt();
  // Smaller, since a picture is remembered more easily than it is understood.
  const Matrix picture =
      presence.inputs(image.evidence, ImageEvidence::kPicture).replicate(counts.rows(), 1) / 2;
  const Matrix claims =
      presence.inputs(image.evidence, ImageEvidence::kClaims).replicate(counts.rows(), 1) / 2;
  return side_by_side({&labels, &picture, &claims});
}

FoldedNetwork learn_completion(const Presence& presence, std::span<const LabelledImage> images,
                               int folds, uint64_t seed, Job& job) {
  constexpr Index kMostCells = 20'000'000;
  const NetworkRecipe recipe{
      .hidden = {128}, .epochs = 12, .learning_rate = 4e-3F, .hidden_dropout = 0.2F};
  const auto none = static_cast<int>(presence.labels.size());
  std::vector<FoldedExamples> examples;
  for (Index cells = 0; examples.size() < images.size() && cells < kMostCells;) {
    const LabelledImage& image = images[examples.size()];
    std::vector taken{none};
    for (int label = 0; label < none; ++label) {
      if (image.counts(label) > 0) taken.push_back(label);
    }
    examples.push_back({image.evidence.fold, completion_inputs(presence, image, taken), taken});
    cells += examples.back().inputs.size();
    job.checkpoint();
  }
  Row counts(none + 1);
  counts << presence.labels.count_row(), static_cast<float>(presence.images);
  return train_folded(examples, folds, (counts / counts.sum()).array().log(), recipe, seed,
                      "learning which labels go together", job);
}

}  // namespace scene::vsim
