#pragma once

#include "core/base/job.h"
#include "core/topics/topic_rows.h"

namespace scene::counts {

// Counts by topic, of which only the larger are stored. What is left of a row is spread over the
// topics by their size.
struct SparseRows {
  // For each row its first entry, and then the end.
  MatrixOf<uint32_t> starts = MatrixOf<uint32_t>::Zero(1, 1);
  MatrixOf<uint16_t> topics;
  Row counts;
  Row rests;
  Row sizes;

  // Keeps few enough entries that a model stays within SQLite's limit on a value.
  static SparseRows of(const TopicRows& dense, Job& job);

  Index rows() const { return rests.size(); }
  // Writes a cell for each topic.
  void expand(Index row, float* cells) const;
  Row column(Index topic) const;
  Row column_sums() const;

  static void fields(auto& self, auto&& field) {
    field("starts", self.starts);
    field("topics", self.topics);
    field("counts", self.counts);
    field("rests", self.rests);
    field("sizes", self.sizes);
  }
  void restore() const;
};

}  // namespace scene::counts
