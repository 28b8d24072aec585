#include "core/models/regions/training.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/models/regions/stages.h"

namespace scene::vsim {
namespace {

// Exact search is quadratic, and the references are stored in the model.
constexpr size_t kMaxReferences = 40'000;
// A pool has a few dozen weights, and holds every term of every label while it is fitted.
constexpr size_t kPoolRegions = 16'000;
constexpr size_t kPoolCells = 4'000'000;
constexpr size_t kPairRegions = 16'000;

const NetworkRecipe kLookRecipe{
    .hidden = {256}, .epochs = 10, .input_dropout = 0.12F, .hidden_dropout = 0.25F};
const NetworkRecipe kContextRecipe{
    .hidden = {256}, .epochs = 8, .input_dropout = 0.05F, .hidden_dropout = 0.2F};
const NetworkRecipe kPairRecipe{.hidden = {64}, .epochs = 2};

NetworkRecipe recipe_for(Step step, bool has_backbone) {
  if (step.kind < Step::kContext) {
    NetworkRecipe recipe = kLookRecipe;
    // A backbone's features hold more to learn.
    if (has_backbone) recipe.hidden.front() *= 2;
    return recipe;
  }
  NetworkRecipe recipe = kContextRecipe;
  // Beliefs hold less to learn than labels do.
  if (step.kind == Step::kContext) recipe.epochs /= 2;
  return recipe;
}

// For the progress, and the seed.
std::string subject_of(Step step) {
  if (step.kind == Step::kContext) return concat("context, round ", step.round + 1);
  return step.kind == Step::kKnown ? "context from labels" : step.name();
}

// How many scenes from the start it takes to reach this many regions.
size_t scenes_for(std::span<const Scene> scenes, size_t regions) {
  size_t count = 0;
  for (size_t sum = 0; count < scenes.size() && sum < regions; ++count)
    sum += scenes[count].regions.size();
  return count;
}

// Those that come from the parts which were trained on the other folds.
const std::vector<std::string> kLearntTerms{"nnlda", "region_network", "surroundings", "appearance",
                                            "pam",   "context_network"};

bool is_among(std::span<const std::string> families, const std::string& term) {
  return std::ranges::contains(families, term.substr(0, term.find(':')));
}

// How much more the term says for the true labels than for labels drawn from the prior.
double support_for_truth(std::span<const LabelledTerms> sample, size_t term, const Row& prior) {
  double support = 0;
  for (const auto& [terms, labels] : sample) {
    for (Index region = 0; region < std::ssize(labels); ++region) {
      const auto values = terms.values[term].row(region);
      if (labels[region] >= 0) support += values(labels[region]) - values.dot(prior);
    }
  }
  return support;
}

class Trainer {
 public:
  Trainer(std::span<const Scene> scenes, std::span<SceneState> states, RegionModel& model, Job& job)
      : scenes_(scenes),
        states_(states),
        model_(model),
        job_(job),
        pool_scenes_(
            scenes_for(scenes, std::min(kPoolRegions, kPoolCells / model.labels.names.size()))) {}

  void train() {
    model_.rounds.resize(settings().rounds);
    learn_neighbors();
    for (const Step step : steps_of(settings()))
      step.kind == Step::kRelations ? learn_relations() : learn_stage(step);
  }

 private:
  const Settings& settings() const { return model_.settings; }

  std::vector<std::string> neighbor_spaces() const {
    const bool has_pictures = model_.extractor.sees_pictures();
    std::vector<std::string> names;
    for (const auto& [name, projection] : model_.extractor.spaces) {
      const bool in_paper =
          name == spaces::kColour || name == spaces::kTexture || name == spaces::kSift;
      const bool added = name == spaces::kGeometry || name == spaces::kLooks ||
                         name.starts_with(spaces::kVectorPrefix);
      if (in_paper || (added && !(settings().paper && has_pictures))) names.push_back(name);
    }
    return names;
  }

  void learn_neighbors() {
    const auto referenced = states_.first(scenes_for(scenes_, kMaxReferences));
    model_.references = collect_references(scenes_, referenced, settings().folds);

    for (const std::string& space : neighbor_spaces()) {
      LearntNeighbors learnt = learn_neighbor_lda(space, referenced, model_.references,
                                                  model_.labels.size(), settings(), job_);
      model_.neighbor_models.push_back(std::move(learnt.model));
      for (size_t scene = 0; scene < referenced.size(); ++scene)
        referenced[scene].neighborhoods.push_back(std::move(learnt.neighborhoods[scene]));
    }
  }

