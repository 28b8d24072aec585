#include "extension/functions/functions.h"
#include "extension/stored_model.h"

namespace scene::sql {
namespace {

// For each row of the weights, its largest: the row's number, the column as `name_of` gives it,
// the weight and its rank.
template <class NameOf>
std::unique_ptr<Scan> ranked_weights(const Matrix& weights, int top_k, const NameOf& name_of) {
  std::vector<Values> rows;
  for (Index row = 0; row < weights.rows(); ++row) {
    int64_t rank = 0;
    for (const Index column : largest_first(row_cells(weights, row), top_k)) {
      rows.push_back({int64_t{row}, name_of(column), double{weights(row, column)}, ++rank});
    }
  }
  return scan_of(std::move(rows));
}

std::unique_ptr<Scan> open_topics(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 10, 0, kLargestTopK);
  const std::optional<std::string> space = options.text("space");
  options.reject_unknown();
  const auto model = load_model(call.connection, call.arguments).model;
  const TopicModel& topics =
      space ? model->neighbor_model(*space).parts.back().topics : model->scene_topics.back();
  return ranked_weights(topics.term_given_topic.transpose(), top_k,
                        [&](Index term) { return model->labels[term]; });
}

std::unique_ptr<Scan> open_links(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 0, 0, kLargestTopK);
  options.reject_unknown();
  Matrix shares =
      load_model(call.connection, call.arguments).model->scene_topics.back().topic_prior;
  for (auto row : shares.rowwise()) row /= row.sum();
  return ranked_weights(shares, top_k, [](Index topic) { return int64_t{topic}; });
}

}  // namespace

TableFunction scene_topics() {
  return {.name = "scene_topics",
          .columns = {"topic INTEGER", "term TEXT", "weight REAL", "rank INTEGER"},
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
