#pragma once

#include "core/counts/model.h"
#include "core/vsim/model.h"
#include "extension/connection.h"
#include "extension/value.h"

namespace scene::sql {

struct StoredModel {
  // One of the two is set.
  std::shared_ptr<const vsim::Model> model;
  std::shared_ptr<const counts::Model> of_counts;
  // Differs between models with different bytes.
  uint64_t key = 0;
};

// The model that the first argument names, decoded or from the cache.
StoredModel load_model(Connection& connection, const Arguments& arguments);
// The same, where it must be a vsim model.
StoredModel load_vsim(Connection& connection, const Arguments& arguments);

}  // namespace scene::sql
