#include "core/base/options.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/ranked_weights.h"
#include "extension/store/stored_model.h"

namespace scene::sql {
namespace {

std::unique_ptr<Scan> open_topic_links(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 0, 0, kLargestTopK);
  options.reject_unknown();
  const StoredModel stored = load_model(call.connection, call.arguments, StoredModel::kWithTopics);
  const Matrix& priors = stored.model ? stored.model->regions.scene_topics.back().topic_prior
                                      : stored.of_counts->topic_prior;
  return ranked_weights(
      priors.rows(), top_k,
      [priors](Index row) -> Row { return priors.row(row) / priors.row(row).sum(); },
      [](Index topic) { return int64_t{topic}; });
}

}  // namespace

TableFunction scene_topic_links() {
  return {.name = "scene_topic_links",
          .columns = {"super_topic INTEGER", "topic INTEGER", "weight REAL", "rank INTEGER"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_topic_links};
}

}  // namespace scene::sql
