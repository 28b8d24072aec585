#include "core/models/vsim/mixture.h"

namespace scene::vsim {
namespace {

Matrix paths_of(const Model& model, const Tokens& tokens) {
  constexpr int kSweeps = 12;
  return fold_in(model.regions.scene_topics.back(), tokens, kSweeps).paths;
}

// Each label counts as that part of a token which is its probability.
Matrix mixture_of_presence(const Model& model, const Row& present) {
  constexpr size_t kLikeliest = 10;
  const Row of_topics = model.of_region_labels(present);
  const std::vector<Index> likeliest = largest_first(cells(of_topics), kLikeliest);
  return paths_of(model, {model.regions.scene_topics.back().term_given_topic(likeliest, Eigen::all),
                          of_topics(likeliest)});
}

}  // namespace

Matrix mixture_of_labels(const Model& model, std::vector<int> labels) {
  return paths_of(model,
                  tokens_of(model.regions.scene_topics.back(), count_terms(std::move(labels))));
}

Matrix image_mixture(const Model& model, const ImageScenes& image, const ImageContent& content,
                     bool use_labels, const PosteriorSource& posterior_of, Job& job) {
  const Scene& scene = image.front();
  if (scene.regions.empty() || !model.regions.has_regions()) {
    std::vector<int> tags = use_labels ? model.regions.tags_of(scene) : std::vector<int>();
    if (!tags.empty()) return mixture_of_labels(model, std::move(tags));
    return mixture_of_presence(model, model.presence.probabilities(gather_evidence(
                                          model.regions, model.detector, model.presence, image,
                                          content, posterior_of, job)));
  }
  std::vector<int> given;
  std::vector<Index> unlabelled;
  for (const int label : model.regions.labels_of(scene)) {
    const Index region = std::ssize(given) + std::ssize(unlabelled);
    if (use_labels && label >= 0) {
      given.push_back(label);
    } else {
      unlabelled.push_back(region);
    }
  }
  if (unlabelled.empty()) return mixture_of_labels(model, std::move(given));
  const TopicModel& topics = model.regions.scene_topics.back();
  const Tokens known = tokens_of(topics, count_terms(std::move(given)));
  const Tokens unsure = uncertain_tokens(
      model.regions, topics, posterior_of(scene, content.front())->joint(unlabelled, Eigen::all));
  Row counts = Row::Ones(known.counts.size() + unsure.counts.size());
  counts.head(known.counts.size()) = known.counts;
  return paths_of(model, {stacked<Matrix>({known.likelihood, unsure.likelihood}), counts});
}

}  // namespace scene::vsim
