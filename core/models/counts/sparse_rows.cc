#include "core/models/counts/sparse_rows.h"

#include "core/archive/archive.h"

namespace scene::counts {
namespace {

constexpr float kLeastKept = 0.01F;
constexpr size_t kMostEntries = 25'000'000;
constexpr size_t kBlockRows = 2048;

}  // namespace

SparseRows SparseRows::of(const TopicRows& dense, Job& job) {
  SparseRows sparse;
  sparse.starts.setZero(1, dense.rows() + 1);
  const auto starts = cells(sparse.starts);
  float least = kLeastKept / 2;
  for (size_t entries = kMostEntries + 1; entries > kMostEntries;) {
    least *= 2;
    job.for_each_in_blocks(dense.rows(), kBlockRows, [&](Index row) {
      starts[row + 1] =
          std::ranges::count_if(dense.padded(row), [least](float count) { return count >= least; });
    });
    entries = std::accumulate(starts.begin(), starts.end(), size_t{0});
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sparse.topics.resize(1, starts.back());
  sparse.counts.resize(starts.back());
  sparse.rests.resize(dense.rows());
  job.for_each_in_blocks(dense.rows(), kBlockRows, [&](Index row) {
    const auto counts = dense.row(row);
    sparse.rests(row) = (counts.array() < least).select(counts.cwiseMax(0.0F), 0).sum();
    for (Index topic = 0, entry = starts[row]; entry < starts[row + 1]; ++topic) {
      sparse.topics(entry) = topic;
      sparse.counts(entry) = counts(topic);
      entry += counts(topic) >= least ? 1 : 0;
    }
  });
  sparse.sizes = Row::Zero(dense.topics());
  sparse.sizes = sparse.column_sums().array() + kLeastKept;
  sparse.sizes /= sparse.sizes.sum();
  return sparse;
}

void SparseRows::expand(Index row, float* cells) const {
  Eigen::Map<Row>(cells, sizes.size()) = rests(row) * sizes;
  for (Index entry = starts(row); entry < starts(row + 1); ++entry)
    cells[topics(entry)] += counts(entry);
}

Row SparseRows::column(Index topic) const {
  Row cells = rests * sizes(topic);
  for (Index row = 0; row < rows(); ++row) {
    const uint16_t* end = topics.data() + starts(row + 1);
    const uint16_t* found = std::lower_bound(topics.data() + starts(row), end, topic);
    if (found != end && *found == topic) cells(row) += counts(found - topics.data());
  }
  return cells;
}

Row SparseRows::column_sums() const {
  Eigen::RowVectorXd sums = rests.cast<double>().sum() * sizes.cast<double>();
  for (Index entry = 0; entry < counts.size(); ++entry) sums(topics(entry)) += counts(entry);
  return sums.cast<float>();
}

void SparseRows::restore() const {
  const auto are_counts = [](const Row& values) {
    return (values.array() >= 0 && values.array() < 1e20F).all();
  };
  require_intact(starts.size() == rows() + 1 && std::ranges::is_sorted(cells(starts)) &&
                     starts(rows()) == counts.size() && topics.size() == counts.size() &&
                     (topics.array().cast<Index>() < sizes.size()).all() && are_counts(counts) &&
                     are_counts(rests) && are_counts(sizes),
                 "the topics' counts");
}

}  // namespace scene::counts
