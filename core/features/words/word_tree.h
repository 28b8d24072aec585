#pragma once

#include "core/learning/codebook.h"

namespace scene::words {

// Nister and Stewenius's vocabulary tree: k-means within k-means. Flat k-means is a tree of one
// node. A node's words are dealt evenly to its centres, so any number of them fits.
struct WordTree {
  int32_t words = 0;
  int32_t branching = 0;
  // Each node comes before its subtrees.
  std::vector<PointSet> nodes;

  std::vector<int32_t> words_of(const ByteMatrix& descriptors, Job& job) const;

  static void fields(auto& self, auto&& field) {
    field("words", self.words);
    field("branching", self.branching);
    field("nodes", self.nodes);
  }
  void restore();

  // Derived. For each node and centre: its first word, and its node, or zero if it is that word.
  struct Branch {
    int32_t word = 0;
    int32_t node = 0;
  };
  std::vector<std::vector<Branch>> branches = {};
};

// There must be a sample, and at least two words and branches.
WordTree learn_word_tree(const ByteMatrix& samples, int32_t words, int32_t branching, uint64_t seed,
                         Job& job);

}  // namespace scene::words
