#include "core/models/regions/training.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/models/regions/inference.h"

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

class Trainer {
 public:
  Trainer(std::span<const Scene> scenes, std::span<SceneState> states, Model& model, Job& job)
      : scenes_(scenes),
        states_(states),
        model_(model),
        job_(job),
        pool_scenes_(
            scenes_for(scenes, std::min(kPoolRegions, kPoolCells / model.labels.names.size()))) {}

  std::vector<Matrix> train() {
    learn_appearance();
    learn_surroundings();
    learn_relations();
    for (int round = 0; round < settings().rounds; ++round) {
      model_.rounds.push_back(learn_context(Others::kInferred, round, believe()));
      record("round_" + std::to_string(round + 1));
    }
    std::vector<Matrix> known(states_.size());
    model_.known =
        learn_context(Others::kKnown, settings().rounds, [&](size_t scene, const Matrix& ratios) {
          known[scene] = blend_known(model_, states_[scene], ratios, states_[scene].beliefs);
        });
    record("use_labels", [&](size_t scene) -> const Matrix& { return known[scene]; });
    return known;
  }

 private:
  const Settings& settings() const { return model_.settings; }

  // Takes a scene's pooled log ratios, from any thread.
  using Outcome = std::function<void(size_t, const Matrix&)>;

  Outcome believe() {
    return [this](size_t scene, const Matrix& ratios) {
      states_[scene].beliefs = probabilities(ratios, model_.log_prior);
    };
  }

  std::vector<std::string> neighbor_spaces() const {
    const bool has_pictures = model_.extractor.vocabulary.sift.index.size() > 0;
    std::vector<std::string> names;
    for (const auto& [name, projection] : model_.extractor.spaces) {
      const bool in_paper =
          name == spaces::kColour || name == spaces::kTexture || name == spaces::kSift;
      const bool added = name == spaces::kGeometry || name.starts_with(spaces::kVectorPrefix);
      if (in_paper || (added && !(settings().paper && has_pictures))) names.push_back(name);
    }
    return names;
  }

  void learn_appearance() {
    const auto referenced = states_.first(scenes_for(scenes_, kMaxReferences));
    model_.references = collect_references(scenes_, referenced, settings().folds);
    std::vector<SceneNeighborhoods> found(referenced.size());
    for (const std::string& space : neighbor_spaces()) {
      LearntNeighbors learnt = learn_neighbor_lda(space, referenced, model_.references,
                                                  model_.labels.size(), settings(), job_);
      model_.neighbor_models.push_back(std::move(learnt.model));
      for (size_t scene = 0; scene < found.size(); ++scene)
        found[scene].push_back(std::move(learnt.neighborhoods[scene]));
    }
    model_.region_network = learn_network("learning appearance", kLookRecipe, region_inputs);
    const auto terms_of = [&](size_t scene) {
      const SceneState& state = states_[scene];
      const SceneNeighborhoods neighborhoods =
          scene < found.size() ? std::move(found[scene]) : find_neighborhoods(model_, state, job_);
      return appearance_terms(model_, state, neighborhoods, job_);
    };
    model_.appearance_pool =
        learn_pool("pooling appearance", sample_terms("pooling appearance", terms_of), terms_of,
                   [this](size_t scene, const Matrix& ratios) {
                     states_[scene].appearance = ratios;
                     believe()(scene, ratios);
                   });
    record("appearance");
  }

