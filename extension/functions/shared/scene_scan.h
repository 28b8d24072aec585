#pragma once

#include <algorithm>

#include "core/models/vsim/scorer.h"
#include "extension/binding/watched_job.h"
#include "extension/store/stored_corpus.h"
#include "extension/store/stored_model.h"

namespace scene::sql {

// The options and state of a call that applies a model to the chosen images.
class SceneWork {
 public:
  // Reads its own options last, and rejects any that nobody has read. With no kinds, it loads no
  // model.
  SceneWork(const TableCall& call, Options& options, unsigned kinds = StoredModel::kVsim);

  Connection& connection() { return connection_; }
  const StoredModel& stored() const { return stored_; }
  StoredCorpus& corpus() { return corpus_; }
  WatchedJob& job() { return job_; }
  // These two are for a vsim model, and the next for a tagger too.
  const vsim::Model& model() const { return *stored_.model; }
  vsim::Scorer& scorer() { return *scorer_; }
  PresencePredictor& presence_scorer();

 private:
  struct Choices {
    Selection selection;
    int threads;
  };

  static Choices read_choices(Options& options);
  SceneWork(const TableCall& call, const Choices& choices, unsigned kinds);

  Connection& connection_;
  StoredModel stored_;
  StoredCorpus corpus_;
  WatchedJob job_;
  std::unique_ptr<vsim::Scorer> scorer_;
  std::unique_ptr<PresencePredictor> tagger_;
};

// A scan that computes a result for each image, in parallel, and turns it into rows piece by piece.
template <class Result>
class ImageScan : public Scan {
 public:
  bool produce(std::vector<Values>& rows) final {
    if (image_ < images_.size()) {
      if (!add_rows(images_[image_], results_[image_], rows)) ++image_;
      return true;
    }
    images_ = batches_.next();
    image_ = 0;
    results_.assign(images_.size(), {});
    for_each_image(images_, work_.corpus().loader(), work_.job(),
                   [this](size_t index, const ImageContent& content) {
                     results_[index] = compute(images_[index], content);
                   });
    work_.job().clear_progress();
    return !images_.empty();
  }

 protected:
  ImageScan(const TableCall& call, Options& options, unsigned kinds = StoredModel::kVsim)
      : work_(call, options, kinds) {}

  SceneWork& work() { return work_; }

 private:
  // From any thread.
  virtual Result compute(const ImageScenes& image, const ImageContent& content) = 0;
  // True if the image has more rows to come.
  virtual bool add_rows(const ImageScenes& image, const Result& result,
                        std::vector<Values>& rows) = 0;

  SceneWork work_;
  Batches batches_{work_.corpus(), work_.job()};
  std::vector<ImageScenes> images_;
  std::vector<Result> results_;
  size_t image_ = 0;
};

// The same with a result for each scene that has regions, and rows for each region.
template <class Result>
class RegionScan : public ImageScan<std::vector<Result>> {
 protected:
  using ImageScan<std::vector<Result>>::ImageScan;

 private:
  virtual Result compute_scene(const Scene& scene, const SceneContent& content) = 0;
  virtual void add_region_rows(const Scene& scene, const Result& result, Index region,
                               std::vector<Values>& rows) = 0;

  std::vector<Result> compute(const ImageScenes& image, const ImageContent& content) final {
    std::vector<Result> results;
    for (size_t scene = 0; scene < image.size() && !image[scene].regions.empty(); ++scene) {
      results.push_back(compute_scene(image[scene], content[scene]));
    }
    return results;
  }

  bool add_rows(const ImageScenes& image, const std::vector<Result>& results,
                std::vector<Values>& rows) final {
    if (scene_ == results.size()) {
      scene_ = 0;
      return false;
    }
    const Scene& scene = image[scene_];
    const auto& wanted = this->work().corpus().region_ids();
    if (!wanted || std::ranges::binary_search(*wanted, scene.regions[region_].id)) {
      add_region_rows(scene, results[scene_], static_cast<Index>(region_), rows);
    }
    if (++region_ == scene.regions.size()) {
      region_ = 0;
      ++scene_;
    }
    return true;
  }

  size_t scene_ = 0;
  size_t region_ = 0;
};

}  // namespace scene::sql
