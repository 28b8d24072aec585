#pragma once

#include "core/features/looks.h"
#include "extension/functions/shared/scene_scan.h"

// For the functions that take a backbone, or a model that sees pictures.
namespace scene::sql {

// Reads the option, which only a bare backbone takes: a trained model has its own.
int resolution_for(const TableCall& call, Options& options);

// That of a bare backbone, at the resolution that suits the corpus if it is zero; or a model's.
std::optional<backbone::Embedder> embedder_for(SceneWork& work, int resolution, Corpus& corpus);

// Also has the work's corpus read the stored embeddings. A bare backbone's resolution suits the
// whole database, so that the vectors of any two calls can be compared.
Viewer viewer_for(const TableCall& call, SceneWork& work, int resolution);

}  // namespace scene::sql
