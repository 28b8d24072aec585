#include "core/vsim/training.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/limits.h"
#include "core/topics/training.h"
#include "core/vsim/inference.h"

namespace scene::vsim {
namespace {

// Exact search is quadratic, and the references are stored in the model.
constexpr size_t kMaxReferences = 40'000;
// A pool has a few dozen weights, and holds every term of every label while it is fitted.
constexpr size_t kPoolRegions = 16'000;
constexpr size_t kPoolCells = 4'000'000;
constexpr size_t kPairRegions = 16'000;
constexpr size_t kTopicRegions = 100'000;

size_t labelled_regions(const Scene& scene) {
  return std::ranges::count_if(scene.regions,
                               [](const Region& region) { return !region.label.empty(); });
}

// How many scenes from the start it takes to reach this many regions.
size_t scenes_for(std::span<const Scene> scenes, size_t regions) {
  size_t count = 0;
  for (size_t sum = 0; count < scenes.size() && sum < regions; ++count)
    sum += scenes[count].regions.size();
  return count;
}

// Shuffles the scenes by name, so that any first few are a fair sample, and applies max_regions.
void choose_scenes(std::vector<Scene>& scenes, Model& model) {
  for (Scene& scene : scenes) std::erase_if(scene.regions, std::mem_fn(&Region::crowd));
  std::erase_if(scenes, [](const Scene& scene) { return labelled_regions(scene) == 0; });
  if (scenes.empty()) fail("nothing to train on: no chosen region has a given label");
  std::ranges::sort(scenes, {}, [&](const Scene& scene) {
    return std::tuple<uint64_t, const std::string&, const std::string&>(
        hash_of(model.settings.seed, scene.image), scene.image, scene.source);
  });
  const size_t within_budget = scenes_for(scenes, model.settings.max_regions);
  std::map<std::string, int32_t> counts;
  std::vector<Scene> chosen;
  for (Scene& scene : scenes) {
    // Past the budget, a scene still comes in for a label that has few examples so far.
    constexpr int kFewExamples = 20;
    const auto is_rare = [&](const Region& region) {
      return !region.label.empty() && counts[region.label] < kFewExamples;
    };
    if (chosen.size() >= within_budget && std::ranges::none_of(scene.regions, is_rare)) {
      model.regions_left_out += static_cast<int64_t>(labelled_regions(scene));
      continue;
    }
    for (const Region& region : scene.regions) {
      if (!region.label.empty()) ++counts[region.label];
    }
    chosen.push_back(std::move(scene));
  }
  if (counts.size() > limits::kLabels) {
    fail("the corpus has ", counts.size(), " labels; the limit is ", limits::kLabels);
  }
  for (const auto& [label, count] : counts) {
    model.labels.push_back(label);
    model.label_counts.push_back(count);
  }
  model.derive_prior();
  scenes = std::move(chosen);
  for (size_t i = 0; i < scenes.size(); ++i)
    model.images += i == 0 || scenes[i].image != scenes[i - 1].image ? 1 : 0;
}

const NetworkRecipe kLookRecipe{
    .hidden = {256}, .epochs = 10, .input_dropout = 0.12F, .hidden_dropout = 0.25F};
const NetworkRecipe kContextRecipe{
    .hidden = {256}, .epochs = 8, .input_dropout = 0.05F, .hidden_dropout = 0.2F};
const NetworkRecipe kPairRecipe{.hidden = {64}, .epochs = 2};

class Trainer {
 public:
  Trainer(std::vector<Scene> scenes, const Settings& settings, Job& job)
      : scenes_(std::move(scenes)), job_(job) {
    model_.settings = settings;
    choose_scenes(scenes_, model_);
    states_.resize(scenes_.size());
    pool_scenes_ = scenes_for(scenes_, std::min(kPoolRegions, kPoolCells / model_.labels.size()));
  }

  Model train(const ContentLoader& load) {
    learn_extractor(load);
    learn_appearance();
    learn_surroundings();
    learn_relations();
    learn_scene_topics();
    for (int round = 0; round < settings().rounds; ++round) {
      model_.rounds.push_back(learn_context(Others::kInferred, round));
      record("round_" + std::to_string(round + 1));
    }
    model_.known = learn_context(Others::kKnown, settings().rounds);
    record("use_labels");
    return std::move(model_);
  }

 private:
  const Settings& settings() const { return model_.settings; }

