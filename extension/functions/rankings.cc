#include "core/base/error.h"
#include "core/learning/ranking.h"
#include "extension/functions/functions.h"

namespace scene::sql {
namespace {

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

Value precision(Ranking ranking) {
  return ranking.positives.empty() ? Value() : average_precision(std::move(ranking));
}

Value area(Ranking ranking) {
  return ranking.positives.empty() || ranking.negatives.empty() ? Value()
                                                                : roc_auc(std::move(ranking));
}

}  // namespace

AggregateFunction scene_average_precision() {
  return {"scene_average_precision", 2, start_aggregate<RankingAggregate<precision>>};
}

AggregateFunction scene_roc_auc() {
  return {"scene_roc_auc", 2, start_aggregate<RankingAggregate<area>>};
}

}  // namespace scene::sql
