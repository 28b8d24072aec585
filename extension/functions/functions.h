#pragma once

#include "extension/scalar_function.h"
#include "extension/table_function.h"

// The SQL functions. docs/sql.md describes each, and entry.cc registers them.
namespace scene::sql {

ScalarFunction scene_info();
ScalarFunction scene_init();
ScalarFunction scene_iou();
ScalarFunction scene_train();
ScalarFunction scene_version();

TableFunction scene_evaluate();
TableFunction scene_mixture();
TableFunction scene_neighbors();
TableFunction scene_posterior();
TableFunction scene_read();
TableFunction scene_topic_links();
TableFunction scene_topics();

// For the option top_k, where zero means all.
constexpr int kLargestTopK = 1'000'000'000;

}  // namespace scene::sql
