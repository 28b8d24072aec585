#include "core/models/tagger/training.h"

#include <set>
#include "core/base/hash.h"
#include "core/base/limits.h"
#include "core/features/groups/dealing.h"
#include "core/learning/linear.h"
#include "core/learning/logistic.h"
#include "core/learning/ranking.h"

namespace scene::tagging {
namespace {

// A crowd shows that its label is there, but a label that only crowds have is not learnt.
Labels labels_of(std::span<const ImageScenes> images) {
  std::map<std::string, int32_t> counted;
  for (const ImageScenes& image : images) {
    const std::vector<std::string> labels = judged_labels(image);
    for (const std::string& label : std::set(labels.begin(), labels.end())) ++counted[label];
  }
  if (counted.size() > limits::kLabels)
    fail("the images have ", counted.size(), " labels; the limit is ", limits::kLabels);
  return Labels::of(counted);
}

NetworkRecipe recipe_for(const Settings& settings) {
  if (settings.classifier == kLogistic)
    return {.hidden = {},
            .epochs = 20,
            .learning_rate = 3e-3F,
            .weight_decay = 0.5F,
            .input_dropout = settings.appearance ? 0.3F : 0};
  return {.hidden = {512},
          .epochs = 16,
          .weight_decay = 0.5F,
          .input_dropout = 0.3F,
          .hidden_dropout = 0.5F};
}

class Trainer {
 public:
  Trainer(std::span<const ImageScenes> images, const ContentLoader& load, const Settings& settings,
          Job& job)
      : images_(images),
        scenes_(words::shuffled_pictures(images, settings.seed)),
        load_(load),
        settings_(settings),
        job_(job) {
    tagger_.settings = settings;
    tagger_.labels = labels_of(images);
    tagger_.images = static_cast<int32_t>(scenes_.size());
    present_.setZero(tagger_.images, tagger_.labels.size());
    for (Index image = 0; image < present_.rows(); ++image) {
      for (const std::string& tag : scenes_[image].tags) {
        if (const int label = tagger_.labels.number_of(tag); label >= 0) present_(image, label) = 1;
      }
    }
    scores_.resizeLike(present_);
    const Row counts = tagger_.labels.count_row();
    log_odds_ = ((counts.array() + 0.5F) / (tagger_.images + 0.5F - counts.array())).log();
  }

  Tagger train(Means means) {
    deal_folds(means.groups);
    Matrix classic(tagger_.images, 0);
    Matrix seen(tagger_.images, 0);
    if (settings_.classic) {
      tagger_.codebook =
          means.codebook != nullptr
              ? *means.codebook
              : words::train_codebook(scenes_, load_, settings_.codebook, settings_.seed, job_);
      LearntAppearance looks = read_pictures(means.words);
      if (settings_.classifier != kAuthorTopic) classic = learn_inputs(std::move(looks));
    }
    if (!means.backbone.empty()) {
      tagger_.token_inputs.emplace_back().backbone = std::move(means.backbone);
      seen = learn_token_inputs(scenes_, load_, settings_.seed, tagger_.token_inputs[0], job_);
    }
    if (settings_.classifier == kAuthorTopic) {
      learn_labels_as_authors();
    } else {
      learn_classifier(side_by_side({&classic, &seen}));
    }
    calibrate();
    return std::move(tagger_);
  }

 private:
  // Words and appearance are found in one pass, since they start from the same descriptors.
  LearntAppearance read_pictures(words::WordCache& cache) {
    histograms_.resize(scenes_.size());
    const auto count_words = [&](size_t image, WorkingPicture& picture) {
      histograms_[image] = words::histogram(
          *words::cached_words(tagger_.codebook, scenes_[image], picture, cache, job_),
          settings_.graph);
    };
    LearntAppearance looks{{}, Matrix(tagger_.images, 0)};
    if (settings_.appearance) {
      looks = learn_appearance(scenes_, load_, settings_.seed, job_, count_words);
    } else {
      job_.begin("counting words", scenes_.size());
      for_each_content(scenes_, load_, job_, [&](size_t image, const SceneContent& content) {
        WorkingPicture picture(content.pixels);
        count_words(image, picture);
      });
    }
    return looks;
  }

  void deal_folds(groups::Caches& caches) {
    const PictureLeaders leaders =
        groups::find_leaders(images_, load_, settings_.folds, caches, job_);
    std::vector<ImageKey> keys(scenes_.size());
    job_.begin("dealing folds", keys.size());
    for_each_content(scenes_, load_, job_, [&](size_t image, const SceneContent& content) {
      keys[image] = ImageKey::of(scenes_[image], content);
    });
    tagger_.folds = FoldMap::deal(keys, settings_.folds, leaders);
    inside_.resize(settings_.folds);
    outside_.resize(settings_.folds);
    for (Index image = 0; image < std::ssize(keys); ++image) {
      const int own = tagger_.folds.fold_of(keys[image]);
      for (int fold = 0; fold < settings_.folds; ++fold)
        (fold == own ? inside_ : outside_)[fold].push_back(image);
    }
    if (outside_[0].empty())
      fail("nothing to train on: a tagger needs two different pictures with a given label");
  }

  void learn_labels_as_authors() {
    for (int fold = 0; fold < settings_.folds; ++fold) {
      const LabelTopics& part = tagger_.label_topics.emplace_back(
          learn_label_topics(histograms_, present_, outside_[fold], settings_, job_));
      job_.run("scoring a fold", inside_[fold].size(), [&](size_t index) {
        const Index image = inside_[fold][index];
        scores_.row(image) = part.scores_of(histograms_[image]);
      });
    }
  }

