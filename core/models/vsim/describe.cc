#include <numeric>

#include "core/base/json.h"
#include "core/models/regions/stages.h"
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

Json describe_pools(const RegionModel& model) {
  Json pools;
  for (const Step step : steps_of(model.settings)) {
    if (step.kind != Step::kRelations)
      pools[step.name()] = describe_pool(stage_of(model, step).pool);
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
            {"options", model.regions.settings.to_json()},
            {"images", model.presence.images},
            {"regions", model.regions.has_regions()
                            ? std::accumulate(model.regions.labels.counts.begin(),
                                              model.regions.labels.counts.end(), int64_t{0})
                            : 0},
            {"regions_left_out", model.regions.left_out},
            {"reference_regions", model.regions.references.label_of.size()},
            {"labels", describe_labels(model.regions.labels)},
            {"image_labels", describe_labels(model.presence.labels)},
            {"evidence",
             {{"pictures", model.regions.extractor.sees_pictures()},
              {"detections", model.regions.evidence.box_claims},
              {"image_scores", !model.presence.claims_network.empty()},
              {"tags", model.regions.evidence.tags || !model.regions.has_regions()}}}};
  model.regions.extractor.vocabulary.recipe.describe(info);
  model.regions.extractor.backbone.describe(info);
  model.regions.recipe.describe(info);
  model.detector.recipe.describe(info);
  if (!model.detector.locator.empty()) {
    model.detector.locator.recipe.describe(info);
    info["detector_parts"] = model.detector.locator.parts.size();
  }
  if (const critic::Critic& critic = model.critic; critic.is_trained()) {
    critic.recipe.describe(info);
    info["box_faults"] = {{"odd_box", critic.odd.rate},
                          {"empty_box", critic.empty.rate},
                          {"missing_label", critic.missing.rate}};
  }
  if (const std::string why = model.why_too_small(); !why.empty()) info["too_small"] = why;
  if (const std::string why = model.why_boxes_go_unchecked(); !why.empty())
    info["boxes_not_checked"] = why;
  const Noise& noise =
      model.regions.has_regions() ? model.norms.region_noise : model.norms.tag_noise;
  info["label_noise"] = {{"uniform", noise.uniform}, {"by_frequency", noise.by_frequency}};
  for (const Extractor::Space& space : model.regions.extractor.spaces) {
    info["spaces"][space.name] = {{"length", space.projection.inputs()},
                                  {"components", space.projection.outputs()}};
  }
  for (const NeighborLda& space : model.regions.neighbor_models) {
    Json& entry = info["spaces"][space.space];
    entry["neighbors"] = space.count;
    if (model.regions.settings.paper) entry["radius"] = distance_of({space.squared_radius, 0});
  }
  if (model.regions.has_regions()) info["pools"] = describe_pools(model.regions);
  for (const auto& [stage, summary] : model.regions.scores) {
    for (const auto& [metric, value] : summary.named()) info["out_of_fold"][stage][metric] = value;
  }
  return info.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace scene::vsim
