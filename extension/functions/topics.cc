#include "extension/functions/functions.h"
#include "extension/store/count_source.h"
#include "extension/store/stored_model.h"

namespace scene::sql {
namespace {

// For each of some lists of weights, its largest: the list's number, the entry as `name_of` gives
// it, the weight and its rank.
std::unique_ptr<Scan> ranked_weights(Index lists, int top_k, std::function<Row(Index)> weights_of,
                                     std::function<Value(Index)> name_of) {
  return scan_in_parts(
      lists, [top_k, weights_of = std::move(weights_of), name_of = std::move(name_of)](
                 Index list, std::vector<Values>& rows) {
        const Row weights = weights_of(list);
        int64_t rank = 0;
        for (const Index entry : largest_first(cells(weights), top_k))
          rows.push_back({int64_t{list}, name_of(entry), double{weights(entry)}, ++rank});
      });
}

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
  const TopicModel* topics = space ? &stored.model->neighbor_model(*space).parts.back().topics
                                   : &stored.model->scene_topics.back();
  return ranked_weights(
      topics->topics(), top_k,
      [topics](Index topic) -> Row { return topics->term_given_topic.col(topic).transpose(); },
      [model = stored.model](Index term) { return model->labels[term]; });
}

std::unique_ptr<Scan> open_links(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 0, 0, kLargestTopK);
  options.reject_unknown();
  const StoredModel stored = load_model(call.connection, call.arguments, StoredModel::kWithTopics);
  const Matrix& priors =
      stored.model ? stored.model->scene_topics.back().topic_prior : stored.of_counts->topic_prior;
  return ranked_weights(
      priors.rows(), top_k,
      [priors](Index row) -> Row { return priors.row(row) / priors.row(row).sum(); },
      [](Index topic) { return int64_t{topic}; });
}

}  // namespace

TableFunction scene_topics() {
  return {.name = "scene_topics",
          .columns = {"topic INTEGER", "term", "weight REAL", "rank INTEGER"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_topics};
}

TableFunction scene_topic_links() {
  return {.name = "scene_topic_links",
          .columns = {"super_topic INTEGER", "topic INTEGER", "weight REAL", "rank INTEGER"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_links};
}

}  // namespace scene::sql