  Matrix learn_inputs(LearntAppearance looks) {
    Inputs& inputs = tagger_.inputs.emplace_back();
    inputs.topics = learn_topics(histograms_, settings_, job_);
    Matrix mixtures(tagger_.images, settings_.topics);
    job_.run("placing images in topics", histograms_.size(), [&](size_t image) {
      mixtures.row(static_cast<Index>(image)) =
          mixture_of(inputs.topics, settings_.pairs, histograms_[image]);
    });
    histograms_ = {};
    inputs.mean = mixtures.cwiseSqrt().colwise().mean();
    inputs.scale =
        ((mixtures.cwiseSqrt().rowwise() - inputs.mean).array().square().colwise().mean() + 1e-4F)
            .rsqrt();
    inputs.appearance = std::move(looks.appearance);
    return inputs.join(mixtures, looks.features);
  }

  Network fit_linear(const Matrix& inputs, const Matrix& present) {
    if (settings_.classifier == kNaiveBayes) return {{fit_naive_bayes(inputs, present)}};
    const float cost = 0.01F / static_cast<float>(inputs.cols());
    return {{fit_svm(inputs, present, cost, settings_.seed, job_)}};
  }

  void learn_classifier(const Matrix& inputs) {
    constexpr const char* kStage = "learning to tag";
    if (settings_.classifier == kLogistic || settings_.classifier == kNetwork) {
      std::vector<FoldedExamples> examples;
      examples.reserve(inside_.size());
      for (const std::vector<Index>& rows : inside_) {
        examples.push_back({static_cast<int>(examples.size()),
                            inputs(rows, Eigen::all),
                            {},
                            present_(rows, Eigen::all)});
      }
      tagger_.classifier = train_folded(examples, settings_.folds, log_odds_, recipe_for(settings_),
                                        settings_.seed, kStage, job_);
    } else {
      job_.begin(kStage, outside_.size());
      for (const std::vector<Index>& rows : outside_) {
        tagger_.classifier.parts.push_back(
            fit_linear(inputs(rows, Eigen::all), present_(rows, Eigen::all)));
        job_.advance();
      }
    }
    for (int fold = 0; fold < settings_.folds; ++fold) {
      scores_(inside_[fold], Eigen::all) =
          tagger_.classifier.logits(inputs(inside_[fold], Eigen::all), fold);
      job_.checkpoint();
    }
  }

  // Platt's method on the scores out of fold. A rare label keeps a moderate slope, and no label's
  // order is ever reversed.
  void calibrate() {
    constexpr float kLeastSlope = 0.01F;
    tagger_.calibration.resize(2, present_.cols());
    std::vector<double> areas(present_.cols());
    job_.run("calibrating", areas.size(), [&](size_t index) {
      const auto label = static_cast<Index>(index);
      const Eigen::ArrayXf scores = scores_.col(label);
      const float mean = scores.mean();
      const float spread = std::sqrt((scores - mean).square().mean()) + 1e-4F;
      Matrix rows = Matrix::Ones(scores.size(), 2);
      rows.col(0) = (scores - mean) / spread;
      const Eigen::ArrayX<uint8_t> outcomes = present_.col(label).cast<uint8_t>();
      const Row fitted = fit_logistic(rows, cells(outcomes), Row{{1, log_odds_(label)}}, 0.5, job_);
      const float slope = std::max(fitted(0), kLeastSlope) / spread;
      tagger_.calibration.col(label) << slope, fitted(1) - slope * mean;
      Ranking ranking;
      for (Index image = 0; image < scores.size(); ++image)
        ranking.add(scores(image), outcomes(image) > 0);
      areas[index] = ranking.negatives.empty() ? -1 : roc_auc(std::move(ranking));
    });
    std::erase(areas, -1);
    for (const double area : areas) tagger_.fold_auc += area / static_cast<double>(areas.size());
  }

  std::span<const ImageScenes> images_;
  std::vector<Scene> scenes_;
  const ContentLoader& load_;
  const Settings& settings_;
  Job& job_;
  Tagger tagger_;
  // Images x labels: the truth, and the scores out of fold.
  Matrix present_;
  Matrix scores_;
  Row log_odds_;
  std::vector<Document> histograms_;
  // The images of each fold, and all the others.
  std::vector<std::vector<Index>> inside_;
  std::vector<std::vector<Index>> outside_;
};

}  // namespace

Tagger train(std::vector<ImageScenes> images, const ContentLoader& load, const Settings& settings,
             Means means, Job& job) {
  const auto has_picture = [](const ImageScenes& image) { return image.front().has_pixels; };
  if (std::ranges::none_of(images, has_picture))
    fail("nothing to train on: no chosen image has a picture");
  // An image without labels may only be one that nobody has labelled.
  std::erase_if(images, [&](const ImageScenes& image) {
    return !has_picture(image) || judged_labels(image).empty();
  });
  if (images.empty())
    fail("nothing to train on: no chosen image has both a picture and a given label");
  std::ranges::sort(images, {},
                    [](const ImageScenes& image) { return hash_of(image.front().image); });
  return Trainer(images, load, settings, job).train(std::move(means));
}

}  // namespace scene::tagging
