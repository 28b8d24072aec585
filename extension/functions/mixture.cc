#include "extension/functions/functions.h"
#include "extension/functions/shared/documents.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

class MixtureScan : public ImageScan<Row> {
 public:
  MixtureScan(const TableCall& call, Options& options, bool of_super_topics, bool use_labels)
      : ImageScan(call, options), use_labels_(use_labels), of_super_topics_(of_super_topics) {}

 private:
  Row compute(const ImageScenes& image, const ImageContent& content) override {
    const Matrix paths = work().scorer().mixture(image, content, use_labels_);
    if (of_super_topics_) return paths.rowwise().sum().transpose();
    return paths.colwise().sum();
  }

  bool add_rows(const ImageScenes& image, const Row& weights, std::vector<Values>& rows) override {
    const Scene& scene = image.front();
    for (Index topic = 0; topic < weights.size(); ++topic) {
      rows.push_back(
          {scene.image_id, int64_t{topic}, double{weights(topic)}, scene.image_id, scene.image});
    }
    return false;
  }

  bool use_labels_;
  bool of_super_topics_;
};

std::unique_ptr<Scan> open_mixture(const TableCall& call) {
  if (auto model = load_model(call.connection, call.arguments, StoredModel::kWithTopics).of_counts)
    return mixtures_of_documents(call, std::move(model));
  Options options(call.arguments.options(1));
  const bool of_super_topics =
      options.choice("level", "topic", {"topic", "super_topic"}) != "topic";
  return std::make_unique<MixtureScan>(call, options, of_super_topics,
                                       options.flag("use_labels", false));
}

}  // namespace

TableFunction scene_mixture() {
  return {.name = "scene_mixture",
          .columns = {"doc", "topic INTEGER", "weight REAL", "image_id INTEGER", "image TEXT"},
          .arguments = {"model", "options"},
          .keys = {"doc", "image_id", "image"},
          .open = open_mixture};
}

}  // namespace scene::sql