  void learn_relations() {
    if (settings().paper) return;
    std::vector<FoldedExamples> examples(scenes_for(scenes_, kPairRegions));
    job_.run("relating regions", examples.size(), [&](size_t scene) {
      const SceneState& state = states_[scene];
      std::vector<Matrix> pairs;
      for (Index region = 0; region < state.regions(); ++region) {
        Fellows fellows = fellows_of(state.features, region);
        pairs.push_back(std::move(fellows.pairs));
        for (const Index other : fellows.regions) {
          const auto [least, most] = std::minmax(state.labels[region], state.labels[other]);
          examples[scene].targets.push_back(least < 0 ? -1 : static_cast<int>(least == most));
        }
        job_.checkpoint();
      }
      examples[scene].fold = state.fold;
      examples[scene].inputs = stacked(pairs);
    });
    model_.alike_network = train_folded(examples, settings().folds, Row::Zero(2), kPairRecipe,
                                        settings().seed, "learning which regions are alike", job_);
    job_.run("relating regions", states_.size(),
             [&](size_t scene) { relate(model_, states_[scene], job_); });
  }

  FoldedNetwork learn_network(Step step) {
    if (settings().paper) return {};
    const std::string activity = "learning " + subject_of(step);
    NetworkRecipe recipe = recipe_for(step, !model_.extractor.backbone.empty());
    recipe.groups = inputs_of(step, states_.front()).groups;
    std::vector<FoldedExamples> examples(states_.size());
    job_.run(activity, states_.size(), [&](size_t scene) {
      examples[scene] = {states_[scene].fold, inputs_of(step, states_[scene]).rows,
                         states_[scene].labels};
    });
    return train_folded(examples, settings().folds, model_.log_prior, recipe,
                        hash_of(settings().seed, activity), activity, job_);
  }

  Pool fit(std::span<LabelledTerms> sample) {
    const std::vector<std::string>& names = sample.front().terms.names;
    for (size_t term = 0; term < names.size(); ++term) {
      // Parts that never saw a fold doubt the labels that only it has. Where they know nothing
      // else, the pool would read their doubt backwards, and so learn the labels that it judges.
      const bool is_backwards =
          is_among(kLearntTerms, names[term]) && support_for_truth(sample, term, model_.prior) < 0;
      if (!is_backwards && !is_among(settings().without, names[term])) continue;
      // A term that says nothing gets no weight.
      for (LabelledTerms& example : sample) example.terms.values[term].setZero();
    }
    return fit_pool(sample, model_.log_prior, job_);
  }

  // Fits the pools on the first scenes, and takes every scene through the step.
  void learn_stage(Step step) {
    Stage& stage = stage_of(model_, step);
    stage.network = learn_network(step);
    const std::string activity = "pooling " + subject_of(step);
    std::vector<LabelledTerms> sample(pool_scenes_);
    job_.run(activity, sample.size(), [&](size_t scene) {
      sample[scene] = {new_terms(model_, step, states_[scene], job_), states_[scene].labels};
    });
    if (step.is_final) stage.context_pool = fit(sample);
    for (size_t scene = 0; scene < sample.size(); ++scene)
      add_earlier_terms(model_, step, states_[scene], sample[scene].terms);
    stage.pool = fit(sample);
    job_.run(activity, states_.size(), [&](size_t scene) {
      SceneState& state = states_[scene];
      const bool is_sampled = scene < sample.size();
      Terms terms =
          is_sampled ? std::move(sample[scene].terms) : new_terms(model_, step, state, job_);
      if (!is_sampled) add_earlier_terms(model_, step, state, terms);
      conclude(model_, step, stage.pool.combine(terms), state);
    });
    if (step.kind != Step::kSurroundings || !settings().paper) record(step);
  }

  void record(Step step) {
    const LabelledRows sample = sample_labelled(
        states_, step.kind == Step::kKnown ? &SceneState::informed : &SceneState::beliefs);
    model_.scores.push_back(
        {step.name(), score_classification(sample.rows, sample.labels, job_).summary});
  }

  std::span<const Scene> scenes_;
  std::span<SceneState> states_;
  RegionModel& model_;
  Job& job_;
  size_t pool_scenes_;
};

}  // namespace

void learn_regions(std::span<const Scene> scenes, std::span<SceneState> states, RegionModel& model,
                   Job& job) {
  Trainer(scenes, states, model, job).train();
}

LabelledRows sample_labelled(std::span<const SceneState> states,
                             Matrix SceneState::* probabilities) {
  std::vector<Matrix> rows;
  std::vector<int> labels;
  for (size_t scene = 0; scene < states.size() && labels.size() < kMaxReferences; ++scene) {
    std::vector<Index> labelled;
    for (Index region = 0; region < states[scene].regions(); ++region) {
      if (states[scene].labels[region] < 0) continue;
      labelled.push_back(region);
      labels.push_back(states[scene].labels[region]);
    }
    rows.emplace_back((states[scene].*probabilities)(labelled, Eigen::all));
  }
  return {stacked(rows), labels};
}

}  // namespace scene::vsim
