#pragma once

#include "core/vsim/model.h"
#include "extension/connection.h"
#include "extension/value.h"

namespace scene::sql {

struct StoredModel {
  std::shared_ptr<const vsim::Model> model;
  // Differs between models with different bytes.
  uint64_t key = 0;
};

// The model that the first argument names, decoded or from the cache.
StoredModel load_model(Connection& connection, const Arguments& arguments);

}  // namespace scene::sql
