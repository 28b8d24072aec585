#include "core/models/regions/extractor.h"

#include <algorithm>

#include "core/archive/archive.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/corpus/frame.h"
#include "core/features/backbone/pooling.h"
#include "core/features/classic/geometry.h"

namespace scene {
namespace {

constexpr float kWhitening = 0.2F;

Index output_length(const std::string& space, const Extractor& extractor) {
  static const std::map<std::string, Index> of_backbone{
      {spaces::kLooks, 256}, {spaces::kParts, 128}, {spaces::kImage, 128}};
  static const std::map<std::string, Index> lengths{
      {spaces::kColour, 16},   {spaces::kTexture, 32}, {spaces::kSift, 48},
      {spaces::kGeometry, 4},  {spaces::kPalette, 32}, {spaces::kPatches, 128},
      {spaces::kSurround, 64}, {spaces::kImage, 64}};
  if (!extractor.backbone.empty() && of_backbone.contains(space)) return of_backbone.at(space);
  return lengths.contains(space) ? lengths.at(space) : 128;
}

void add_backbone_features(const backbone::Tokens& tokens, const SceneContent& content,
                           cv::Size2d frame, SceneFeatures& features, Job& job) {
  const Matrix pooled = backbone::pool_regions(tokens, features.boxes, content, frame, job);
  const Index width = pooled.cols() / backbone::Transformer::kDepths;
  for (Index region = 0; region < pooled.rows(); ++region) {
    features.put(spaces::kParts, region, pooled.row(region).head(width));
    features.put(spaces::kLooks, region, pooled.row(region).tail(width));
    features.put(spaces::kSurround, region,
                 backbone::pool_evenly(tokens, surroundings_of(features.boxes[region])));
    features.put(spaces::kImage, region, tokens.whole.row(0).tail(width),
                 tokens.whole.row(1).tail(width));
    job.checkpoint();
  }
  features.looks = backbone::looks_of(tokens.whole.row(0));
}

SceneFeatures raw_features(const Extractor& extractor, const Scene& scene,
                           const SceneContent& content, Job& job) {
  const bool by_backbone = !content.pixels.empty() && !extractor.backbone.empty();
  const bool by_classic = !content.pixels.empty() && !extractor.vocabulary.empty();
  WorkingPicture picture(content.pixels);
  const backbone::Tokens tokens =
      by_backbone ? extractor.backbone.embedder().tokens_of(content, job) : backbone::Tokens();
  const cv::Size2d frame = frame_of(scene, by_classic ? picture.decoded().size : tokens.picture);
  SceneFeatures features{unit_boxes(scene, frame)};
  const Matrix geometry = geometry_features(features.boxes);
  for (size_t region = 0; region < features.boxes.size(); ++region) {
    features.put(spaces::kGeometry, region, geometry.row(static_cast<Index>(region)));
    for (const auto& [space, vector] : content.regions[region].vectors)
      features.put(spaces::kVectorPrefix + space, region, vector);
  }
  if (by_backbone) add_backbone_features(tokens, content, frame, features, job);
  if (by_classic)
    add_classic_features(extractor.vocabulary, picture, content, frame, !by_backbone, features,
                         job);
  return features;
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
    added[index] = {name, learn_projection(present_rows(name, scenes),
                                           output_length(name, extractor), kWhitening, seed, job)};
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
  SceneFeatures features = raw_features(*this, scene, content, job);
  std::erase_if(features.spaces, [this](const auto& entry) {
    return !std::ranges::contains(spaces, entry.first, &Space::name);
  });
  for (const Space& space : spaces) project(space, features);
  return features;
}

Viewer Extractor::viewer(uint64_t key) const {
  if (!backbone.empty()) return backbone::viewer_of(backbone.embedder());
  if (!std::ranges::contains(spaces, spaces::kImage, &Space::name))
    fail(
        "the model cannot compare looks: it was trained without pictures, or as the paper's "
        "preset");
  const auto view = [this](const Scene& scene, const SceneContent& content, Job& job) -> Looks {
    if (content.pixels.empty()) return {};
    const SceneFeatures features = scene.regions.empty()
                                       ? extract(whole_picture(scene), content.with_boxes(1), job)
                                       : extract(scene, content, job);
    std::vector<const Matrix*> parts;
    for (const auto& [name, values] : features.spaces) {
      if (describes_region(name) && name != spaces::kGeometry &&
          !name.starts_with(spaces::kVectorPrefix))
        parts.push_back(&values.rows);
    }
    require_intact(!parts.empty(), "its spaces");
    Matrix regions = side_by_side(parts).topRows(std::ssize(scene.regions));
    for (auto region : regions.rowwise()) region.normalize();
    return {features.picture_looks(), std::move(regions)};
  };
  return {view, key};
}

std::vector<SceneFeatures> learn_spaces(
    std::span<const Scene> scenes, const ContentLoader& load, uint64_t seed, Extractor& extractor,
    Job& job, const std::function<void(size_t, const SceneContent&)>& seen) {
  // Raw features are long, so they are held only until their space has this many to learn from.
  constexpr Index kSampleRegions = 8000;
  constexpr size_t kChunkRegions = 4000;
  std::vector<SceneFeatures> learnt(scenes.size());
  std::map<std::string, Index> sample_sizes;
  job.begin("computing features", scenes.size());
  for (size_t first = 0, end = 0; first < scenes.size(); first = end) {
    for (size_t regions = 0; end < scenes.size() && regions < kChunkRegions; ++end) {
      regions += scenes[end].regions.size();
    }
    for_each_content(scenes.subspan(first, end - first), load, job,
                     [&](size_t offset, const SceneContent& content) {
                       SceneFeatures& features = learnt[first + offset];
                       features = raw_features(extractor, scenes[first + offset], content, job);
                       for (const Extractor::Space& space : extractor.spaces)
                         project(space, features);
                       seen(first + offset, content);
                     });
    for (size_t index = first; index < end; ++index) {
      for (const auto& [name, values] : learnt[index].spaces) {
        sample_sizes[name] += std::ranges::count(values.present, true);
      }
    }
    std::vector<std::string> ready;
    size_t vector_spaces = 0;
    for (const auto& [name, size] : sample_sizes) {
      vector_spaces += name.starts_with(spaces::kVectorPrefix) ? 1 : 0;
      if (!std::ranges::contains(extractor.spaces, name, &Extractor::Space::name) &&
          (size >= kSampleRegions || end == scenes.size())) {
        ready.push_back(name);
      }
    }
    if (vector_spaces > limits::kVectorSpaces) {
      fail("scene_feature has ", vector_spaces, " spaces; the limit is ", limits::kVectorSpaces);
    }
    add_spaces(ready, std::span(learnt).first(end), seed, extractor, job);
  }
  return learnt;
}

}  // namespace scene
