#include "core/models/counts/evaluation.h"

#include <cmath>
#include <map>

#include "core/kernels/elementwise.h"

namespace scene::counts {
namespace {

Completion complete(const Model& model, const Document& document) {
  Document observed = document;
  double before = 0;
  for (TermCount& entry : observed) {
    const double after = before + entry.count;
    entry.count = std::max(
        0.0F, entry.count - static_cast<float>(std::floor(after / 2) - std::floor(before / 2)));
    before = after;
  }
  Document seen = observed;
  std::erase_if(seen, [](const TermCount& entry) { return entry.count == 0; });
  const Row mixture = model.mixture_of(seen, model.likelihood_of(seen)).colwise().sum();
  const TopicRows likelihood = model.likelihood_of(document);
  Completion sum;
  for (Index pair = 0; pair < likelihood.rows(); ++pair) {
    const double held_out = document[pair].count - observed[pair].count;
    sum.held_out_tokens += held_out;
    sum.log_likelihood +=
        held_out *
        std::log(kernels::dot(likelihood.padded(pair).first(mixture.size()), cells(mixture)));
  }
  return sum;
}

// From the ascending documents that have each term.
double npmi(const std::vector<int32_t>& first, const std::vector<int32_t>& second,
            double documents) {
  std::vector<int32_t> shared;
  std::ranges::set_intersection(first, second, std::back_inserter(shared));
  const auto share = [&](const std::vector<int32_t>& some) {
    return static_cast<double>(some.size()) / documents;
  };
  if (shared.empty()) return -1;
  return share(shared) == 1 ? 1
                            : std::log(share(first) * share(second)) / std::log(share(shared)) - 1;
}

}  // namespace

Completion complete_documents(const Model& model, std::span<const Document> documents, Job& job) {
  std::vector<Completion> parts(documents.size());
  job.run("completing documents", parts.size(),
          [&](size_t index) { parts[index] = complete(model, documents[index]); });
  Completion sum;
  for (const Completion& part : parts) {
    sum.held_out_tokens += part.held_out_tokens;
    sum.log_likelihood += part.log_likelihood;
  }
  return sum;
}

std::vector<double> coherences(const Model& model, std::span<const Document> documents, Job& job) {
  constexpr size_t kTerms = 10;
  std::vector<std::vector<Index>> tops(model.topics());
  job.run("measuring coherence", tops.size(), [&](Index topic) {
    const Row weights = model.weights_of(topic);
    tops[topic] = largest_first(cells(weights), kTerms);
  });
  std::vector<bool> wanted(model.terms.size());
  for (const std::vector<Index>& top : tops) {
    for (const Index term : top) wanted[term] = true;
  }
  std::vector<std::vector<int32_t>> having(wanted.size());
  for (int32_t document = 0; document < std::ssize(documents); ++document) {
    for (const TermCount& entry : documents[document]) {
      if (wanted[entry.term]) having[entry.term].push_back(document);
    }
    if (document % 1024 == 0) job.checkpoint();
  }
  std::vector<double> means(tops.size());
  job.run("measuring coherence", tops.size(), [&](size_t topic) {
    const std::vector<Index>& top = tops[topic];
    for (size_t first = 0; first < top.size(); ++first) {
      for (size_t second = 0; second < first; ++second)
        means[topic] +=
            npmi(having[top[first]], having[top[second]], static_cast<double>(documents.size()));
    }
    means[topic] *= 2 / static_cast<double>(top.size() * (top.size() - 1));
  });
  return means;
}

}  // namespace scene::counts
