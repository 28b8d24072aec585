#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

// For each region, a probability for each of its claims.
using Rescored = std::vector<std::vector<double>>;

class RescoreScan : public RegionScan<Rescored> {
 public:
  RescoreScan(const TableCall& call, Options& options) : RegionScan(call, options) {}

 private:
  Rescored compute_scene(const Scene& scene, const SceneContent& content) override {
    Rescored rescored(scene.regions.size());
    if (!scene.is_detections()) return rescored;
    const std::vector<BoxClaim> claims = work().scorer().rescore(scene, content);
    auto next = claims.begin();
    for (size_t region = 0; region < rescored.size(); ++region) {
      while (rescored[region].size() < scene.regions[region].claims.size())
        rescored[region].push_back(next++->claim.score);
    }
    return rescored;
  }

  void add_region_rows(const Scene& scene, const Rescored& rescored, Index region,
                       std::vector<Values>& rows) override {
    for (size_t index = 0; index < rescored[region].size(); ++index) {
      const Claim& claim = scene.regions[region].claims[index];
      rows.push_back({scene.image_id, scene.image, scene.regions[region].id, claim.label,
                      claim.score, rescored[region][index], scene.source});
    }
  }
};

std::unique_ptr<Scan> open_rescore(const TableCall& call) {
  Options options(call.arguments.options(1));
  return std::make_unique<RescoreScan>(call, options);
}

}  // namespace

TableFunction scene_rescore() {
  return {.name = "scene_rescore",
          .columns = {"image_id INTEGER", "image TEXT", "region_id INTEGER", "label TEXT",
                      "score REAL", "probability REAL", "source TEXT"},
          .arguments = {"model", "options"},
          .keys = {"image_id", "image", "region_id"},
          .open = open_rescore};
}

}  // namespace scene::sql
