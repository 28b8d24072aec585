#include "core/learning/term_weights.h"

#include "core/archive/archive.h"

namespace scene {

std::vector<Index> places_of_terms(std::span<const std::string> weighed,
                                   std::span<const std::string> computed) {
  std::vector<Index> places;
  places.reserve(weighed.size());
  for (const std::string& term : weighed) {
    const auto found = std::ranges::find(computed, term);
    if (found == computed.end()) {
      fail("the model weighs the term '", term,
           "', which this release does not compute; a newer sqlite-scene is needed");
    }
    places.push_back(found - computed.begin());
  }
  return places;
}

TermWeights TermWeights::zeros(Index rows, std::span<const char* const> terms) {
  return {{terms.begin(), terms.end()}, Matrix::Zero(rows, std::ssize(terms))};
}

void TermWeights::arrange_as(std::span<const char* const> computed) {
  TermWeights arranged = zeros(weights.rows(), computed);
  const std::vector<Index> places = places_of_terms(terms, arranged.terms);
  for (Index term = 0; term < weights.cols(); ++term)
    arranged.weights.col(places[term]) = weights.col(term);
  *this = std::move(arranged);
}

void TermWeights::restore() const {
  require_intact(!terms.empty() && weights.cols() == std::ssize(terms), "the weights of terms");
}

}  // namespace scene
