#pragma once

#include <memory>

#include "core/base/cache.h"
#include "core/base/json.h"
#include "core/base/options.h"
#include "core/corpus/scene.h"
#include "core/features/recipe.h"
#include "core/features/words/delaunay.h"
#include "core/features/words/descriptors.h"
#include "core/features/words/word_tree.h"

namespace scene::words {

constexpr int32_t kMostWords = 10'000;

struct CodebookSettings {
  Detector detector = kSift;
  int32_t words = 1000;
  bool tree = false;
  bool upright = true;

  static CodebookSettings from(Options& options, CodebookSettings defaults);
  Json to_json() const;
  bool operator==(const CodebookSettings&) const = default;

  static void fields(auto& self, auto&& field) {
    field("detector", self.detector);
    field("words", self.words);
    field("tree", self.tree);
    field("upright", self.upright);
  }
};

// The visual words of one picture.
struct Words {
  // Places are in these parts of a pixel of the image's frame.
  static constexpr double kParts = 16;

  std::vector<Point> places;
  std::vector<float> scales;
  std::vector<int32_t> words;
  // Of a dense grid.
  int32_t columns = 0;
  // The side of a square as large as the frame.
  double frame_side = 0;
};

inline constexpr KnownRecipe kWordsRecipe{"words", 1};

struct Codebook {
  static constexpr const char* kKind = "codebook";

  CodebookSettings settings;
  uint64_t seed = 0;
  // What it was learnt from.
  int64_t pictures = 0;
  int64_t descriptors = 0;
  WordTree tree;
  FeatureRecipe<kWordsRecipe> recipe = {};
  // Derived: the same for codebooks that give the same words.
  uint64_t key = 0;

  // A tagger may have none.
  bool empty() const { return tree.nodes.empty(); }
  // The scene has a picture.
  Words words_of(const Scene& scene, WorkingPicture& picture, Job& job) const;

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("settings", self.settings);
    field("seed", self.seed);
    field("pictures", self.pictures);
    field("descriptors", self.descriptors);
    field("tree", self.tree);
  }
  void restore();
};

// Keypoints take far longer to find than any graph over them.
struct WordCache : Cache<Words> {
  WordCache() : Cache(size_t{128} << 20) {}
};

// As Codebook::words_of(), or none without a picture. Any thread may call it.
std::shared_ptr<const Words> cached_words(const Codebook& codebook, const Scene& scene,
                                          const SceneContent& content, WordCache& cache, Job& job);
// The same, for a caller that has other uses for the picture.
std::shared_ptr<const Words> cached_words(const Codebook& codebook, const Scene& scene,
                                          WorkingPicture& picture, WordCache& cache, Job& job);

// For each image that has a picture, a scene without regions. They are shuffled by name, so that
// the first few are a fair sample. Fails if there is none.
std::vector<Scene> shuffled_pictures(std::span<const ImageScenes> images, uint64_t seed);

// Learns from the first of these scenes, which all have pictures.
Codebook train_codebook(std::span<const Scene> scenes, const ContentLoader& load,
                        const CodebookSettings& settings, uint64_t seed, Job& job);

// The options and sizes, as JSON.
std::string describe(const Codebook& codebook);

}  // namespace scene::words
