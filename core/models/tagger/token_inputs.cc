#include "core/models/tagger/token_inputs.h"

#include "core/archive/archive.h"
#include "core/features/sampling.h"

namespace scene::tagging {
namespace {

// The last depth of each patch.
Matrix patches_of(const backbone::Tokens& tokens) {
  return tokens.patches.rightCols(tokens.patches.cols() / backbone::Transformer::kDepths);
}

Matrix directions(Matrix patches, const Row& mean) {
  for (auto patch : patches.rowwise()) patch = (patch - mean).normalized();
  return patches;
}

Index summary_length(const TokenInputs& inputs) {
  return 2 * inputs.mean.size() + inputs.words.bias.size();
}

// The class token and the mean tell the scene. How near the nearest patch comes to each word tells
// what is there, however small.
Row summary_of(const TokenInputs& inputs, const SceneContent& content, Job& job) {
  // Most patches are this near to some word, by their cosine.
  constexpr float kUsual = 0.3F;
  // Makes the words count for about as much as the rest.
  constexpr float kWeight = 20;
  constexpr Index kBlock = 48;
  const backbone::Tokens tokens = inputs.backbone.embedder().tokens_of(content, job);
  const Matrix patches = directions(patches_of(tokens), inputs.mean);
  Row nearest = Row::Constant(inputs.words.packed.scales.size(), kUsual);
  Matrix cosines(kBlock, nearest.size());
  kernels::ByteRows bytes;
  for (Index first = 0; first < patches.rows(); first += kBlock) {
    auto block = cosines.topRows(std::min(kBlock, patches.rows() - first));
    bytes.assign(patches.middleRows(first, block.rows()));
    kernels::multiply(bytes, inputs.words.packed, block);
    for (const auto& patch : block.rowwise()) nearest = nearest.cwiseMax(patch);
  }
  const Index width = patches.cols();
  Row summary(summary_length(inputs));
  summary << tokens.whole.row(0).tail(width) / 2, tokens.whole.row(1).tail(width) / 2,
      kWeight * (nearest.head(inputs.words.bias.size()).array() - kUsual);
  return summary;
}

void learn_words(std::span<const Scene> scenes, const ContentLoader& load, uint64_t seed,
                 TokenInputs& inputs, Job& job) {
  constexpr SamplingPlan kPlan{.pictures = 1000, .rows = 40'000};
  constexpr Index kWords = 2048;
  const auto draw = [&](const Scene&, const SceneContent& content, Sampler& sample) {
    const backbone::Tokens tokens = inputs.backbone.embedder().tokens_of(content, job);
    const Matrix patches = patches_of(tokens);
    // Those that stand out from their picture, or most words would be of sky and wall.
    const Row apart =
        (patches.rowwise() - tokens.whole.row(1).tail(patches.cols())).rowwise().norm();
    return std::tuple(
        sample(Matrix(patches(largest_first(cells(apart), (apart.size() + 2) / 3), Eigen::all))));
  };
  const auto [patches] = sample_pictures<Matrix>(scenes, load, kPlan, seed, job, draw).rows;
  inputs.mean = patches.colwise().mean();
  // A direction's values are seldom over four times their usual size.
  constexpr float kMiddle = (kernels::kMaxCoordinate + 1) / 2.0F;
  const float scale = kMiddle / 4 * std::sqrt(static_cast<float>(patches.cols()));
  const PointSet centres =
      learn_codebook(search_points(directions(patches, inputs.mean), scale, kMiddle),
                     std::min(kWords, patches.rows() / 16 + 1), seed, job);
  inputs.words.weights.assign(directions(centres.points.leftCols(patches.cols()).cast<float>(),
                                         Row::Constant(patches.cols(), kMiddle)));
  inputs.words.bias.setZero(centres.points.rows());
  inputs.words.restore();
}

}  // namespace

Row TokenInputs::features_of(const SceneContent& content, Job& job) const {
  return projection.apply(summary_of(*this, content, job));
}

void TokenInputs::restore() const {
  require_intact(!backbone.empty() && mean.size() == backbone.network.width() &&
                     words.weights.bytes.cols() == mean.size() &&
                     projection.inputs() == summary_length(*this),
                 "what it reads of its backbone");
}

Matrix learn_token_inputs(std::span<const Scene> scenes, const ContentLoader& load, uint64_t seed,
                          TokenInputs& inputs, Job& job) {
  constexpr size_t kProjectionPictures = 10'000;
  constexpr Index kFeatures = 256;
  constexpr float kWhitening = 0.3F;
  const auto held = scenes.first(std::min(scenes.size(), kProjectionPictures));
  learn_words(scenes, load, seed, inputs, job);
  Matrix summaries(held.size(), summary_length(inputs));
  job.begin("computing features", scenes.size());
  for_each_content(held, load, job, [&](size_t scene, const SceneContent& content) {
    summaries.row(static_cast<Index>(scene)) = summary_of(inputs, content, job);
  });
  // Components past the number of pictures would be noise.
  inputs.projection = learn_projection(summaries, std::min(kFeatures, std::ssize(held) / 2 + 1),
                                       kWhitening, seed, job);
  Matrix features = inputs.projection.apply(summaries);
  features.conservativeResize(std::ssize(scenes), Eigen::NoChange);
  for_each_content(
      scenes.subspan(held.size()), load, job, [&](size_t scene, const SceneContent& content) {
        features.row(static_cast<Index>(held.size() + scene)) = inputs.features_of(content, job);
      });
  return features;
}

}  // namespace scene::tagging
