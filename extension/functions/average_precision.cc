#include "extension/functions/functions.h"
#include "extension/functions/shared/rankings.h"

namespace scene::sql {
namespace {

Value precision(Ranking ranking) {
  return ranking.positives.empty() ? Value() : average_precision(std::move(ranking));
}

}  // namespace

AggregateFunction scene_average_precision() {
  return {"scene_average_precision", 2, start_aggregate<RankingAggregate<precision>>};
}

}  // namespace scene::sql
