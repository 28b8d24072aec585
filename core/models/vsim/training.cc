#include "core/models/vsim/training.h"

#include "core/base/hash.h"
#include "core/models/detection/proposals.h"
#include "core/models/detection/rescoring.h"
#include "core/models/presence/completion.h"
#include "core/models/presence/image_evidence.h"
#include "core/models/regions/training.h"
#include "core/models/vsim/box_training.h"
#include "core/models/vsim/judgement.h"
#include "core/models/vsim/mixture.h"
#include "core/models/vsim/training_set.h"
#include "core/topics/training.h"

namespace scene::vsim {
namespace {

constexpr size_t kTopicTokens = 100'000;
constexpr size_t kRescoredClaims = 20'000;
// What is learnt of whole images holds a few floats for every image and label.
constexpr size_t kSampleImages = 20'000;
constexpr size_t kSampleCells = 10'000'000;

class Trainer {
 public:
  Trainer(std::vector<ImageScenes> images, const ContentLoader& load, const Settings& settings,
          Job& job)
      : load_(load), job_(job) {
    model_.regions.settings = settings;
    set_ = choose_training_set(std::move(images), model_);
  }

  Model train(backbone::Backbone backbone, groups::Caches& caches) {
    if (std::ranges::any_of(set_.scenes, &Scene::has_pixels))
      model_.regions.extractor.backbone = std::move(backbone);
    BoxTrainer boxes(set_, load_, model_, job_);
    extract_features(set_, load_, caches, std::bind_front(&BoxTrainer::see, &boxes), model_, job_);
    learn_scene_topics();
    fill_gallery();
    if (set_.region_scenes > 0) {
      learn_regions(region_scenes(), region_states(), model_.regions, job_);
      if (!boxes.has_work())
        model_.detector.objectness = learn_objectness(region_scenes(), load_, model_.regions, job_);
      learn_region_norms();
    }
    learn_whole_images();
    store_judgements();
    if (boxes.has_work()) boxes.train();
    return std::move(model_);
  }

 private:
  const Settings& settings() const { return model_.regions.settings; }
  std::span<const Scene> region_scenes() const {
    return std::span(set_.scenes).first(set_.region_scenes);
  }
  std::span<SceneState> region_states() { return std::span(set_.states).first(set_.region_scenes); }

  // The scene's labels, as the topics see them.
  std::vector<int32_t> tokens_of(size_t scene) const {
    if (scene >= set_.region_scenes) return model_.regions.tags_of(set_.scenes[scene]);
    std::vector<int32_t> labels = set_.states[scene].labels;
    std::erase(labels, -1);
    return labels;
  }

  void learn_scene_topics() {
    const size_t scenes = set_.region_scenes > 0 ? set_.region_scenes : set_.scenes.size();
    model_.regions.scene_topics.resize(settings().folds + 1);
    job_.begin("learning scenes", model_.regions.scene_topics.size() * settings().iterations);
    job_.for_each(model_.regions.scene_topics.size(), [&](size_t task) {
      // The longest goes first.
      const int held_out = settings().folds - static_cast<int>(task);
      std::vector<Document> documents;
      for (size_t scene = 0, tokens = 0; scene < scenes && tokens < kTopicTokens; ++scene) {
        std::vector<int32_t> labels = tokens_of(scene);
        tokens += labels.size();
        if (set_.states[scene].fold != held_out)
          documents.push_back(count_terms(std::move(labels)));
      }
      const TopicRecipe recipe{
          .terms = model_.regions.labels.size(),
          .topics = settings().topics,
          .super_topics = settings().super_topics,
          // Only regions are scored by a fold's topics.
          .iterations = task == 0 || set_.region_scenes > 0 ? settings().iterations : 0,
          .super_prior = settings().paper ? 1 : 0.005F,
          .term_prior = 0.02F,
          .learning = settings().paper ? PriorLearning::kMoments : PriorLearning::kFixedPoint,
          .seed = hash_of(settings().seed, held_out)};
      model_.regions.scene_topics[held_out] = train_by_gibbs(documents, recipe, job_).model();
    });
  }

  void fill_gallery() {
    std::vector<std::string> names(set_.images.size());
    std::vector<uint64_t> pictures(names.size());
    Matrix mixtures(names.size(), settings().topics);
    std::vector<Row> looks(names.size());
    job_.run("placing images in scenes", names.size(), [&](size_t image) {
      names[image] = set_.images[image].front().image;
      const SceneState& state = set_.states[set_.scenes_of_image[image].front()];
      pictures[image] = state.key.has_picture() ? state.key.picture : 0;
      looks[image] = state.features.picture_looks();
      mixtures.row(static_cast<Index>(image)) =
          mixture_of_labels(model_, tokens_of(set_.scenes_of_image[image].front())).colwise().sum();
    });
    model_.gallery = {std::move(names),
                      {PointSet::of(MixtureIndex::points_of(mixtures))},
                      Identities::of(set_.images, pictures),
                      LooksIndex::of(looks)};
  }

