#include "core/models/regions/extractor.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/limits.h"

namespace scene {
namespace {

constexpr float kWhitening = 0.2F;

Index output_length(const std::string& space) {
  static const std::map<std::string, Index> lengths{
      {spaces::kColour, 16},   {spaces::kTexture, 32}, {spaces::kSift, 48},
      {spaces::kGeometry, 4},  {spaces::kPalette, 32}, {spaces::kPatches, 128},
      {spaces::kSurround, 64}, {spaces::kImage, 64}};
  const auto found = lengths.find(space);
  return found == lengths.end() ? 128 : found->second;
}

void require_length(const std::string& space, const SpaceRows& values, Index length) {
  if (values.rows.cols() != length) {
    fail("space '", space, "' has vectors of ", length, " and of ", values.rows.cols(), " values");
  }
}

void project(const Extractor::Space& space, SceneFeatures& features) {
  SpaceRows& values = features.spaces[space.name];
  const auto regions = std::ssize(features.boxes);
  if (values.present.empty()) {
    values = {Matrix::Zero(regions, space.projection.outputs()), std::vector(regions, false)};
    return;
  }
  require_length(space.name, values, space.projection.inputs());
  values.rows = space.projection.apply(values.rows);
  for (Index region = 0; region < regions; ++region) {
    if (!values.present[region]) values.rows.row(region).setZero();
  }
}

Matrix present_rows(const std::string& space, std::span<const SceneFeatures> scenes) {
  std::vector<Matrix> rows;
  for (const SceneFeatures& features : scenes) {
    const auto found = features.spaces.find(space);
    if (found == features.spaces.end()) continue;
    const SpaceRows& values = found->second;
    if (!rows.empty()) require_length(space, values, rows.front().cols());
    for (Index region = 0; region < values.rows.rows(); ++region) {
      if (values.present[region]) rows.emplace_back(values.rows.row(region));
      if (space == spaces::kImage) break;  // The same for every region.
    }
  }
  return stacked(rows);
}

// Learns the projections of these spaces from the scenes so far, and applies them there.
void add_spaces(const std::vector<std::string>& names, std::span<SceneFeatures> scenes,
                uint64_t seed, Extractor& extractor, Job& job) {
  std::vector<Extractor::Space> added(names.size());
  job.for_each(names.size(), [&](size_t index) {
    const std::string& name = names[index];
    added[index] = {name, learn_projection(present_rows(name, scenes), output_length(name),
                                           kWhitening, seed, job)};
  });
  if (added.empty()) return;
  job.for_each(scenes.size(), [&](size_t index) {
    for (const Extractor::Space& space : added) project(space, scenes[index]);
  });
  extractor.spaces.insert(extractor.spaces.end(), added.begin(), added.end());
  std::ranges::sort(extractor.spaces, {}, &Extractor::Space::name);
}

}  // namespace

SceneFeatures Extractor::extract(const Scene& scene, const SceneContent& content, Job& job) const {
  SceneFeatures features = raw_features(vocabulary, scene, content, job);
  std::erase_if(features.spaces, [this](const auto& entry) {
    return std::ranges::count(spaces, entry.first, &Space::name) == 0;
  });
  for (const Space& space : spaces) project(space, features);
  return features;
}

LearntFeatures learn_features(std::span<const Scene> scenes, const ContentLoader& load,
                              bool paper_spaces_only, uint64_t seed, Job& job,
                              const std::function<void(size_t, const SceneContent&)>& seen) {
  // Raw features are long, so they are held only until their space has this many to learn from.
  constexpr Index kSampleRegions = 8000;
  constexpr size_t kChunkRegions = 4000;
  LearntFeatures learnt{{learn_vocabulary(scenes, load, paper_spaces_only, seed, job), {}},
                        std::vector<SceneFeatures>(scenes.size())};
  Extractor& extractor = learnt.extractor;
  std::map<std::string, Index> sample_sizes;
  job.begin("computing features", scenes.size());
  for (size_t first = 0, end = 0; first < scenes.size(); first = end) {
    for (size_t regions = 0; end < scenes.size() && regions < kChunkRegions; ++end) {
      regions += scenes[end].regions.size();
    }
    for_each_content(scenes.subspan(first, end - first), load, job,
                     [&](size_t offset, const SceneContent& content) {
                       SceneFeatures& features = learnt.scenes[first + offset];
                       features =
                           raw_features(extractor.vocabulary, scenes[first + offset], content, job);
                       for (const Extractor::Space& space : extractor.spaces)
                         project(space, features);
                       seen(first + offset, content);
                     });
    for (size_t index = first; index < end; ++index) {
      for (const auto& [name, values] : learnt.scenes[index].spaces) {
        sample_sizes[name] += std::ranges::count(values.present, true);
      }
    }
    std::vector<std::string> ready;
    size_t vector_spaces = 0;
    for (const auto& [name, size] : sample_sizes) {
      vector_spaces += name.starts_with(spaces::kVectorPrefix) ? 1 : 0;
      if (std::ranges::count(extractor.spaces, name, &Extractor::Space::name) == 0 &&
          (size >= kSampleRegions || end == scenes.size())) {
        ready.push_back(name);
      }
    }
    if (vector_spaces > limits::kVectorSpaces) {
      fail("scene_feature has ", vector_spaces, " spaces; the limit is ", limits::kVectorSpaces);
    }
    add_spaces(ready, std::span(learnt.scenes).first(end), seed, extractor, job);
  }
  return learnt;
}

}  // namespace scene