  void learn_extractor(const ContentLoader& load) {
    std::vector<ImageKey> keys(scenes_.size());
    LearntFeatures learnt = learn_features(scenes_, load, settings().paper, settings().seed, job_,
                                           [&](size_t scene, const SceneContent& content) {
                                             keys[scene] = ImageKey::of(scenes_[scene], content);
                                           });
    model_.extractor = std::move(learnt.extractor);
    model_.folds = FoldMap::deal(keys, settings().folds);
    for (size_t scene = 0; scene < scenes_.size(); ++scene) {
      SceneState& state = states_[scene];
      state.features = std::move(learnt.scenes[scene]);
      state.key = keys[scene];
      state.fold = model_.folds.fold_of(state.key);
      state.labels = model_.labels_of(scenes_[scene]);
    }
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
    const auto referenced = std::span(states_).first(scenes_for(scenes_, kMaxReferences));
    model_.references = collect_references(scenes_, referenced, settings().folds);
    std::vector<SceneNeighborhoods> found(referenced.size());
    for (const std::string& space : neighbor_spaces()) {
      LearntNeighbors learnt = learn_neighbor_lda(space, referenced, model_.references,
                                                  std::ssize(model_.labels), settings(), job_);
      model_.neighbor_models.push_back(std::move(learnt.model));
      for (size_t scene = 0; scene < found.size(); ++scene)
        found[scene].push_back(std::move(learnt.neighborhoods[scene]));
    }
    model_.region_network = learn_network("learning appearance", kLookRecipe, region_inputs);
    const auto terms_of = [&](size_t scene) {
      const SceneState& state = states_[scene];
      return appearance_terms(
          model_, state,
          scene < found.size() ? std::move(found[scene]) : find_neighborhoods(model_, state, job_),
          job_);
    };
    model_.appearance_pool =
        learn_pool("pooling appearance", sample_terms("pooling appearance", terms_of), terms_of,
                   &SceneState::appearance);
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
    model_.first_pool = learn_pool("pooling surroundings",
                                   sample_terms("pooling surroundings", terms_of), terms_of);
    record("surroundings");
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

  void learn_scene_topics() {
    const auto sample = std::span(states_).first(scenes_for(scenes_, kTopicRegions));
    model_.scene_topics.resize(settings().folds + 1);
    job_.begin("learning scenes", model_.scene_topics.size() * settings().iterations);
    job_.for_each(model_.scene_topics.size(), [&](size_t task) {
      // The longest goes first.
      const int held_out = settings().folds - static_cast<int>(task);
      std::vector<Document> documents;
      for (const SceneState& state : sample) {
        std::vector<int32_t> labels = state.labels;
        std::erase(labels, -1);
        if (state.fold != held_out) documents.push_back(count_terms(std::move(labels)));
      }
      const TopicRecipe recipe{
          .terms = std::ssize(model_.labels),
          .topics = settings().topics,
          .super_topics = settings().super_topics,
          .iterations = settings().iterations,
          .super_prior = settings().paper ? 1 : 0.005F,
          .term_prior = 0.02F,
          .learning = settings().paper ? PriorLearning::kMoments : PriorLearning::kFixedPoint,
          .seed = hash_of(settings().seed, held_out)};
      model_.scene_topics[held_out] = train_by_gibbs(documents, recipe, job_).model;
    });
  }

  ContextStage learn_context(Others others, int round) {
    const std::string name =
        others == Others::kKnown ? "context from labels" : concat("context, round ", round + 1);
    ContextStage stage;
    stage.network = learn_network("learning " + name, kContextRecipe, [&](const SceneState& state) {
      return context_inputs(state, sum_context(state, others));
    });
    const auto context_of = [&](size_t scene) {
      return context_terms(model_, stage, states_[scene], others, round, job_);
    };
    std::vector<LabelledTerms> sample = sample_terms("pooling " + name, context_of);
    if (round + 1 >= settings().rounds)
      stage.context_pool = fit_pool(sample, model_.log_prior, job_);
    for (size_t scene = 0; scene < sample.size(); ++scene)
      add_own_terms(model_, states_[scene], sample[scene].terms);
    stage.pool = learn_pool("pooling " + name, sample, [&](size_t scene) {
      Terms terms = context_of(scene);
      add_own_terms(model_, states_[scene], terms);
      return terms;
    });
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

  // Fits a pool on the sample, and updates every scene's beliefs by it. `kept` gets the log ratios.
  Pool learn_pool(const std::string& stage, const std::vector<LabelledTerms>& sample,
                  const std::function<Terms(size_t)>& terms_of,
                  Matrix SceneState::* kept = nullptr) {
    Pool pool = fit_pool(sample, model_.log_prior, job_);
    job_.run(stage, states_.size(), [&](size_t scene) {
      const Matrix ratios =
          scene < sample.size() ? pool.combine(sample[scene].terms) : pool.combine(terms_of(scene));
      states_[scene].beliefs = probabilities(ratios, model_.log_prior);
      if (kept != nullptr) states_[scene].*kept = ratios;
    });
    return pool;
  }

  // Scores the current beliefs.
  void record(const std::string& stage) {
    std::vector<Matrix> beliefs;
    std::vector<int> truth;
    for (const SceneState& state : std::span(states_).first(scenes_for(scenes_, kMaxReferences))) {
      std::vector<Index> labelled;
      for (Index region = 0; region < state.regions(); ++region) {
        if (state.labels[region] < 0) continue;
        labelled.push_back(region);
        truth.push_back(state.labels[region]);
      }
      beliefs.emplace_back(state.beliefs(labelled, Eigen::all));
    }
    model_.scores.push_back({stage, score_classification(stacked(beliefs), truth, job_).summary});
  }

  std::vector<Scene> scenes_;
  Job& job_;
  Model model_;
  std::vector<SceneState> states_;
  size_t pool_scenes_ = 0;
};

}  // namespace

Model train(std::vector<Scene> scenes, const ContentLoader& load, const Settings& settings,
            Job& job) {
  return Trainer(std::move(scenes), settings, job).train(load);
}

}  // namespace scene::vsim
