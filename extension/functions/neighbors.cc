#include <unordered_map>

#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

using Found = std::shared_ptr<const vsim::SceneNeighborhoods>;

class NeighborScan : public RegionScan<Found> {
 public:
  NeighborScan(const TableCall& call, Options& options, int top_k,
               const std::optional<std::string>& space)
      : RegionScan(call, options),
        top_k_(top_k),

        // A model knows its regions by image name and box, so it serves any database.
        find_ids_(
            call.connection.db,
            "SELECT i.id, (SELECT r.id FROM main.scene_region AS r "
            "  LEFT JOIN main.scene_annotation AS a ON a.region_id = r.id AND a.score IS NULL "
            "  LEFT JOIN main.scene_label AS l ON l.id = a.label_id "
            "  WHERE r.image_id = i.id AND r.x = ?2 AND r.y = ?3 AND r.w = ?4 AND r.h = ?5 "
            "  ORDER BY l.name IS NOT ?6, r.id) "
            "FROM main.scene_image AS i WHERE i.name = ?1") {
    const vsim::RegionModel& model = work().model().regions;
    model.require_regions();
    for (const vsim::NeighborLda& candidate : model.neighbor_models) {
      if (!space || &candidate == &model.neighbor_model(*space)) spaces_.push_back(&candidate);
    }
  }

 private:
  Found compute_scene(const Scene& scene, const SceneContent& content) override {
    return work().scorer().neighbors(scene, content, spaces_, top_k_);
  }

  // The image's id and the region's. The query reads all the image's regions, so it runs once.
  const std::array<Value, 2>& ids_of(Index reference) {
    const auto [entry, is_new] = ids_.try_emplace(reference);
    if (!is_new) return entry->second;
    const auto box = work().model().regions.references.boxes.row(reference);
    find_ids_.start({image_of(reference), box(0), box(1), box(2), box(3), label_of(reference)});
    if (find_ids_.step())
      entry->second = {value_of(find_ids_.value(0)), value_of(find_ids_.value(1))};
    return entry->second;
  }

  const std::string& image_of(Index reference) {
    const auto& references = work().model().regions.references;
    return references.images[references.image_of[reference]];
  }

  const std::string& label_of(Index reference) {
    return work().model().regions.labels[work().model().regions.references.label_of[reference]];
  }

  void add_region_rows(const Scene& scene, const Found& found, Index region,
                       std::vector<Values>& rows) override {
    for (size_t space = 0; space < spaces_.size(); ++space) {
      int64_t rank = 0;
      for (const kernels::Neighbor& neighbor : (*found)[space][region]) {
        const auto& [image_id, region_id] = ids_of(neighbor.index);
        rows.push_back({scene.image_id, scene.image, scene.regions[region].id,
                        spaces_[space]->space, ++rank, image_id, image_of(neighbor.index),
                        region_id, label_of(neighbor.index), vsim::distance_of(neighbor)});
      }
    }
  }

  int top_k_;

  Statement find_ids_;
  std::vector<const vsim::NeighborLda*> spaces_;
  std::unordered_map<Index, std::array<Value, 2>> ids_;
};

std::unique_ptr<Scan> open(const TableCall& call) {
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
          .open = open};
}

}  // namespace scene::sql
