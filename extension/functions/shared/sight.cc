#include "extension/functions/shared/sight.h"

#include "core/features/backbone/pooling.h"

namespace scene::sql {

int resolution_for(const TableCall& call, Options& options) {
  return load_model(call.connection, call.arguments, StoredModel::kWithLooks).backbone
             ? backbone::resolution_from(options)
             : 0;
}

std::optional<backbone::Embedder> embedder_for(SceneWork& work, int resolution, Corpus& corpus) {
  const auto& network = work.stored().backbone;
  if (!network) return work.stored().embedder();
  if (resolution == 0)
    resolution = backbone::choose_resolution(corpus.all_images(work.job()), network->patch);
  return backbone::Embedder{*network, resolution};
}

Viewer viewer_for(const TableCall& call, SceneWork& work, int resolution) {
  if (work.stored().model) return work.model().regions.extractor.viewer(work.stored().key);
  // A join opens a scan for each outer row.
  auto* chosen = std::any_cast<std::pair<uint64_t, int>>(call.between_scans);
  if (resolution == 0 && chosen != nullptr && chosen->first == work.stored().key)
    resolution = chosen->second;
  StoredCorpus whole(call.connection.db, {}, resolution == 0 ? Keys() : call.keys);
  const std::optional<backbone::Embedder> embedder = embedder_for(work, resolution, whole);
  if (!embedder) fail("the tagger has no backbone, so it cannot compare looks");
  if (resolution == 0) *call.between_scans = std::pair(work.stored().key, embedder->resolution);
  work.corpus().use_embeddings(*embedder);
  return backbone::viewer_of(*embedder);
}

}  // namespace scene::sql
