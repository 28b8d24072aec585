#include "extension/functions/functions.h"
#include "extension/functions/shared/rankings.h"

namespace scene::sql {
namespace {

Value area(Ranking ranking) {
  return ranking.positives.empty() || ranking.negatives.empty() ? Value()
                                                                : roc_auc(std::move(ranking));
}

}  // namespace

AggregateFunction scene_roc_auc() {
  return {"scene_roc_auc", 2, start_aggregate<RankingAggregate<area>>};
}

}  // namespace scene::sql
