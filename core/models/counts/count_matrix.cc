#include "core/models/counts/count_matrix.h"

#include "core/base/error.h"
#include "core/base/limits.h"

namespace scene::counts {
namespace {

// Puts the terms in order, adds up repeats, and drops those whose place is -1.
void renumber(Document& document, const auto& place_of) {
  for (TermCount& entry : document) entry.term = place_of(entry.term);
  std::erase_if(document, [](const TermCount& entry) { return entry.term < 0; });
  const auto key = [](const TermCount& entry) { return std::pair(entry.term, entry.count); };
  if (!std::ranges::is_sorted(document, {}, key)) std::ranges::sort(document, {}, key);
  size_t kept = 0;
  for (size_t next = 0; next < document.size();) {
    const int32_t term = document[next].term;
    double sum = 0;
    while (next < document.size() && document[next].term == term) sum += document[next++].count;
    if (sum >= limits::kLeastCount) document[kept++] = {term, static_cast<float>(sum)};
  }
  document.resize(kept);
}

void renumber(std::vector<Document>& documents, const std::vector<int32_t>& places, Job& job) {
  constexpr size_t kBlock = 512;
  job.for_each_in_blocks(documents.size(), kBlock, [&](size_t index) {
    renumber(documents[index], [&](int32_t term) { return places[term]; });
  });
}

}  // namespace

Document keep_terms(Document document, const Names& known) {
  renumber(document, [&](int32_t term) { return known.place_of(term); });
  return document;
}

double CountMatrix::keep_terms(const Names& known, Job& job) {
  std::vector<int32_t> places(terms.size());
  for (Index term = 0; term < terms.size(); ++term) places[term] = known.place_of(terms[term]);
  double dropped = 0;
  for (const Document& document : documents) {
    for (const auto [term, count] : document) dropped += places[term] < 0 ? count : 0;
  }
  renumber(documents, places, job);
  terms = {};
  return dropped;
}

Document& CountCollector::add_document(const Name& document) {
  const size_t number = names_.add(document);
  if (number < documents_.size()) return documents_[number];
  // Rows mostly come document by document, so the last one is complete.
  if (number > 0) documents_.back().shrink_to_fit();
  return documents_.emplace_back();
}

void CountCollector::add(const Name& document, const Name& term, double count) {
  if (count < 0 || count > limits::kCount) {
    fail("the count of term ", quoted(term), " in document ", quoted(document), " is ", count,
         count < 0 ? ", which is negative" : concat("; the limit is ", limits::kCount));
  }
  Document& entries = add_document(document);
  if (count > 0) entries.push_back({terms_.add(term), static_cast<float>(count)});
}

CountMatrix CountCollector::finish(Job& job) {
  auto [names, places] = names_.sorted();
  auto [terms, term_places] = terms_.sorted();
  CountMatrix matrix{std::move(names), std::move(terms), std::vector<Document>(documents_.size())};
  for (size_t number = 0; number < places.size(); ++number)
    matrix.documents[places[number]] = std::move(documents_[number]);
  renumber(matrix.documents, term_places, job);
  return matrix;
}

}  // namespace scene::counts
