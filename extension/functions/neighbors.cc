#include <unordered_map>

#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"
#include "extension/functions/shared/trained_images.h"

namespace scene::sql {
namespace {

using Found = std::shared_ptr<const vsim::SceneNeighborhoods>;

class NeighborScan : public RegionScan<Found> {
 public:
  NeighborScan(const TableCall& call, Options& options, int top_k,
               const std::optional<std::string>& space)
      : RegionScan(call, options),
        top_k_(top_k),
        trained_(call, work()),
        // A model knows its regions by image and box, so it serves any database.
        find_region_(
            call.connection.db,
            "SELECT r.id FROM main.scene_region AS r "
            "LEFT JOIN main.scene_annotation AS a ON a.region_id = r.id AND a.score IS NULL "
            "LEFT JOIN main.scene_label AS l ON l.id = a.label_id "
            "WHERE r.image_id = ?1 AND r.x = ?2 AND r.y = ?3 AND r.w = ?4 AND r.h = ?5 "
            "ORDER BY l.name IS NOT ?6, r.id") {
    const vsim::RegionModel& model = work().model().regions;
    model.require_regions();
    spaces_ = model.neighbor_models_for(space);
  }

 private:
  Found compute_scene(const Scene& scene, const SceneContent& content) override {
    return work().scorer().neighbors(scene, content, spaces_, top_k_);
  }

  // The query reads all the image's regions, so it runs once.
  const Value& region_id_of(Index reference) {
    const auto [entry, is_new] = region_ids_.try_emplace(reference);
    if (!is_new) return entry->second;
    const auto box = work().model().regions.references.boxes.row(reference);
    find_region_.start(
        {image_of(reference).id(), box(0), box(1), box(2), box(3), label_of(reference)});
    if (find_region_.step()) entry->second = find_region_.integer(0);
    return entry->second;
  }

  const TrainedImages::Found& image_of(Index reference) {
    const auto& references = work().model().regions.references;
    return trained_.find(references.images[references.image_of[reference]]);
  }

  const std::string& label_of(Index reference) {
    return work().model().regions.labels[work().model().regions.references.label_of[reference]];
  }

  void add_region_rows(const Scene& scene, const Found& found, Index region,
                       std::vector<Values>& rows) override {
    for (size_t space = 0; space < spaces_.size(); ++space) {
      int64_t rank = 0;
      for (const kernels::Neighbor& neighbor : (*found)[space][region]) {
        const TrainedImages::Found& image = image_of(neighbor.index);
        rows.push_back({scene.image_id, scene.image, scene.regions[region].id,
                        spaces_[space]->space, ++rank, image.id(), image.name,
                        region_id_of(neighbor.index), label_of(neighbor.index),
                        vsim::distance_of(neighbor)});
      }
    }
  }

  int top_k_;
  TrainedImages trained_;
  Statement find_region_;
  std::vector<const vsim::NeighborLda*> spaces_;
  std::unordered_map<Index, Value> region_ids_;
};

std::unique_ptr<Scan> open_neighbors(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 5, 0, 1000);
  const std::optional<std::string> space = options.text("space");
  return std::make_unique<NeighborScan>(call, options, top_k, space);
}

}  // namespace

TableFunction scene_neighbors() {
  return {.name = "scene_neighbors",
          .columns = {"image_id INTEGER", "image TEXT", "region_id INTEGER", "space TEXT",
                      "rank INTEGER", "neighbor_image_id INTEGER", "neighbor_image TEXT",
                      "neighbor_region_id INTEGER", "label TEXT", "distance REAL"},
          .arguments = {"model", "options"},
          .keys = {"image_id", "image", "region_id"},
          .open = open_neighbors};
}

}  // namespace scene::sql
