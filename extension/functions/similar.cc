#include <utility>

#include "extension/functions/functions.h"
#include "extension/functions/shared/documents.h"
#include "extension/functions/shared/scene_scan.h"
#include "extension/functions/shared/trained_images.h"

namespace scene::sql {
namespace {

using Similar = std::vector<MixtureIndex::Found>;

class SimilarScan : public ImageScan<Similar> {
 public:
  SimilarScan(const TableCall& call, Options& options, size_t top_k, bool use_labels,
              vsim::Likeness by)
      : ImageScan(call, options),
        by_(by),
        use_labels_(use_labels),
        top_k_(top_k),
        trained_(call, work()) {}

 private:
  Similar compute(const ImageScenes& image, const ImageContent& content) override {
    // The image itself is among them, perhaps with copies that cannot be told from it.
    constexpr size_t kSpare = 8;
    return work().scorer().similar(image, content, by_, use_labels_, top_k_ + kSpare);
  }

  bool add_rows(const ImageScenes& image, const Similar& found,
                std::vector<Values>& rows) override {
    const Scene& own = image.front();
    int64_t rank = 0;
    for (const auto& [index, similarity] : found) {
      const TrainedImages::Found& other = trained_.find(work().model().gallery.images[index]);
      if (std::ranges::binary_search(other.ids, own.image_id)) continue;
      rows.push_back({own.image_id, own.image, ++rank, other.id(), other.name, similarity,
                      own.image_id, other.id()});
      if (std::cmp_equal(rank, top_k_)) break;
    }
    return false;
  }

  vsim::Likeness by_;
  bool use_labels_;
  size_t top_k_;
  TrainedImages trained_;
};

std::unique_ptr<Scan> open_similar(const TableCall& call) {
  if (auto model = load_model(call.connection, call.arguments, StoredModel::kWithTopics).of_counts)
    return similar_documents(call, std::move(model));
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 5, 1, 1000);
  const std::string by = options.choice("by", "", {"looks", "scene"});
  return std::make_unique<SimilarScan>(call, options, top_k, options.flag("use_labels", true),
                                       by.empty()      ? vsim::kByEither
                                       : by == "looks" ? vsim::kByLooks
                                                       : vsim::kByScene);
}

}  // namespace

TableFunction scene_similar() {
  return {.name = "scene_similar",
          .columns = {"image_id INTEGER", "image TEXT", "rank INTEGER", "similar_image_id INTEGER",
                      "similar_image TEXT", "similarity REAL", "doc", "similar_doc"},
          .arguments = {"model", "options"},
          .keys = {"doc", "image_id", "image"},
          .open = open_similar};
}

}  // namespace scene::sql
