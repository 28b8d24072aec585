#include "extension/functions/functions.h"
#include "extension/scene_scan.h"

namespace scene::sql {
namespace {

class NeighborScan : public RegionScan<vsim::SceneNeighborhoods> {
 public:
  NeighborScan(const TableCall& call, Options& options, int top_k,
               const std::optional<std::string>& space)
      : RegionScan(call, options, false),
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
    const vsim::Model& model = work().model();
    model.require_regions();
    for (const vsim::NeighborLda& candidate : model.neighbor_models) {
      if (!space || &candidate == &model.neighbor_model(*space)) spaces_.push_back(&candidate);
    }
  }

 private:
  vsim::SceneNeighborhoods compute_scene(const Scene& scene, const SceneContent& content) override {
    const vsim::SceneState state = vsim::prepare(work().model(), scene, content, work().job());
    vsim::SceneNeighborhoods found;
    for (const vsim::NeighborLda* space : spaces_) {
      found.push_back(top_k_ == 0 ? space->neighborhoods(state, work().job())
                                  : space->nearest(state, top_k_, work().job()));
    }
    return found;
  }

  void add_region_rows(const Scene& scene, const vsim::SceneNeighborhoods& found, Index region,
                       std::vector<Values>& rows) override {
    const vsim::Model& model = work().model();
    for (size_t space = 0; space < spaces_.size(); ++space) {
      int64_t rank = 0;
      for (const kernels::Neighbor& neighbor : found[space][region]) {
        const std::string& image =
            model.references.images[model.references.image_of[neighbor.index]];
        const std::string& label = model.labels[model.references.label_of[neighbor.index]];
        const auto box = model.references.boxes.row(neighbor.index);
        const bool stored = find_ids_.start({image, box(0), box(1), box(2), box(3), label}).step();
        const auto id = [&](int column) {
          return stored && !find_ids_.is_null(column) ? Value(find_ids_.integer(column)) : Value();
        };
        rows.push_back({scene.image_id, scene.image, scene.regions[region].id,
                        spaces_[space]->space, ++rank, id(0), image, id(1), label,
                        vsim::distance_of(neighbor)});
      }
    }
  }

  int top_k_;
  Statement find_ids_;
  std::vector<const vsim::NeighborLda*> spaces_;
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
