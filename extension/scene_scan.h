#pragma once

#include <algorithm>

#include "core/vsim/inference.h"
#include "extension/corpus.h"
#include "extension/stored_model.h"
#include "extension/watched_job.h"

namespace scene::sql {

// The options and state of a call that applies a model to the chosen scenes.
class SceneWork {
 public:
  // Reads its own options last, and rejects any that nobody has read.
  SceneWork(const TableCall& call, Options& options, bool use_labels);

  const vsim::Model& model() const { return *stored_.model; }
  Corpus& corpus() { return corpus_; }
  WatchedJob& job() { return job_; }

  // The scenes of the next few images; none at the end. Batches start small, for the sake of LIMIT.
  std::vector<Scene> next_batch();

  // The labels that inference may see: all -1 without use_labels.
  std::vector<int> visible_labels(const Scene& scene) const;
  // From any thread.
  std::shared_ptr<const vsim::Posterior> posterior(const Scene& scene, const SceneContent& content);

 private:
  struct Choices {
    Selection selection;
    int threads;
  };
  static Choices read_choices(Options& options);
  SceneWork(const TableCall& call, const Choices& choices, bool use_labels);

  Connection& connection_;
  bool use_labels_;
  StoredModel stored_;
  Corpus corpus_;
  WatchedJob job_;
  size_t next_image_ = 0;
};

// A scan that computes a result for each scene, in parallel, and turns it into rows piece by piece.
template <class Result>
class SceneScan : public Scan {
 public:
  bool produce(std::vector<Values>& rows) final {
    if (scene_ == scenes_.size()) {
      scenes_ = work_.next_batch();
      scene_ = 0;
      results_.assign(scenes_.size(), {});
      for_each_content(scenes_, work_.corpus().loader(), work_.job(),
                       [this](size_t index, const SceneContent& content) {
                         results_[index] = compute(scenes_[index], content);
                       });
      work_.job().clear_progress();
      return !scenes_.empty();
    }
    const Scene& scene = scenes_[scene_];
    if (region_ == 0) add_scene_rows(scene, results_[scene_], rows);
    if (region_ < scene.regions.size()) {
      const auto& wanted = work_.corpus().region_ids();
      if (!wanted || std::ranges::binary_search(*wanted, scene.regions[region_].id)) {
        add_region_rows(scene, results_[scene_], static_cast<Index>(region_), rows);
      }
    }
    if (++region_ >= scene.regions.size()) {
      region_ = 0;
      ++scene_;
    }
    return true;
  }

 protected:
  SceneScan(const TableCall& call, Options& options, bool use_labels)
      : work_(call, options, use_labels) {}

  SceneWork& work() { return work_; }

 private:
  // From any thread.
  virtual Result compute(const Scene& scene, const SceneContent& content) = 0;
  virtual void add_scene_rows(const Scene& /*scene*/, const Result& /*result*/,
                              std::vector<Values>& /*rows*/) {}
  virtual void add_region_rows(const Scene& /*scene*/, const Result& /*result*/, Index /*region*/,
                               std::vector<Values>& /*rows*/) {}

  SceneWork work_;
  std::vector<Scene> scenes_;
  std::vector<Result> results_;
  size_t scene_ = 0;
  size_t region_ = 0;
};

}  // namespace scene::sql
