#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/matrix.h"

// A model names the terms that it weighs, so the code can add terms or reorder them.
namespace scene {

// For each term that a model weighs, its place among those that the code computes. Fails on one
// that is not there.
std::vector<Index> places_of_terms(std::span<const std::string> weighed,
                                   std::span<const std::string> computed);

// Linear models of the same terms.
struct TermWeights {
  std::vector<std::string> terms;
  // A row a model, and a column a term.
  Matrix weights;

  static TermWeights zeros(Index rows, std::span<const char* const> terms);
  // Makes these the columns. A term that had no weight gets zero.
  void arrange_as(std::span<const char* const> computed);

  static void fields(auto& self, auto&& field) {
    field("terms", self.terms);
    field("weights", self.weights);
  }
  void restore() const;
};

}  // namespace scene
