#include "extension/functions/functions.h"
#include "extension/functions/shared/ranked_weights.h"
#include "extension/store/count_source.h"
#include "extension/store/stored_model.h"

namespace scene::sql {
namespace {

std::unique_ptr<Scan> open_topics(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 10, 0, kLargestTopK);
  const StoredModel stored = load_model(call.connection, call.arguments, StoredModel::kWithTopics);
  const std::optional<std::string> space = stored.model ? options.text("space") : std::nullopt;
  options.reject_unknown();
  if (const auto model = stored.of_counts) {
    return ranked_weights(model->topics(), top_k,
                          std::bind_front(&counts::Model::weights_of, model),
                          [model](Index term) { return value_of(model->terms[term]); });
  }
  const TopicModel* topics =
      space ? &stored.model->regions.neighbor_models_for(space).front()->parts.back().topics
            : &stored.model->regions.scene_topics.back();
  return ranked_weights(
      topics->topics(), top_k,
      [topics](Index topic) -> Row { return topics->term_given_topic.col(topic).transpose(); },
      [model = stored.model](Index term) { return model->regions.labels[term]; });
}

}  // namespace

TableFunction scene_topics() {
  return {.name = "scene_topics",
          .columns = {"topic INTEGER", "term", "weight REAL", "rank INTEGER"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_topics};
}

}  // namespace scene::sql
