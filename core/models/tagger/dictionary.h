#pragma once

#include "core/models/counts/model.h"
#include "core/models/tagger/settings.h"

// Topic models of the histograms that words::histogram() gives.
namespace scene::tagging {

// LDA on the terms or, for Pairs::kEdges, topics that emit both words of a pair.
counts::Model learn_topics(std::span<const Document> histograms, const Settings& settings,
                           Job& job);

// P(topic) of a histogram.
Row mixture_of(const counts::Model& topics, Pairs pairs, const Document& histogram);

// The author-topic model, with an image's labels as its authors.
struct LabelTopics {
  counts::Model model;
  // Topics x labels, and then a column for all images together: P(topic).
  Matrix weights;

  // For each label, the mean over the tokens of log(P(token | label) / P(token)). A product, as the
  // paper has it, would mostly say how many tokens there are.
  Row scores_of(const Document& histogram) const;

  static void fields(auto& self, auto&& field) {
    field("model", self.model);
    field("weights", self.weights);
  }
  void restore() const;
};

// `present` is histograms x labels, and each row has a one. Only the chosen rows are read.
LabelTopics learn_label_topics(std::span<const Document> histograms, const Matrix& present,
                               std::span<const Index> chosen, const Settings& settings, Job& job);

}  // namespace scene::tagging
