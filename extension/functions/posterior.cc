#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

using SharedPosterior = std::shared_ptr<const RegionProbabilities>;

class PosteriorScan : public RegionScan<SharedPosterior> {
 public:
  PosteriorScan(const TableCall& call, Options& options, int top_k, bool use_labels)
      : RegionScan(call, options), use_labels_(use_labels), top_k_(top_k) {
    work().model().regions.require_regions();
  }

 private:
  SharedPosterior compute_scene(const Scene& scene, const SceneContent& content) override {
    return work().scorer().probabilities(scene, content, use_labels_);
  }

  void add_region_rows(const Scene& scene, const SharedPosterior& posterior, Index region,
                       std::vector<Values>& rows) override {
    int64_t rank = 0;
    for (const Index label : largest_first(row_cells(posterior->joint, region), top_k_)) {
      rows.push_back({scene.image_id, scene.image, scene.regions[region].id,
                      work().model().regions.labels[label], ++rank,
                      double{posterior->joint(region, label)},
                      double{posterior->appearance(region, label)},
                      double{posterior->context(region, label)}});
    }
  }

  bool use_labels_;
  int top_k_;
};

std::unique_ptr<Scan> open_posterior(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 5, 0, kLargestTopK);
  return std::make_unique<PosteriorScan>(call, options, top_k, options.flag("use_labels", false));
}

}  // namespace

TableFunction scene_posterior() {
  return {.name = "scene_posterior",
          .columns = {"image_id INTEGER", "image TEXT", "region_id INTEGER", "label TEXT",
                      "rank INTEGER", "probability REAL", "appearance REAL", "context REAL"},
          .arguments = {"model", "options"},
          .keys = {"image_id", "image", "region_id"},
          .open = open_posterior};
}

}  // namespace scene::sql
