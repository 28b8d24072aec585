#include "core/features/words/codebook.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

class WordScan : public ImageScan<std::shared_ptr<const words::Words>> {
 public:
  WordScan(const TableCall& call, Options& options)
      : ImageScan(call, options, StoredModel::kWithWords),
        cache_(call.connection.kept<words::WordCache>()) {}

 private:
  using Found = std::shared_ptr<const words::Words>;

  Found compute(const ImageScenes& image, const ImageContent& content) override {
    return words::cached_words(*work().stored().codebook, image.front(), content.front(), cache_,
                               work().job());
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

  words::WordCache& cache_;
};

std::unique_ptr<Scan> open_words(const TableCall& call) {
  Options options(call.arguments.options(1));
  return std::make_unique<WordScan>(call, options);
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

}  // namespace scene::sql
