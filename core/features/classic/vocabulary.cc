#include "core/features/classic/vocabulary.h"

#include "core/archive/archive.h"
#include "core/corpus/frame.h"
#include "core/features/classic/colour.h"
#include "core/features/classic/textons.h"
#include "core/features/sampling.h"
#include "core/imaging/outline.h"
#include "core/kernels/dense_sift.h"

namespace scene {
namespace {

constexpr Index kTextons = 100;
constexpr Index kSiftWords = 400;

}  // namespace

void Vocabulary::restore() const {
  const bool none = textons.points.size() == 0 && sift.points.size() == 0;
  require_intact(none || (textons.index.size() > 0 && textons.points.cols() == kTextonFilters &&
                          sift.index.size() > 0 && sift.points.cols() == kernels::kSiftLength),
                 "the codebooks");
}

Vocabulary learn_vocabulary(std::span<const Scene> scenes, const ContentLoader& load,
                            bool paper_spaces_only, uint64_t seed, Job& job) {
  constexpr SamplingPlan kPlan{.rows = 48'000, .most_of_picture = 1000};
  constexpr size_t kRegionsOfPicture = 8;
  std::vector<Scene> chosen;
  for (const Scene& scene : scenes) {
    if (scene.has_pixels && std::ssize(chosen) < kPlan.pictures) chosen.push_back(scene);
  }
  if (chosen.empty()) return {};
  const auto draw = [&](const Scene& scene, const SceneContent& content, Sampler& sample) {
    WorkingPicture picture(content.pixels);
    ByteMatrix textons = sample(texton_grid(picture.grey()).descriptors);
    ByteMatrix sift = sample(picture.sift().descriptors);
    const Pyramid pyramid(picture.decoded().rgb);
    const std::vector<Box> boxes = unit_boxes(scene, frame_of(scene, picture.decoded().size));
    std::vector<Matrix> patches;
    while (patches.size() < std::min(boxes.size(), kRegionsOfPicture))
      patches.push_back(region_patches(pyramid, boxes[sample.random.below(boxes.size())]));
    return std::tuple(std::move(textons), std::move(sift), sample(stacked(patches)));
  };
  const auto [textons, sift, patches] =
      sample_pictures<ByteMatrix, ByteMatrix, Matrix>(chosen, load, kPlan, seed, job, draw).rows;
  return {.textons = learn_codebook(textons, kTextons, seed, job),
          .sift = learn_codebook(sift, kSiftWords, seed, job),
          .patches =
              paper_spaces_only ? PatchDictionary() : learn_patch_dictionary(patches, seed, job)};
}

void add_classic_features(const Vocabulary& vocabulary, WorkingPicture& picture,
                          const SceneContent& content, cv::Size2d frame, bool with_surroundings,
                          SceneFeatures& features, Job& job) {
  const Pyramid pyramid(picture.decoded().rgb);
  const cv::Size size = picture.rgb().size();
  const WordMap textons(texton_grid(picture.grey()), vocabulary.textons, size);
  const WordMap sift(picture.sift(), vocabulary.sift, size);
  const bool all_spaces = vocabulary.patches.filters.size() > 0;
  const Area whole{{{}, size}, {}};
  const std::array whole_parts{colour_features(picture.rgb(), whole).palette,
                               textons.histogram(whole), sift.histogram(whole)};
  for (size_t region = 0; region < features.boxes.size(); ++region) {
    job.checkpoint();
    const Box& box = features.boxes[region];
    const cv::Rect window = pixel_window(box, size);
    const SceneContent::OfRegion& outline = content.regions[region];
    const Area area{window, rasterise(outline.polygon, outline.mask, frame, size, window)};
    const ColourFeatures colour = colour_features(picture.rgb(), area);
    features.put(spaces::kColour, region, colour.channels);
    features.put(spaces::kTexture, region, textons.histogram(area));
    features.put(spaces::kSift, region, sift.histogram(area));
    if (!all_spaces) continue;
    features.put(spaces::kPalette, region, colour.palette);
    features.put(spaces::kPatches, region, vocabulary.patches.encode(region_patches(pyramid, box)));
    if (!with_surroundings) continue;
    const Area around{pixel_window(surroundings_of(box), size), {}};
    features.put(spaces::kSurround, region, colour_features(picture.rgb(), around).palette,
                 textons.histogram(around), sift.histogram(around));
    features.put(spaces::kImage, region, whole_parts[0], whole_parts[1], whole_parts[2]);
  }
}

}  // namespace scene
