#include "core/learning/folds.h"

#include <algorithm>
#include <map>

#include "core/archive/archive.h"
#include "core/base/hash.h"
#include "core/kernels/elementwise.h"

namespace scene {

ImageKey ImageKey::of(const Scene& scene, const SceneContent& content) {
  const uint64_t name = hash_of(scene.image);
  return {name, content.pixels.empty() ? name : hash_of(content.pixels)};
}

FoldMap FoldMap::deal(std::span<const ImageKey> images, int folds) {
  std::map<uint64_t, uint8_t> dealt;
  int pictures = 0;
  for (const ImageKey& image : images) {
    const auto [entry, is_new] = dealt.emplace(image.picture, pictures % folds);
    pictures += is_new ? 1 : 0;
    dealt.emplace(image.name, entry->second);
  }
  FoldMap map;
  map.folds = folds;
  for (const auto& [key, fold] : dealt) {
    map.keys.push_back(key);
    map.fold_of_key.push_back(fold);
  }
  return map;
}

int FoldMap::fold_of(const ImageKey& image) const {
  // By name too, for an image whose picture was deleted or saved again since.
  for (const uint64_t key : {image.picture, image.name}) {
    const auto found = std::ranges::lower_bound(keys, key);
    if (found != keys.end() && *found == key) return fold_of_key[found - keys.begin()];
  }
  return folds;
}

void FoldMap::restore() const {
  require_intact(keys.size() == fold_of_key.size() &&
                     std::ranges::all_of(fold_of_key, [this](int fold) { return fold < folds; }),
                 "the map of folds");
}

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
