#include "extension/functions/shared/scene_scan.h"

#include "core/models/tagger/tagger.h"

namespace scene::sql {

SceneWork::Choices SceneWork::read_choices(Options& options) {
  Choices choices{Selection::from(options), options.threads()};
  options.reject_unknown();
  return choices;
}

SceneWork::SceneWork(const TableCall& call, Options& options, unsigned kinds)
    : SceneWork(call, read_choices(options), kinds) {}

SceneWork::SceneWork(const TableCall& call, const Choices& choices, unsigned kinds)
    : connection_(call.connection),
      stored_(kinds == 0 ? StoredModel() : load_model(call.connection, call.arguments, kinds)),
      corpus_(call.connection.db, choices.selection, call.keys),
      job_(call.connection.db, choices.threads) {
  if (const auto embedder = stored_.embedder()) corpus_.use_embeddings(*embedder);
  if (stored_.model)
    scorer_ = std::make_unique<vsim::Scorer>(model(), stored_.key, connection_.kept<vsim::Caches>(),
                                             job_);
  if (stored_.tagger)
    tagger_ = std::make_unique<tagging::Scorer>(*stored_.tagger,
                                                connection_.kept<words::WordCache>(), job_);
}

PresencePredictor& SceneWork::presence_scorer() { return tagger_ ? *tagger_ : *scorer_; }

}  // namespace scene::sql
