#include "core/features/words/codebook.h"

#include "core/archive/archive.h"
#include "core/base/hash.h"
#include "core/corpus/frame.h"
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

Words Codebook::words_of(const Scene& scene, const SceneContent& content, Job& job) const {
  const Picture picture = decode_stored_picture(content.pixels, kDescribedPixels);
  const cv::Size2d frame = frame_of(scene, &picture);
  if (std::max(frame.width, frame.height) * Words::kParts > Point::kLargest)
    fail("its size is past the limit for visual words, ", Point::kLargest / 16, " pixels a side");
  const Descriptors found = describe(picture.rgb, settings.detector, settings.upright);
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
  if (content.pixels.empty()) return std::make_shared<const Words>();
  const uint64_t key = hash_of(codebook.key, content.pixels, scene.width, scene.height);
  if (auto cached = cache.find(key)) return cached;
  Words found = codebook.words_of(scene, content, job);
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
  const Index share = wanted / std::min(std::ssize(scenes), wanted / kOfPicture);
  std::vector<ByteMatrix> samples;
  Index descriptors = 0;
  job.begin("finding keypoints", 0);
  // Plain pictures have few keypoints, so more of them may be needed.
  while (descriptors < wanted / 2 && samples.size() < scenes.size()) {
    const size_t first = samples.size();
    samples.resize(std::min<size_t>(scenes.size(), first + wanted / kOfPicture));
    for_each_content(
        scenes.subspan(first, samples.size() - first), load, job,
        [&](size_t index, const SceneContent& content) {
          const Picture picture = decode_stored_picture(content.pixels, kDescribedPixels);
          ByteMatrix rows = describe(picture.rgb, settings.detector, settings.upright).rows;
          Random random(hash_of(seed, first + index));
          samples[first + index] = rows.rows() > share ? sample_rows(rows, share, random) : rows;
        });
    for (const ByteMatrix& rows : std::span(samples).subspan(first)) descriptors += rows.rows();
  }
  if (descriptors == 0) {
    fail("nothing to train on: no picture has a ", kDetectorNames[settings.detector],
         " keypoint; they are too small or too plain");
  }
  Codebook codebook{
      .settings = settings,
      .seed = seed,
      .pictures = std::ssize(samples),
      .descriptors = descriptors,
      .tree = learn_word_tree(stacked(samples), settings.words,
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
