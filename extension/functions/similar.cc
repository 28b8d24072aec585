#include "extension/functions/functions.h"
#include "extension/functions/shared/documents.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

using Similar = std::vector<MixtureIndex::Found>;

class SimilarScan : public ImageScan<Similar> {
 public:
  SimilarScan(const TableCall& call, Options& options, size_t top_k, bool use_labels)
      : ImageScan(call, options),
        use_labels_(use_labels),
        top_k_(top_k),
        find_id_(call.connection.db, "SELECT id FROM main.scene_image WHERE name = ?") {}

 private:
  Similar compute(const ImageScenes& image, const ImageContent& content) override {
    const vsim::Gallery& gallery = work().model().gallery;
    const ByteMatrix query = MixtureIndex::points_of(
        work().scorer().mixture(image, content, use_labels_).colwise().sum());
    Similar found = gallery.mixtures.nearest(cells(query), top_k_ + 1).front();
    std::erase_if(found, [&](const auto& other) {
      return gallery.images[other.index] == image.front().image;
    });
    found.resize(std::min(found.size(), top_k_));
    return found;
  }

  bool add_rows(const ImageScenes& image, const Similar& found,
                std::vector<Values>& rows) override {
    int64_t rank = 0;
    for (const auto& [index, similarity] : found) {
      const std::string& name = work().model().gallery.images[index];
      const Value id = find_id_.start({name}).step() ? Value(find_id_.integer(0)) : Value();
      rows.push_back({image.front().image_id, image.front().image, ++rank, id, name, similarity,
                      image.front().image_id, id});
    }
    return false;
  }

  bool use_labels_;
  size_t top_k_;
  Statement find_id_;
};

std::unique_ptr<Scan> open(const TableCall& call) {
  if (auto model = load_model(call.connection, call.arguments, StoredModel::kWithTopics).of_counts)
    return similar_documents(call, std::move(model));
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 5, 1, 1000);
  return std::make_unique<SimilarScan>(call, options, top_k, options.flag("use_labels", true));
}

}  // namespace

TableFunction scene_similar() {
  return {.name = "scene_similar",
          .columns = {"image_id INTEGER", "image TEXT", "rank INTEGER", "similar_image_id INTEGER",
                      "similar_image TEXT", "similarity REAL", "doc", "similar_doc"},
          .arguments = {"model", "options"},
          .keys = {"doc", "image_id", "image"},
          .open = open};
}

}  // namespace scene::sql
