#pragma once

#include "extension/binding/aggregate_function.h"
#include "extension/binding/scalar_function.h"
#include "extension/binding/table_function.h"

// The SQL functions. docs/sql.md describes each, and entry.cc registers them.
namespace scene::sql {

ScalarFunction scene_backbone();
ScalarFunction scene_crop();
ScalarFunction scene_digest();
ScalarFunction scene_draw();
ScalarFunction scene_info();
ScalarFunction scene_init();
ScalarFunction scene_iou();
ScalarFunction scene_report();
ScalarFunction scene_train();
ScalarFunction scene_version();

AggregateFunction scene_average_precision();
AggregateFunction scene_roc_auc();

TableFunction scene_audit();
TableFunction scene_compare();
TableFunction scene_embed();
TableFunction scene_evaluate();
TableFunction scene_export();
TableFunction scene_groups();
TableFunction scene_histogram();
TableFunction scene_mixture();
TableFunction scene_neighbors();
TableFunction scene_next();
TableFunction scene_patch();
TableFunction scene_pending();
TableFunction scene_posterior();
TableFunction scene_presence();
TableFunction scene_proposals();
TableFunction scene_read();
TableFunction scene_read_counts();
TableFunction scene_rescore();
TableFunction scene_review();
TableFunction scene_search();
TableFunction scene_similar();
TableFunction scene_split();
TableFunction scene_topic_links();
TableFunction scene_topics();
TableFunction scene_vectors();
TableFunction scene_weaknesses();
TableFunction scene_words();

// The flags of a function whose result depends on its arguments alone.
constexpr int kPure = SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;

// For the option top_k, where zero means all.
constexpr int kLargestTopK = 1'000'000'000;

}  // namespace scene::sql
