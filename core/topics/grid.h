#pragma once

#include <span>

#include "core/topics/topic_model.h"

namespace scene {

// The pairs of a corpus, cut into bands of documents and bands of terms. Cells on one diagonal
// share no document and no term, so they can be updated at once. The cut depends on the corpus
// alone.
struct Grid {
  struct Cell {
    // Each document that has pairs here, and how many.
    std::vector<std::pair<int32_t, int32_t>> runs;
    std::vector<TermCount> pairs;
  };

  size_t bands = 1;
  // The first document of each band, and the end.
  std::vector<Index> starts;
  // By band of documents, then of terms.
  std::vector<Cell> cells;

  static Grid of(std::span<const Document> documents, Index terms, Index topics);
  size_t place(size_t band, size_t diagonal) const {
    return band * bands + (band + diagonal) % bands;
  }
};

}  // namespace scene
