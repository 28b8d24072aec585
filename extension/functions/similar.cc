#include "extension/functions/functions.h"
#include "extension/scene_scan.h"

namespace scene::sql {
namespace {

using Similar = std::vector<vsim::Gallery::Found>;

class SimilarScan : public ImageScan<Similar> {
 public:
  SimilarScan(const TableCall& call, Options& options, size_t top_k)
      : ImageScan(call, options, options.flag("use_labels", true)),
        top_k_(top_k),
        find_id_(call.connection.db, "SELECT id FROM main.scene_image WHERE name = ?") {}

 private:
  Similar compute(const Image& image, const ImageContent& content) override {
    Similar found =
        work().model().gallery.nearest(work().mixture(image, content).colwise().sum(), top_k_ + 1);
    std::erase_if(found, [&](const auto& other) { return *other.image == image.front().image; });
    found.resize(std::min(found.size(), top_k_));
    return found;
  }

  bool add_rows(const Image& image, const Similar& found, std::vector<Values>& rows) override {
    int64_t rank = 0;
    for (const auto& [name, similarity] : found) {
      const Value id = find_id_.start({*name}).step() ? Value(find_id_.integer(0)) : Value();
      rows.push_back({image.front().image_id, image.front().image, ++rank, id, *name, similarity});
    }
    return false;
  }

  size_t top_k_;
  Statement find_id_;
};

std::unique_ptr<Scan> open(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 5, 1, 1000);
  return std::make_unique<SimilarScan>(call, options, top_k);
}

}  // namespace

TableFunction scene_similar() {
  return {.name = "scene_similar",
          .columns = {"image_id INTEGER", "image TEXT", "rank INTEGER", "similar_image_id INTEGER",
                      "similar_image TEXT", "similarity REAL"},
          .arguments = {"model", "options"},
          .keys = {"image_id", "image"},
          .open = open};
}

}  // namespace scene::sql
