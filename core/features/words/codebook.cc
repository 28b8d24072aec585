#include "core/features/words/codebook.h"

#include "core/archive/archive.h"
#include "core/base/hash.h"
#include "core/corpus/frame.h"
#include "core/features/sampling.h"
#include "core/kernels/dense_sift.h"

namespace scene::words {

CodebookSettings CodebookSettings::from(Options& options, CodebookSettings defaults) {
  return {.detector = options.choice("keypoints", defaults.detector, kDetectorNames),
          .words = options.count("words", defaults.words, 2, kMostWords),
          .tree = options.flag("tree", defaults.tree),
          .upright = options.flag("upright", defaults.upright)};
}

Json CodebookSettings::to_json() const {
  return {{"keypoints", kDetectorNames[detector]},
          {"words", words},
          {"tree", tree},
          {"upright", upright}};
}

Words Codebook::words_of(const Scene& scene, WorkingPicture& picture, Job& job) const {
  const cv::Size2d frame = frame_of(scene, picture.decoded().size);
  if (std::max(frame.width, frame.height) * Words::kParts > Point::kLargest)
    fail("its size is past the limit for visual words, ", Point::kLargest / 16, " pixels a side");
  const Descriptors found = describe(picture, settings.detector, settings.upright);
  const double across = frame.width / found.picture.width;
  const double down = frame.height / found.picture.height;
  Words result{.places = {},
               .scales = {},
               .words = tree.words_of(found.rows, job),
               .columns = found.columns,
               .frame_side = std::sqrt(frame.area())};
  result.places.reserve(found.keypoints.size());
  result.scales.reserve(found.keypoints.size());
  for (const Keypoint& keypoint : found.keypoints) {
    // In a frame, as for boxes, the first pixel's middle is at one half.
    result.places.push_back({cvRound((keypoint.centre.x() + 0.5) * across * Words::kParts),
                             cvRound((keypoint.centre.y() + 0.5) * down * Words::kParts)});
    result.scales.push_back(static_cast<float>(keypoint.scale() * std::sqrt(across * down)));
  }
  return result;
}

void Codebook::restore() {
  if (empty()) return;
  require_intact(settings.detector < kDetectorNames.size() && settings.words == tree.words &&
                     tree.words <= kMostWords &&
                     tree.nodes[0].points.cols() == kernels::kSiftLength,
                 "its codebook");
  ArchiveWriter writer;
  writer.write(*this);
  key = hash_of(writer.bytes);
}

std::shared_ptr<const Words> cached_words(const Codebook& codebook, const Scene& scene,
                                          const SceneContent& content, WordCache& cache, Job& job) {
  WorkingPicture picture(content.pixels);
  return cached_words(codebook, scene, picture, cache, job);
}

std::shared_ptr<const Words> cached_words(const Codebook& codebook, const Scene& scene,
                                          WorkingPicture& picture, WordCache& cache, Job& job) {
  if (picture.bytes().empty()) return std::make_shared<const Words>();
  const uint64_t key = hash_of(codebook.key, picture.bytes(), scene.width, scene.height);
  if (auto cached = cache.find(key)) return cached;
  Words found = codebook.words_of(scene, picture, job);
  constexpr size_t kOverhead = 256;
  const size_t size = found.words.size() * (sizeof(Point) + 8) + kOverhead;
  return cache.add(key, std::move(found), size);
}

std::vector<Scene> shuffled_pictures(std::span<const ImageScenes> images, uint64_t seed) {
  std::vector<Scene> scenes;
  for (const ImageScenes& image : images) {
    const Scene& own = image.front();
    if (!own.has_pixels) continue;
    scenes.push_back({.image_id = own.image_id,
                      .image = own.image,
                      .width = own.width,
                      .height = own.height,
                      .has_pixels = true,
                      .tags = given_labels(image)});
  }
  if (scenes.empty()) fail("nothing to train on: no chosen image has a picture");
  std::ranges::sort(scenes, {}, [seed](const Scene& scene) { return hash_of(seed, scene.image); });
  return scenes;
}

Codebook train_codebook(std::span<const Scene> scenes, const ContentLoader& load,
                        const CodebookSettings& settings, uint64_t seed, Job& job) {
  constexpr Index kOfPicture = 200;
  constexpr int32_t kBranching = 10;
  const Index wanted = std::max(48'000, 20 * settings.words);
  // Plain pictures have few keypoints, so more of them may be needed.
  const SamplingPlan plan{.stage = "finding keypoints",
                          .pictures = wanted / kOfPicture,
                          .rows = wanted,
                          .least_rows = wanted / 2};
  const auto draw = [&](const Scene&, const SceneContent& content, Sampler& sample) {
    WorkingPicture picture(content.pixels);
    const ByteMatrix rows = describe(picture, settings.detector, settings.upright).rows;
    return std::tuple(rows.rows() > sample.share ? sample(rows) : rows);
  };
  const auto samples = sample_pictures<ByteMatrix>(scenes, load, plan, seed, job, draw);
  const auto& [descriptors] = samples.rows;
  if (descriptors.rows() == 0) {
    fail("nothing to train on: no picture has a ", kDetectorNames[settings.detector],
         " keypoint; they are too small or too plain");
  }
  Codebook codebook{
      .settings = settings,
      .seed = seed,
      .pictures = static_cast<int64_t>(samples.pictures),
      .descriptors = descriptors.rows(),
      .tree = learn_word_tree(descriptors, settings.words,
                              settings.tree ? kBranching : settings.words, seed, job)};
  codebook.restore();
  return codebook;
}

std::string describe(const Codebook& codebook) {
  Json options = codebook.settings.to_json();
  options["seed"] = codebook.seed;
  Json info{{"kind", Codebook::kKind},
            {"options", options},
            {"pictures", codebook.pictures},
            {"descriptors", codebook.descriptors}};
  codebook.recipe.describe(info);
  return info.dump();
}

}  // namespace scene::words
