#include "core/features/words/word_tree.h"

#include <numeric>

#include "core/archive/archive.h"
#include "core/base/hash.h"

namespace scene::words {
namespace {

using Branches = std::vector<std::vector<WordTree::Branch>>;

// Adds the node for the words [first, first + count), and its subtrees.
void lay_out(int32_t first, int32_t count, int32_t branching, Branches& nodes) {
  const size_t node = nodes.size();
  const int32_t centres = std::min(count, branching);
  nodes.emplace_back();
  for (int32_t centre = 0; centre < centres; ++centre) {
    const int32_t share = count / centres + (centre < count % centres ? 1 : 0);
    nodes[node].push_back({first, share > 1 ? static_cast<int32_t>(nodes.size()) : 0});
    if (share > 1) lay_out(first, share, branching, nodes);
    first += share;
  }
}

// Sends the rows down the tree. `centres_of` is given each node in turn, with the rows that reach
// it.
template <class CentresOf>
std::vector<int32_t> descend(const Branches& branches, const ByteMatrix& rows, Job& job,
                             const CentresOf& centres_of) {
  std::vector<int32_t> words(rows.rows());
  std::vector<std::vector<Index>> arrivals(branches.size());
  arrivals[0].resize(rows.rows());
  std::ranges::iota(arrivals[0], 0);
  ByteMatrix gathered;
  for (size_t node = 0; node < branches.size(); ++node) {
    const std::vector<Index> arrived = std::move(arrivals[node]);
    gathered.resize(std::ssize(arrived), rows.cols());
    for (Index row = 0; row < gathered.rows(); ++row) gathered.row(row) = rows.row(arrived[row]);
    const PointSet& centres = centres_of(node, gathered);
    if (arrived.empty()) continue;
    const std::vector<int32_t> nearest = assign(centres, gathered, job);
    for (size_t row = 0; row < arrived.size(); ++row) {
      const auto [word, next] = branches[node][nearest[row]];
      words[arrived[row]] = word;
      if (next > 0) arrivals[next].push_back(arrived[row]);
    }
  }
  return words;
}

}  // namespace

std::vector<int32_t> WordTree::words_of(const ByteMatrix& descriptors, Job& job) const {
  return descend(branches, descriptors, job,
                 [this](size_t node, const ByteMatrix&) -> const PointSet& { return nodes[node]; });
}

void WordTree::restore() {
  if (nodes.empty()) return;
  size_t centres = 0;
  for (const PointSet& node : nodes) centres += node.index.size();
  require_intact(words > 1 && branching > 1 && std::cmp_less_equal(words, centres), "its words");
  lay_out(0, words, branching, branches);
  const auto fits = [this](const PointSet& node, const auto& of_node) {
    return node.index.size() == of_node.size() && node.points.cols() == nodes[0].points.cols();
  };
  require_intact(std::ranges::equal(nodes, branches, fits), "its tree of words");
}

WordTree learn_word_tree(const ByteMatrix& samples, int32_t words, int32_t branching, uint64_t seed,
                         Job& job) {
  WordTree tree{.words = words, .branching = branching, .nodes = {}};
  lay_out(0, words, branching, tree.branches);
  job.begin("learning words", tree.branches.size());
  descend(tree.branches, samples, job, [&](size_t node, const ByteMatrix& rows) -> const PointSet& {
    tree.nodes.push_back(learn_codebook(rows.rows() > 0 ? rows : ByteMatrix(samples.topRows(1)),
                                        std::ssize(tree.branches[node]), hash_of(seed, node), job));
    job.advance();
    return tree.nodes.back();
  });
  return tree;
}

}  // namespace scene::words
