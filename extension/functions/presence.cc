#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

class PresenceScan : public ImageScan<Row> {
 public:
  PresenceScan(const TableCall& call, Options& options)
      : ImageScan(call, options, StoredModel::kWithPresence) {}

 private:
  Row compute(const ImageScenes& image, const ImageContent& content) override {
    return work().presence_scorer().presence(image, content);
  }

  bool add_rows(const ImageScenes& image, const Row& probabilities,
                std::vector<Values>& rows) override {
    int64_t rank = 0;
    for (const Index label : largest_first(cells(probabilities), 0)) {
      rows.push_back({image.front().image_id, image.front().image,
                      work().presence_scorer().image_labels()[label], double{probabilities(label)},
                      ++rank});
    }
    return false;
  }
};

std::unique_ptr<Scan> open_presence(const TableCall& call) {
  Options options(call.arguments.options(1));
  return std::make_unique<PresenceScan>(call, options);
}

}  // namespace

TableFunction scene_presence() {
  return {.name = "scene_presence",
          .columns = {"image_id INTEGER", "image TEXT", "label TEXT", "probability REAL",
                      "rank INTEGER"},
          .arguments = {"model", "options"},
          .keys = {"image_id", "image"},
          .open = open_presence};
}

}  // namespace scene::sql
