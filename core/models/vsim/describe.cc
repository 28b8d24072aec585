#include <numeric>

#include "core/audit/checks.h"
#include "core/base/json.h"
#include "core/models/vsim/model.h"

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

Json describe_pools(const Model& model) {
  Json pools{{"appearance", describe_pool(model.appearance_pool)},
             {"surroundings", describe_pool(model.first_pool)},
             {"use_labels", describe_pool(model.known.pool)}};
  for (size_t round = 0; round < model.rounds.size(); ++round) {
    pools["round_" + std::to_string(round + 1)] = describe_pool(model.rounds[round].pool);
  }
  return pools;
}

Json describe_labels(const Labels& labels) {
  Json counts = Json::object();
  for (Index label = 0; label < labels.size(); ++label)
    counts[labels[label]] = labels.counts[label];
  return counts;
}

}  // namespace

std::string describe(const Model& model) {
  Json info{{"kind", Model::kKind},
            {"options", model.settings.to_json()},
            {"images", model.presence.images},
            {"regions", model.has_regions() ? std::accumulate(model.labels.counts.begin(),
                                                              model.labels.counts.end(), int64_t{0})
                                            : 0},
            {"regions_left_out", model.regions_left_out},
            {"reference_regions", model.references.label_of.size()},
            {"labels", describe_labels(model.labels)},
            {"image_labels", describe_labels(model.presence.labels)},
            {"evidence",
             {{"pictures", model.extractor.vocabulary.sift.index.size() > 0},
              {"detections", model.evidence.box_claims},
              {"image_scores", !model.presence.claims_network.empty()},
              {"tags", model.evidence.tags || !model.has_regions()}}}};
  if (const std::string why = audit::why_too_small(model); !why.empty()) info["too_small"] = why;
  const audit::Noise& noise =
      model.has_regions() ? model.norms.region_noise : model.norms.tag_noise;
  info["label_noise"] = {{"uniform", noise.uniform}, {"by_frequency", noise.by_frequency}};
  for (const Extractor::Space& space : model.extractor.spaces) {
    info["spaces"][space.name] = {{"length", space.projection.inputs()},
                                  {"components", space.projection.outputs()}};
  }
  for (const NeighborLda& space : model.neighbor_models) {
    Json& entry = info["spaces"][space.space];
    entry["neighbors"] = space.count;
    if (model.settings.paper) entry["radius"] = distance_of({space.squared_radius, 0});
  }
  if (model.has_regions()) info["pools"] = describe_pools(model);
  for (const auto& [stage, summary] : model.scores) {
    for (const auto& [metric, value] : summary.named()) info["out_of_fold"][stage][metric] = value;
  }
  return info.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace scene::vsim