  void learn_region_norms() {
    job_.begin("learning what is usual", 0);
    const LabelledRows known = sample_labelled(region_states(), &SceneState::informed);
    model_.norms.region_noise = fit_noise(known.rows, known.labels, model_.regions.labels, job_);
    const LabelledRows inferred = sample_labelled(region_states(), &SceneState::beliefs);
    model_.norms.lookalikes =
        find_lookalikes(inferred.rows, inferred.labels, model_.regions.prior, job_);
    model_.norms.boxes.resize(settings().folds + 1);
    job_.for_each(model_.norms.boxes.size(), [&](size_t held_out) {
      std::vector<LabelledBoxes> scenes;
      for (const SceneState& state : region_states()) {
        if (std::cmp_not_equal(state.fold, held_out))
          scenes.push_back({state.features.boxes, state.labels});
      }
      model_.norms.boxes[held_out] = BoxNorms::of(scenes, model_.regions.labels.size(), job_);
    });
  }

  LabelledImage labelled_image(size_t image) const {
    const size_t scene = set_.scenes_of_image[image].front();
    const SceneState& state = set_.states[scene];
    LabelledImage counted = labelled(model_, set_.images[image],
                                     evidence_of_scene(model_.regions, set_.scenes[scene],
                                                       state.fold, state.features.picture()));
    if (scene < set_.region_scenes && !set_.scenes[scene].is_detections())
      add_regions(model_.regions, model_.presence, state.beliefs, counted.evidence);
    return counted;
  }

  // Learns to rescore detections, and adds them to the evidence of these first images.
  void learn_rescoring(std::span<LabelledImage> sample) {
    std::vector<Scene> scenes;
    std::vector<size_t> image_of;
    for (size_t image = 0, claims = 0; image < sample.size() && claims < kRescoredClaims; ++image) {
      for (const Scene& scene : set_.images[image]) {
        if (!scene.is_detections()) continue;
        claims += scenes.emplace_back(scene).box_claims.size();
        image_of.push_back(image);
      }
    }
    std::vector<MatchedClaims> examples(scenes.size());
    job_.begin("learning to rescore detections", scenes.size());
    for_each_content(scenes, load_, job_, [&](size_t index, const SceneContent& content) {
      const Scene& scene = scenes[index];
      const Posterior posterior = infer(model_.regions, scene, content, false, job_);
      const std::span<const Region> truths = true_regions(set_.images[image_of[index]]);
      examples[index] = {posterior.fold, claim_features(model_.regions, scene, posterior),
                         std::ranges::any_of(truths, &Region::is_judged)
                             ? match_claims({truths, scene.box_claims})
                             : std::vector(scene.box_claims.size(), Match::kIgnored)};
    });
    model_.detector.rescoring = fit_rescoring(examples, settings().folds, job_);
    for (size_t index = 0; index < scenes.size(); ++index) {
      add_detections(
          model_.regions,
          rescore(model_.detector, scenes[index], examples[index].features, examples[index].fold),
          sample[image_of[index]].evidence);
    }
  }

  void learn_whole_images() {
    std::vector<LabelledImage> sample(std::min(
        {set_.images.size(), kSampleImages, kSampleCells / model_.presence.labels.names.size()}));
    job_.run("reading the evidence", sample.size(),
             [&](size_t image) { sample[image] = labelled_image(image); });
    learn_rescoring(sample);
    learn_presence(sample, settings().folds, settings().seed, model_.presence, job_);
    model_.completion =
        learn_completion(model_.presence, sample, settings().folds, settings().seed, job_);
    std::vector<Matrix> rows;
    std::vector<int> tags;
    for (size_t image = 0;
         image < sample.size() && tags.size() * model_.presence.labels.size() < kSampleCells;
         ++image) {
      auto [labels, left_out] = tags_left_out(model_, set_.images[image], sample[image]);
      tags.insert(tags.end(), labels.begin(), labels.end());
      rows.push_back(std::move(left_out));
      job_.checkpoint();
    }
    model_.norms.tag_noise = fit_noise(stacked(rows), tags, model_.presence.labels, job_);
  }

  void store_judgements() {
    std::vector<Judgement>& judgements = model_.norms.judgements;
    judgements.resize(set_.images.size());
    job_.run("judging the labels", judgements.size(), [&](size_t image) {
      std::vector<uint64_t> keys;
      for (const size_t scene : set_.scenes_of_image[image]) {
        keys.push_back(set_.keys[scene]);
        if (scene >= set_.region_scenes) continue;
        const SceneState& state = set_.states[scene];
        judge_regions(model_, state.labels, state.informed,
                      probabilities(state.appearance, model_.regions.log_prior), judgements[image]);
      }
      judge_tags(model_, set_.images[image], labelled_image(image), judgements[image]);
      judgements[image].key = judgement_key(set_.images[image], keys);
    });
    std::ranges::sort(judgements, {}, &Judgement::key);
  }

  const ContentLoader& load_;
  Job& job_;
  Model model_;
  TrainingSet set_;
};

}  // namespace

Model train(std::vector<ImageScenes> images, const ContentLoader& load, const Settings& settings,
            backbone::Backbone backbone, groups::Caches& caches, Job& job) {
  return Trainer(std::move(images), load, settings, job).train(std::move(backbone), caches);
}

}  // namespace scene::vsim
