#pragma once

#include "core/models/counts/model.h"

// How well a model fits some documents, whose terms are numbered as the model's.
namespace scene::counts {

struct Completion {
  double held_out_tokens = 0;
  double log_likelihood = 0;
};

// Takes each document's tokens in the order of their terms, and predicts every second one from the
// rest.
Completion complete_documents(const Model& model, std::span<const Document> documents, Job& job);

// For each topic, the mean normalised pointwise mutual information of its ten likeliest terms, by
// the documents that have them. A pair that no document has counts as -1. It takes two terms.
std::vector<double> coherences(const Model& model, std::span<const Document> documents, Job& job);

}  // namespace scene::counts
