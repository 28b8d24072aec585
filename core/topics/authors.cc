#include "core/topics/authors.h"

#include "core/kernels/elementwise.h"

namespace scene {

Authors::Authors(Authorship authorship, Index topics)
    : authorship_(authorship),
      priors_(std::ssize(authorship), topics),
      scales_(std::ssize(authorship), topics) {
  int32_t authors = 0;
  for (const std::vector<int32_t>& of_document : authorship) {
    starts_.push_back(starts_.back() + std::ssize(of_document));
    authors = std::max(authors, std::ranges::max(of_document) + 1);
  }
  shares_ = parts_ = Matrix::Zero(starts_.back(), topics);
  counts_ = TopicRows(authors, topics);
  totals_.setZero(authors);
}

// By what each author writes elsewhere. With the document's own tokens, whoever was ahead by chance
// would take a topic whole.
void Authors::share_out(Index document, const Eigen::Map<Row>& counts, const Row& prior) {
  const std::vector<int32_t>& authors = authorship_[document];
  auto shares = shares_.middleRows(starts_[document], std::ssize(authors));
  auto parts = parts_.middleRows(starts_[document], shares.rows());
  Row sums = Row::Zero(prior.size());
  for (Index place = 0; place < shares.rows(); ++place) {
    shares.row(place) = (counts_.row(authors[place]) - parts.row(place)).cwiseMax(0.0F) + prior;
    shares.row(place) *= 1 / shares.row(place).sum();
    sums += shares.row(place);
  }
  sums = sums.cwiseInverse();
  for (Index place = 0; place < shares.rows(); ++place) {
    shares.row(place).array() *= sums.array();
    parts.row(place) = shares.row(place).cwiseProduct(counts.cwiseMax(0.0F));
  }
}

void Authors::mix(Index document, const Row& prior) {
  const std::vector<int32_t>& authors = authorship_[document];
  auto weights = priors_.row(document);
  auto scale = scales_.row(document);
  weights.setZero();
  scale.setZero();
  const float prior_total = prior.sum();
  const auto among = static_cast<float>(authors.size());

  for (Index place = 0; place < std::ssize(authors); ++place) {
    const Index row = starts_[document] + place;
    const float inverse = 1 / (among * (std::max(0.0F, totals_(authors[place]) - 1) + prior_total));
    weights += inverse * ((counts_.row(authors[place]) - parts_.row(row)).cwiseMax(0.0F) + prior);
    scale += inverse * shares_.row(row);
  }
  weights.array() /= scale.array();
}

void Authors::update(const TopicRows& documents, const Row& prior, Job& job) {
  constexpr Index kBlock = 256;
  job.for_each_in_blocks(documents.rows(), kBlock, [&](Index document) {
    share_out(document, documents.row(document), prior);
  });
  counts_.matrix().setZero();
  Index row = 0;
  for (const std::vector<int32_t>& authors : authorship_) {
    for (const int32_t author : authors)
      kernels::add_scaled(1, row_cells(parts_, row++), counts_.padded(author).first(parts_.cols()));
  }
  totals_ = counts_.matrix().rowwise().sum().transpose();
  job.for_each_in_blocks(documents.rows(), kBlock, [&](Index document) { mix(document, prior); });
}

}  // namespace scene
