#include "core/models/regions/neighbor_lda.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/archive/archive.h"
#include "core/base/hash.h"
#include "core/kernels/products.h"
#include "core/topics/fold_in.h"
#include "core/topics/training.h"

namespace scene::vsim {
namespace {

// The search uses the leading components, in steps of 1 / kScale.
constexpr Index kMaxDimension = 48;
constexpr float kScale = 8;
// A radius has no natural bound, and a dense spot would otherwise take in the whole corpus.
constexpr int kRadiusCountFactor = 4;

ByteMatrix points_of(const Matrix& features) {
  return search_points(features.leftCols(std::min(features.cols(), kMaxDimension)), kScale, 64);
}

// Calls visit(scene, region) for each reference, in their order.
template <class Visit>
void for_each_reference(std::span<const SceneState> states, int fold, const Visit& visit) {
  for (size_t scene = 0; scene < states.size(); ++scene) {
    for (Index region = 0; states[scene].fold == fold && region < states[scene].regions();
         ++region) {
      if (states[scene].labels[region] >= 0) visit(scene, region);
    }
  }
}

void index_references(std::span<const SceneState> states, int folds, NeighborLda& model) {
  std::vector<Matrix> rows;
  int32_t reference = 0;
  model.fold_starts = {0};
  for (int fold = 0; fold < folds; ++fold) {
    for_each_reference(states, fold, [&](size_t scene, Index region) {
      const SpaceRows& values = states[scene].features.spaces.at(model.space);
      if (values.present[region]) {
        rows.emplace_back(
            values.rows.row(region).leftCols(std::min(values.rows.cols(), kMaxDimension)));
        model.members.push_back(reference);
      }
      ++reference;
    });
    model.fold_starts.push_back(static_cast<int32_t>(rows.size()));
  }
  model.points = PointSet::of(points_of(stacked(rows)));
}

// The radius within which nine regions in ten have `count` neighbours.
int32_t choose_squared_radius(const NeighborLda& model, std::span<const SceneState> states,
                              Job& job) {
  constexpr size_t kScenes = 300;
  std::vector<int32_t> farthest;
  for (const SceneState& state : states.first(std::min(states.size(), kScenes))) {
    for (const Neighborhood& found : model.neighborhoods(state, job)) {
      if (!found.empty()) farthest.push_back(found.back().squared_distance);
    }
  }
  std::ranges::sort(farthest);
  return farthest.empty() ? 0 : farthest[farthest.size() * 9 / 10];
}

// LDA on one document a true label, which is the sum of the bags of its regions.
NeighborLda::Part learn_part(const std::vector<std::vector<int32_t>>& bags,
                             const Settings& settings, uint64_t seed, Job& job) {
  // Each document is thinned to this length, so that rare labels get topics too. Its true weight
  // returns in P(label | topic).
  constexpr double kDocumentTokens = 5000;
  constexpr float kPriorTokens = 5;
  const auto labels = std::ssize(bags);
  std::vector<Document> documents;
  Row weights = Row::Zero(labels);
  Random random(seed);
  for (Index label = 0; label < labels; ++label) {
    const double kept =
        std::min(1.0, kDocumentTokens / static_cast<double>(bags[label].size() + 1));
    Document& document = documents.emplace_back(count_terms(bags[label]));
    for (TermCount& entry : document)
      entry.count = static_cast<float>(std::floor(entry.count * kept + random.uniform()));
    std::erase_if(document, [](const TermCount& entry) { return entry.count == 0; });
    weights(label) = static_cast<float>(1 / kept);
  }
  const TopicRecipe recipe{.terms = labels,
                           .topics = settings.visual_topics,
                           .iterations = 50,
                           .term_prior = 0.1F,
                           .keeps_documents = true,
                           .seed = seed};
  TrainedTopics trained = settings.paper ? train_by_gibbs(documents, recipe, job)
                                         : train_by_expectations(documents, recipe, job);
  const Matrix label_counts =
      weights.asDiagonal() * trained.document_topics.matrix().cwiseMax(0.0F);
  // So does each topic's, so that a bag with little in it says little more than the labels' prior.
  const Row masses = label_counts.colwise().sum().array() + 1e-3F;
  trained.priors.topic_prior = masses * (kPriorTokens / masses.sum());
  return {trained.model(), smoothed_topics(label_counts, 1e-3F).transpose()};
}

}  // namespace

double distance_of(const kernels::Neighbor& neighbor) {
  return std::sqrt(neighbor.squared_distance) / kScale;
}

void References::restore() const {
  require_intact(
      image_of.size() == label_of.size() && boxes.rows() == std::ssize(label_of) &&
          boxes.cols() == 4 &&
          std::ranges::all_of(image_of, [this](size_t image) { return image < images.size(); }),
      "the reference regions");
}

void NeighborLda::restore() const {
  require_intact(members.size() == points.index.size() && fold_starts.size() == parts.size() &&
                     !parts.empty() && std::ranges::is_sorted(fold_starts) &&
                     fold_starts.front() == 0 && fold_starts.back() == std::ssize(members) &&
                     count > 0 && count <= 1000 * kRadiusCountFactor,
                 "a space's neighbours");
  for (const Part& part : parts) {
    require_intact(part.label_given_topic.rows() == part.topics.topics() &&
                       part.label_given_topic.cols() == part.topics.terms() &&
                       part.label_given_topic.minCoeff() > 0,
                   "a space's topics");
  }
}

std::vector<Neighborhood> NeighborLda::nearest(const SceneState& scene, int wanted,
                                               Job& job) const {
  constexpr Index kBlockRegions = 64;
  const SpaceRows& values = scene.features.spaces.at(space);
  std::vector<Neighborhood> all(scene.regions());
  if (members.empty() || !std::ranges::contains(values.present, true)) return all;
  const ByteMatrix queries = points_of(values.rows);
  require_intact(queries.cols() == points.points.cols(), "a space's dimension");
  kernels::PointRange own_fold;
  if (scene.fold + 1 < std::ssize(fold_starts)) {
    own_fold = {static_cast<size_t>(fold_starts[scene.fold]),
                static_cast<size_t>(fold_starts[scene.fold + 1])};
  }
  for (Index first = 0; first < queries.rows(); first += kBlockRegions) {
    const auto block = queries.middleRows(first, std::min(kBlockRegions, queries.rows() - first));
    std::ranges::move(points.index.neighbors(cells(block), wanted, own_fold), all.begin() + first);
    job.checkpoint();
  }
  for (Index region = 0; region < scene.regions(); ++region) {
    if (!values.present[region]) all[region].clear();
    for (kernels::Neighbor& neighbor : all[region]) neighbor.index = members[neighbor.index];
  }
  return all;
}

std::vector<Neighborhood> NeighborLda::neighborhoods(const SceneState& scene, Job& job) const {
  std::vector<Neighborhood> all = nearest(scene, count, job);
  for (Neighborhood& found : all) {
    std::erase_if(
        found, [this](const auto& neighbor) { return neighbor.squared_distance > squared_radius; });
  }
  return all;
}

Matrix NeighborLda::predict(const SceneState& scene, const std::vector<Neighborhood>& neighborhoods,
                            const References& references, const Settings& settings,
                            Job& job) const {
  const Part& part = parts[scene.fold];
  Matrix mixtures = Matrix::Zero(scene.regions(), part.topics.topics());
  Random random(hash_of(settings.seed, scene.key.picture, space));
  for (Index region = 0; region < scene.regions(); ++region) {
    if (neighborhoods[region].empty()) continue;
    std::vector<int32_t> labels;
    for (const kernels::Neighbor& neighbor : neighborhoods[region])
      labels.push_back(references.label_of[neighbor.index]);
    const Document bag = count_terms(std::move(labels));
    if (settings.paper) {
      // As many as in the paper. In fewer, a rare label's topic is seldom reached.
      constexpr int kSweeps = 100;
      mixtures.row(region) = fold_in_by_gibbs(part.topics, bag, kSweeps, random);
    } else {
      const TopicRows likelihood = TopicRows::of(tokens_of(part.topics, bag).likelihood);
      mixtures.row(region) = fold_in_flat(part.topics.topic_prior.row(0), likelihood, bag, 4);
    }
    job.checkpoint();
  }
  return product(mixtures, part.label_given_topic);
}

References collect_references(std::span<const Scene> scenes, std::span<const SceneState> states,
                              int folds) {
  References references;
  std::vector<MatrixOf<double>> boxes;
  for (const Scene& scene : scenes.first(states.size())) references.images.push_back(scene.image);
  for (int fold = 0; fold < folds; ++fold) {
    for_each_reference(states, fold, [&](size_t scene, Index region) {
      const Box& box = scenes[scene].regions[region].box;
      references.image_of.push_back(static_cast<int32_t>(scene));
      references.label_of.push_back(states[scene].labels[region]);
      boxes.emplace_back(Eigen::RowVector4d(box.x, box.y, box.w, box.h));
    });
  }
  references.boxes = stacked(boxes);
  return references;
}

LearntNeighbors learn_neighbor_lda(const std::string& space, std::span<const SceneState> states,
                                   const References& references, Index labels,
                                   const Settings& settings, Job& job) {
  LearntNeighbors learnt;
  NeighborLda& model = learnt.model;
  model.space = space;
  model.count = settings.neighbors;
  model.squared_radius = std::numeric_limits<int32_t>::max();
  index_references(states, settings.folds, model);
  if (settings.paper) {
    model.squared_radius = choose_squared_radius(model, states, job);
    model.count *= kRadiusCountFactor;
  }
  learnt.neighborhoods.resize(states.size());
  job.run("finding neighbours by " + space, states.size(), [&](size_t scene) {
    learnt.neighborhoods[scene] = model.neighborhoods(states[scene], job);
  });

  std::vector<int> fold_of;
  fold_of.reserve(references.image_of.size());
  for (const int32_t image : references.image_of) fold_of.push_back(states[image].fold);
  model.parts.resize(settings.folds + 1);
  job.begin("learning visual topics of " + space, 0);
  job.for_each(model.parts.size(), [&](size_t part) {
    const auto held_out = static_cast<int>(part);
    std::vector<std::vector<int32_t>> bags(labels);
    for (int fold = 0; fold < settings.folds; ++fold) {
      if (fold == held_out) continue;
      for_each_reference(states, fold, [&](size_t scene, Index region) {
        for (const kernels::Neighbor& neighbor : learnt.neighborhoods[scene][region]) {
          if (fold_of[neighbor.index] == held_out) continue;
          bags[states[scene].labels[region]].push_back(references.label_of[neighbor.index]);
        }
      });
    }
    model.parts[part] = learn_part(bags, settings, hash_of(settings.seed, space, part), job);
  });
  return learnt;
}

}  // namespace scene::vsim