  void learn_surroundings() {
    model_.surroundings_network =
        learn_network("learning surroundings", kLookRecipe, surroundings_inputs);
    const auto terms_of = [&](size_t scene) {
      view_surroundings(model_, states_[scene]);
      Terms terms = no_terms(model_, states_[scene]);
      add_own_terms(model_, states_[scene], terms);
      return terms;
    };
    model_.first_pool =
        learn_pool("pooling surroundings", sample_terms("pooling surroundings", terms_of), terms_of,
                   believe());
    if (!settings().paper) record("surroundings");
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

  ContextStage learn_context(Others others, int round, const Outcome& outcome) {
    const std::string name =
        others == Others::kKnown ? "context from labels" : concat("context, round ", round + 1);
    ContextStage stage;
    NetworkRecipe recipe = kContextRecipe;
    // Beliefs hold less to learn than labels do.
    if (others == Others::kInferred) recipe.epochs /= 2;
    stage.network = learn_network("learning " + name, recipe, [&](const SceneState& state) {
      return context_inputs(state, sum_context(state, others), others);
    });
    const auto context_of = [&](size_t scene) {
      return context_terms(model_, stage, states_[scene], others, round, job_);
    };
    std::vector<LabelledTerms> sample = sample_terms("pooling " + name, context_of);
    if (round + 1 >= settings().rounds)
      stage.context_pool = fit_pool(sample, model_.log_prior, job_);
    for (size_t scene = 0; scene < sample.size(); ++scene)
      add_own_terms(model_, states_[scene], sample[scene].terms);
    stage.pool = learn_pool(
        "pooling " + name, sample,
        [&](size_t scene) {
          Terms terms = context_of(scene);
          add_own_terms(model_, states_[scene], terms);
          return terms;
        },
        outcome);
    return stage;
  }

  FoldedNetwork learn_network(const std::string& stage, NetworkRecipe recipe,
                              const std::function<NetworkInputs(const SceneState&)>& inputs_of) {
    if (settings().paper) return {};
    recipe.groups = inputs_of(states_.front()).groups;
    std::vector<FoldedExamples> examples(states_.size());
    job_.run(stage, states_.size(), [&](size_t scene) {
      examples[scene] = {states_[scene].fold, inputs_of(states_[scene]).rows,
                         states_[scene].labels};
    });
    return train_folded(examples, settings().folds, model_.log_prior, recipe,
                        hash_of(settings().seed, stage), stage, job_);
  }

  std::vector<LabelledTerms> sample_terms(const std::string& stage,
                                          const std::function<Terms(size_t)>& terms_of) {
    std::vector<LabelledTerms> sample(pool_scenes_);
    job_.run(stage, sample.size(),
             [&](size_t scene) { sample[scene] = {terms_of(scene), states_[scene].labels}; });
    return sample;
  }

  // Fits a pool on the sample, and applies it to every scene.
  Pool learn_pool(const std::string& stage, const std::vector<LabelledTerms>& sample,
                  const std::function<Terms(size_t)>& terms_of, const Outcome& outcome) {
    Pool pool = fit_pool(sample, model_.log_prior, job_);
    job_.run(stage, states_.size(), [&](size_t scene) {
      outcome(scene, scene < sample.size() ? pool.combine(sample[scene].terms)
                                           : pool.combine(terms_of(scene)));
    });
    return pool;
  }

  void record(const std::string& stage,
              const std::function<const Matrix&(size_t)>& probabilities_of) {
    const LabelledRows sample = sample_labelled(states_, probabilities_of);
    model_.scores.push_back(
        {stage, score_classification(sample.rows, sample.labels, job_).summary});
  }

  void record(const std::string& stage) {
    record(stage, [this](size_t scene) -> const Matrix& { return states_[scene].beliefs; });
  }

  std::span<const Scene> scenes_;
  std::span<SceneState> states_;
  Model& model_;
  Job& job_;
  size_t pool_scenes_;
};

}  // namespace

std::vector<Matrix> learn_regions(std::span<const Scene> scenes, std::span<SceneState> states,
                                  Model& model, Job& job) {
  return Trainer(scenes, states, model, job).train();
}

LabelledRows sample_labelled(std::span<const SceneState> states,
                             const std::function<const Matrix&(size_t)>& probabilities_of) {
  std::vector<Matrix> rows;
  std::vector<int> labels;
  for (size_t scene = 0; scene < states.size() && labels.size() < kMaxReferences; ++scene) {
    std::vector<Index> labelled;
    for (Index region = 0; region < states[scene].regions(); ++region) {
      if (states[scene].labels[region] < 0) continue;
      labelled.push_back(region);
      labels.push_back(states[scene].labels[region]);
    }
    rows.emplace_back(probabilities_of(scene)(labelled, Eigen::all));
  }
  return {stacked(rows), labels};
}

}  // namespace scene::vsim
