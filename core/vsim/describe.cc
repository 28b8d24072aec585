#include <numeric>

#include "core/base/json.h"
#include "core/vsim/model.h"

namespace scene::vsim {
namespace {

Json describe_pool(const Pool& pool) {
  Json weights = Json::object();
  for (Index term = 0; term < pool.weights.rows(); ++term) {
    for (const float weight : pool.weights.row(term)) {
      weights[pool.names[term]].push_back(std::round(weight * 1e4) / 1e4);
    }
  }
  return {{"weights", weights}, {"iterations", pool.iterations}, {"converged", pool.converged}};
}

}  // namespace

std::string describe(const Model& model) {
  Json info{{"kind", Model::kKind},
            {"options", model.settings.to_json()},
            {"images", model.images},
            {"regions",
             std::accumulate(model.label_counts.begin(), model.label_counts.end(), int64_t{0})},
            {"regions_left_out", model.regions_left_out},
            {"reference_regions", model.references.label_of.size()}};
  for (size_t label = 0; label < model.labels.size(); ++label) {
    info["labels"][model.labels[label]] = model.label_counts[label];
  }
  for (const Extractor::Space& space : model.extractor.spaces) {
    info["spaces"][space.name] = {{"length", space.projection.inputs()},
                                  {"components", space.projection.outputs()}};
  }
  for (const NeighborLda& space : model.neighbor_models) {
    Json& entry = info["spaces"][space.space];
    entry["neighbors"] = space.count;
    if (model.settings.paper) entry["radius"] = distance_of({space.squared_radius, 0});
  }
  Json& pools = info["pools"];
  pools["appearance"] = describe_pool(model.appearance_pool);
  pools["surroundings"] = describe_pool(model.first_pool);
  for (size_t round = 0; round < model.rounds.size(); ++round) {
    pools["round_" + std::to_string(round + 1)] = describe_pool(model.rounds[round].pool);
  }
  pools["use_labels"] = describe_pool(model.known.pool);
  for (const auto& [stage, summary] : model.scores) {
    for (const auto& [metric, value] : summary.named()) info["out_of_fold"][stage][metric] = value;
  }
  return info.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace scene::vsim
