#include "core/models/tagger/tagger.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

class HistogramScan : public ImageScan<Document> {
 public:
  HistogramScan(const TableCall& call, Options& options, const words::GraphSettings& graph)
      : ImageScan(call, options, StoredModel::kWithWords),
        cache_(call.connection.kept<words::WordCache>()),
        graph_(graph) {}

 private:
  Document compute(const ImageScenes& image, const ImageContent& content) override {
    return words::histogram(*words::cached_words(*work().stored().codebook, image.front(),
                                                 content.front(), cache_, work().job()),
                            graph_);
  }

  bool add_rows(const ImageScenes& image, const Document& histogram,
                std::vector<Values>& rows) override {
    for (const auto [term, count] : histogram)
      rows.push_back({image.front().image_id, int64_t{term}, static_cast<int64_t>(count)});
    return false;
  }

  words::WordCache& cache_;
  words::GraphSettings graph_;
};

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

TableFunction scene_histogram() {
  return {.name = "scene_histogram",
          .columns = {"doc INTEGER", "term INTEGER", "n INTEGER"},
          .arguments = {"model", "options"},
          .keys = {"doc"},
          .open = open_histogram};
}

}  // namespace scene::sql
