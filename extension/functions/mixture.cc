#include <utility>

#include "extension/functions/functions.h"
#include "extension/scene_scan.h"

namespace scene::sql {
namespace {

class MixtureScan : public SceneScan<Row> {
 public:
  MixtureScan(const TableCall& call, Options& options, bool of_super_topics)
      : SceneScan(call, options, options.flag("use_labels", false)),
        of_super_topics_(of_super_topics) {}

 private:
  Row compute(const Scene& scene, const SceneContent& content) override {
    const std::vector<int> labels = work().visible_labels(scene);
    // Where every label is given, no belief is read.
    const Matrix beliefs = std::ranges::count(labels, -1) == 0
                               ? Matrix::Zero(std::ssize(labels), work().model().prior.size())
                               : work().posterior(scene, content)->joint;
    const Matrix paths = vsim::scene_mixture(work().model(), beliefs, labels);
    if (of_super_topics_) return paths.rowwise().sum().transpose();
    return paths.colwise().sum();
  }

  void add_scene_rows(const Scene& scene, const Row& weights, std::vector<Values>& rows) override {
    // An image has one mixture: that of its first source.
    if (std::exchange(last_image_, scene.image_id) == scene.image_id) return;
    for (Index topic = 0; topic < weights.size(); ++topic) {
      rows.push_back(
          {scene.image_id, int64_t{topic}, double{weights(topic)}, scene.image_id, scene.image});
    }
  }

  bool of_super_topics_;
  std::optional<int64_t> last_image_;
};

std::unique_ptr<Scan> open(const TableCall& call) {
  Options options(call.arguments.options(1));
  const bool of_super_topics =
      options.choice("level", "topic", {"topic", "super_topic"}) != "topic";
  return std::make_unique<MixtureScan>(call, options, of_super_topics);
}

}  // namespace

TableFunction scene_mixture() {
  return {
      .name = "scene_mixture",
      .columns = {"doc INTEGER", "topic INTEGER", "weight REAL", "image_id INTEGER", "image TEXT"},
      .arguments = {"model", "options"},
      .keys = {"doc", "image_id", "image"},
      .open = open};
}

}  // namespace scene::sql
