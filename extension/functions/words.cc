#include "core/features/words/histogram.h"
#include "core/models/tagger/tagger.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"
#include "extension/functions/shared/word_cache.h"

namespace scene::sql {
namespace {

// None for an image without a picture.
std::shared_ptr<const words::Words> words_of(SceneWork& work, const ImageScenes& image,
                                             const ImageContent& content) {
  if (content.front().pixels.empty()) return std::make_shared<const words::Words>();
  return cached_words(work.connection(), work.job())(*work.stored().codebook, image.front(),
                                                     content.front());
}

class WordScan : public ImageScan<std::shared_ptr<const words::Words>> {
 public:
  WordScan(const TableCall& call, Options& options)
      : ImageScan(call, options, false, StoredModel::kWithWords) {}

 private:
  using Found = std::shared_ptr<const words::Words>;

  Found compute(const ImageScenes& image, const ImageContent& content) override {
    return words_of(work(), image, content);
  }

  bool add_rows(const ImageScenes& image, const Found& found, std::vector<Values>& rows) override {
    for (size_t index = 0; index < found->words.size(); ++index) {
      const auto [x, y] = found->places[index];
      rows.push_back({image.front().image_id, image.front().image, x / words::Words::kParts,
                      y / words::Words::kParts, double{found->scales[index]},
                      int64_t{found->words[index]}});
    }
    return false;
  }
};

class HistogramScan : public ImageScan<Document> {
 public:
  HistogramScan(const TableCall& call, Options& options, const words::GraphSettings& graph)
      : ImageScan(call, options, false, StoredModel::kWithWords), graph_(graph) {}

 private:
  Document compute(const ImageScenes& image, const ImageContent& content) override {
    return words::histogram(*words_of(work(), image, content), graph_);
  }

  bool add_rows(const ImageScenes& image, const Document& histogram,
                std::vector<Values>& rows) override {
    for (const auto [term, count] : histogram)
      rows.push_back({image.front().image_id, int64_t{term}, static_cast<int64_t>(count)});
    return false;
  }

  words::GraphSettings graph_;
};

std::unique_ptr<Scan> open_words(const TableCall& call) {
  Options options(call.arguments.options(1));
  return std::make_unique<WordScan>(call, options);
}

std::unique_ptr<Scan> open_histogram(const TableCall& call) {
  Options options(call.arguments.options(1));
  const StoredModel stored = load_model(call.connection, call.arguments, StoredModel::kWithWords);
  const words::GraphSettings usual =
      stored.tagger ? stored.tagger->settings.graph : words::GraphSettings();
  return std::make_unique<HistogramScan>(
      call, options,
      words::GraphSettings::from(options, usual, stored.codebook->settings.detector));
}

}  // namespace

TableFunction scene_words() {
  return {.name = "scene_words",
          .columns = {"image_id INTEGER", "image TEXT", "x REAL", "y REAL", "scale REAL",
                      "word INTEGER"},
          .arguments = {"model", "options"},
          .keys = {"image_id", "image"},
          .open = open_words};
}

TableFunction scene_histogram() {
  return {.name = "scene_histogram",
          .columns = {"doc INTEGER", "term INTEGER", "n INTEGER"},
          .arguments = {"model", "options"},
          .keys = {"doc"},
          .open = open_histogram};
}

}  // namespace scene::sql
