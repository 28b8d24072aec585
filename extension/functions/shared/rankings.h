#pragma once

#include "core/base/error.h"
#include "core/learning/ranking.h"
#include "extension/binding/aggregate_function.h"

namespace scene::sql {

// Takes (score, truth), and skips rows with a NULL, as SQL's own aggregates do.
template <Value (*Finish)(Ranking)>
class RankingAggregate : public Aggregate {
  void add(const Arguments& arguments) override {
    const std::optional<double> score = arguments.number(0);
    const std::optional<double> truth = arguments.number(1);
    if (truth && *truth != 0 && *truth != 1) fail("argument 2 must be 0 or 1, not ", *truth);
    if (score && truth) ranking_.add(*score, *truth == 1);
  }

  Value finish() override { return Finish(std::move(ranking_)); }

  Ranking ranking_;
};

}  // namespace scene::sql
