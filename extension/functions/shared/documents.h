#pragma once

#include "core/models/counts/model.h"
#include "extension/binding/table_function.h"

// The table functions' work on models of counts. Each has the columns of the function of its name.
namespace scene::sql {

std::unique_ptr<Scan> mixtures_of_documents(const TableCall& call,
                                            std::shared_ptr<const counts::Model> model);
std::unique_ptr<Scan> similar_documents(const TableCall& call,
                                        std::shared_ptr<const counts::Model> model);
std::unique_ptr<Scan> evaluate_documents(const TableCall& call,
                                         std::shared_ptr<const counts::Model> model);

}  // namespace scene::sql
