#include "core/models/tagger/dictionary.h"

#include <numeric>

#include "core/archive/archive.h"
#include "core/kernels/elementwise.h"
#include "core/kernels/products.h"
#include "core/models/counts/training.h"
#include "core/topics/fold_in.h"

namespace scene::tagging {
namespace {

using counts::CountMatrix;

counts::Names first_numbers(size_t count) {
  counts::Names names{std::vector<int64_t>(count), {}};
  std::ranges::iota(names.numbers, 0);
  return names;
}

// Many words give millions of pairs that each occur about once, so only the commonest are kept.
CountMatrix matrix_of(std::vector<Document> histograms, Job& job) {
  constexpr size_t kMostTerms = 100'000;
  std::vector<std::vector<int32_t>> by_first_word(words::kMostWords);
  for (const Document& histogram : histograms) {
    for (const TermCount& entry : histogram)
      by_first_word[words::words_of_pair(entry.term)[0]].push_back(entry.term);
  }
  std::vector<Document> parts(by_first_word.size());
  job.for_each(parts.size(),
               [&](size_t word) { parts[word] = count_terms(std::move(by_first_word[word])); });
  Document terms;
  for (const Document& part : parts) terms.insert(terms.end(), part.begin(), part.end());
  if (terms.empty()) fail("nothing to train on: no picture has keypoints that the graph joins");
  const auto end = terms.begin() + static_cast<Index>(std::min(terms.size(), kMostTerms));
  std::ranges::nth_element(terms, end, {},
                           [](TermCount entry) { return std::pair(-entry.count, entry.term); });
  CountMatrix matrix{first_numbers(histograms.size()), {}, std::move(histograms)};
  for (auto kept = terms.begin(); kept != end; ++kept) matrix.terms.numbers.push_back(kept->term);
  std::ranges::sort(matrix.terms.numbers);
  job.for_each_in_blocks(matrix.documents.size(), 64, [&](size_t document) {
    matrix.documents[document] =
        counts::keep_terms(std::move(matrix.documents[document]), matrix.terms);
  });
  return matrix;
}

counts::Model train(CountMatrix matrix, const CountMatrix& authors, const Settings& settings,
                    Job& job) {
  const counts::Settings of_topics{
      .kind = authors.documents.empty() ? counts::kLda : counts::kAuthorTopic,
      .topics = settings.topics,

      .seed = settings.seed};
  return counts::train(std::move(matrix), authors, of_topics, {}, job);
}

// Each edge counts once for the word at either end.
Document ends_of(const Document& pairs) {
  std::vector<int32_t> ends;
  for (const auto [term, count] : pairs) {
    for (const int32_t word : words::words_of_pair(term))
      ends.insert(ends.end(), static_cast<size_t>(count), word);
  }
  return count_terms(std::move(ends));
}

// A row for each pair: P(one word | topic) * P(the other | topic). Every word is a term of the
// model.
TopicRows edge_likelihood(const counts::Model& topics, const Document& pairs) {
  std::array<Document, 2> ends;
  for (const TermCount& pair : pairs) {
    const auto [first, second] = words::words_of_pair(pair.term);
    ends[0].push_back({first, 1});
    ends[1].push_back({second, 1});
  }
  TopicRows rows = topics.likelihood_of(ends[0]);
  rows.matrix().array() *= topics.likelihood_of(ends[1]).matrix().array();
  return rows;
}

// One step of expectation-maximisation.
void refit_to_edges(std::span<const Document> histograms, counts::Model& topics, Job& job) {
  constexpr size_t kParts = 8;
  std::vector<Matrix> sums(kParts, Matrix::Zero(topics.terms.size(), topics.topics()));
  job.for_each(kParts, [&](size_t part) {
    for (size_t image = part; image < histograms.size(); image += kParts) {
      const Document& pairs = histograms[image];
      const TopicRows shares = edge_likelihood(topics, pairs);
      const Matrix mixture = topics.mixture_of(pairs, shares);
      for (Index pair = 0; pair < shares.rows(); ++pair) {
        const auto share = shares.padded(pair).first(topics.topics());
        const float weight = pairs[pair].count / kernels::dot(cells(mixture), share);
        kernels::scale_each(cells(mixture), share);
        for (const int32_t word : words::words_of_pair(pairs[pair].term))
          kernels::add_scaled(weight, share, row_cells(sums[part], word));
      }
      job.advance();
    }
  });
  for (size_t part = 1; part < kParts; ++part) sums[0] += sums[part];
  topics.term_topics = counts::SparseRows::of(TopicRows::of(sums[0]), job);
  topics.restore();
}

counts::Model learn_edge_topics(std::span<const Document> histograms, const Settings& settings,
                                Job& job) {
  // LDA on the edges' ends is a close start.
  constexpr int kSteps = 3;
  CountMatrix ends{first_numbers(histograms.size()), first_numbers(settings.codebook.words),
                   std::vector<Document>(histograms.size())};
  job.for_each(histograms.size(),
               [&](size_t image) { ends.documents[image] = ends_of(histograms[image]); });
  counts::Model topics = train(std::move(ends), {}, settings, job);
  job.begin("learning topics of edges", kSteps * histograms.size());
  for (int step = 0; step < kSteps; ++step) refit_to_edges(histograms, topics, job);
  return topics;
}

}  // namespace

counts::Model learn_topics(std::span<const Document> histograms, const Settings& settings,
                           Job& job) {
  if (settings.pairs == kEdges) return learn_edge_topics(histograms, settings, job);
  return train(matrix_of({histograms.begin(), histograms.end()}, job), {}, settings, job);
}

Row mixture_of(const counts::Model& topics, Pairs pairs, const Document& histogram) {
  if (pairs == kEdges) return topics.mixture_of(histogram, edge_likelihood(topics, histogram));
  const Document known = counts::keep_terms(histogram, topics.terms);
  return topics.mixture_of(known, topics.likelihood_of(known));
}

Row LabelTopics::scores_of(const Document& histogram) const {
  const Index labels = weights.cols() - 1;
  const Document known = counts::keep_terms(histogram, model.terms);
  if (known.empty()) return Row::Zero(labels);
  Matrix logs = product(model.likelihood_of(known).matrix(), weights);
  kernels::log_in_place(cells(logs));
  Row counts(known.size());
  std::ranges::transform(known, counts.begin(), &TermCount::count);
  const Row means = product(counts / counts.sum(), logs);
  return means.head(labels).array() - means(labels);
}

void LabelTopics::restore() const {
  require_intact(weights.rows() == model.topics() && weights.cols() > 1 && weights.minCoeff() > 0,
                 "its labels' topics");
}

LabelTopics learn_label_topics(std::span<const Document> histograms, const Matrix& present,
                               std::span<const Index> chosen, const Settings& settings, Job& job) {
  std::vector<Document> documents;
  CountMatrix authors{first_numbers(chosen.size()), first_numbers(present.cols()), {}};
  for (const Index image : chosen) {
    documents.push_back(histograms[image]);
    Document& labels = authors.documents.emplace_back();
    for (int32_t label = 0; label < present.cols(); ++label) {
      if (present(image, label) > 0) labels.push_back({label, 1});
    }
  }
  LabelTopics learnt{train(matrix_of(std::move(documents), job), authors, settings, job), {}};
  const Row sizes = learnt.model.term_topics.column_sums() + learnt.model.topic_prior.row(0);
  learnt.weights = (sizes / sizes.sum()).transpose().replicate(1, present.cols() + 1);
  for (Index author = 0; author < learnt.model.authors.size(); ++author) {
    learnt.weights.col(learnt.model.authors.numbers[author]) =
        learnt.model.mixture_of_author(author).transpose();
  }
  return learnt;
}

}  // namespace scene::tagging
