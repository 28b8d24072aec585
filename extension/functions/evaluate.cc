#include <array>

#include "core/base/error.h"
#include "extension/functions/functions.h"
#include "extension/scene_scan.h"

namespace scene::sql {
namespace {

struct View {
  const char* prefix;
  Matrix vsim::Posterior::* probabilities;
};
constexpr std::array<View, 3> kViews{{{"", &vsim::Posterior::joint},
                                      {"appearance_", &vsim::Posterior::appearance},
                                      {"context_", &vsim::Posterior::context}}};

bool is_judged(const Region& region) { return !region.label.empty() && !region.crowd; }

// The labelled regions' true labels, and their probabilities in each view.
struct Judged {
  // The model's labels, then those that it does not know.
  std::vector<std::string> labels;
  std::vector<int> truth;
  std::array<Matrix, kViews.size()> probabilities;
};

Judged judge(SceneWork& work) {
  std::vector<Scene> scenes = work.corpus().all_scenes(work.job());
  std::erase_if(scenes,
                [](const Scene& scene) { return std::ranges::none_of(scene.regions, is_judged); });
  if (scenes.empty()) fail("nothing to evaluate: no chosen region has a given label");
  Judged judged{.labels = work.model().labels, .truth = {}, .probabilities = {}};
  std::map<std::string, int> unknown;
  std::vector<Index> first_rows;
  for (const Scene& scene : scenes) {
    first_rows.push_back(std::ssize(judged.truth));
    for (const Region& region : scene.regions) {
      if (!is_judged(region)) continue;
      const int known = work.model().label_index(region.label);
      if (known < 0 && unknown.emplace(region.label, judged.labels.size()).second)
        judged.labels.push_back(region.label);
      judged.truth.push_back(known < 0 ? unknown[region.label] : known);
    }
  }
  for (Matrix& view : judged.probabilities)
    view.resize(std::ssize(judged.truth), work.model().prior.size());
  work.job().begin("scoring", scenes.size());
  for_each_content(scenes, work.corpus().loader(), work.job(),
                   [&](size_t index, const SceneContent& content) {
                     const auto posterior = work.posterior(scenes[index], content);
                     Index row = first_rows[index];
                     for (Index region = 0; region < posterior->joint.rows(); ++region) {
                       if (!is_judged(scenes[index].regions[region])) continue;
                       for (size_t view = 0; view < kViews.size(); ++view) {
                         judged.probabilities[view].row(row) =
                             ((*posterior).*kViews[view].probabilities).row(region);
                       }
                       ++row;
                     }
                   });
  return judged;
}

std::unique_ptr<Scan> open(const TableCall& call) {
  Options options(call.arguments.options(1));
  SceneWork work(call, options, options.flag("use_labels", false));
  const Judged judged = judge(work);
  const auto unknown = std::ranges::count_if(
      judged.truth, [&](int label) { return label >= work.model().prior.size(); });
  std::vector<Values> rows{{"regions", Null(), int64_t{std::ssize(judged.truth)}},
                           {"unknown_label_regions", Null(), int64_t{unknown}}};
  std::vector<Values> by_label;
  std::vector<int64_t> counts(judged.labels.size());
  for (const int label : judged.truth) ++counts[label];
  for (size_t view = 0; view < kViews.size(); ++view) {
    const std::string prefix = kViews[view].prefix;
    const auto [summary, precisions] =
        score_classification(judged.probabilities[view], judged.truth, work.job());
    for (const auto& [metric, value] : summary.named())
      rows.push_back({prefix + metric, Null(), value});
    for (size_t label = 0; label < precisions.size(); ++label) {
      if (counts[label] == 0) continue;
      if (view == 0) by_label.push_back({"label_regions", judged.labels[label], counts[label]});
      by_label.push_back({prefix + "ap", judged.labels[label], or_null(precisions[label])});
    }
  }
  rows.insert(rows.end(), by_label.begin(), by_label.end());
  return scan_of(std::move(rows));
}

}  // namespace

TableFunction scene_evaluate() {
  return {.name = "scene_evaluate",
          .columns = {"metric TEXT", "label TEXT", "value NUMERIC"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open};
}

}  // namespace scene::sql
