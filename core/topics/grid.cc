#include "core/topics/grid.h"

#include "core/topics/topic_rows.h"

namespace scene {
namespace {

// More bands allow more threads, and make each document's runs shorter.
size_t bands_for(size_t pairs, size_t documents, Index topics) {
  constexpr size_t kMostBands = 16;
  constexpr size_t kLeastCellWork = 200'000;
  constexpr size_t kLeastRun = 8;
  const size_t work = pairs * padded_width(topics);
  size_t bands = 1;
  while (bands < kMostBands && work >= kLeastCellWork * 4 * bands * bands &&
         (bands < 2 || pairs >= kLeastRun * 2 * bands * documents)) {
    bands *= 2;
  }
  return bands;
}

// The commonest terms go first, each to the band that has the fewest pairs so far.
std::vector<uint8_t> deal_terms(std::span<const Document> documents, Index terms, size_t bands) {
  std::vector<float> pairs(terms);
  for (const Document& document : documents) {
    for (const TermCount& entry : document) ++pairs[entry.term];
  }
  std::vector<uint8_t> band_of(terms);
  std::vector<double> loads(bands);
  for (const Index term : largest_first(pairs, 0)) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += pairs[term];
    band_of[term] = lightest - loads.begin();
  }
  return band_of;
}

}  // namespace

Grid Grid::of(std::span<const Document> documents, Index terms, Index topics) {
  size_t pairs = 0;
  for (const Document& document : documents) pairs += document.size();
  const size_t bands = bands_for(pairs, documents.size(), topics);
  Grid grid{bands, {0}, std::vector<Cell>(bands * bands)};
  const std::vector<uint8_t> band_of = deal_terms(documents, terms, bands);
  size_t placed = 0;
  for (int32_t document = 0; document < std::ssize(documents); ++document) {
    if (grid.starts.size() < bands && placed * bands >= pairs * grid.starts.size())
      grid.starts.push_back(document);
    for (const TermCount& entry : documents[document]) {
      Cell& cell = grid.cells[(grid.starts.size() - 1) * bands + band_of[entry.term]];
      if (cell.runs.empty() || cell.runs.back().first != document)
        cell.runs.emplace_back(document, 0);
      ++cell.runs.back().second;
      cell.pairs.push_back(entry);
    }
    placed += documents[document].size();
  }
  grid.starts.resize(bands + 1, std::ssize(documents));
  return grid;
}

}  // namespace scene
