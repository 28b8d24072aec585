#include "core/models/regions/settings.h"

#include <array>

#include "core/archive/archive.h"
#include "core/base/json.h"
#include "core/features/backbone/backbone.h"

namespace scene::vsim {
namespace {

struct Count {
  const char* name;
  int32_t Settings::* member;
  int least;
  int most;
};

constexpr std::array<Count, 9> kCounts{{
    {"topics", &Settings::topics, 1, 1000},
    {"super_topics", &Settings::super_topics, 1, 200},
    {"visual_topics", &Settings::visual_topics, 1, 1000},
    {"iterations", &Settings::iterations, 1, 100'000},
    {"neighbors", &Settings::neighbors, 1, 1000},
    {"rounds", &Settings::rounds, 1, 20},
    {"samples", &Settings::samples, 0, 100'000},
    {"folds", &Settings::folds, 2, 20},
    {"max_regions", &Settings::max_regions, 1, 100'000'000},
}};

}  // namespace

Settings Settings::from(Options& options, bool has_backbone) {
  Settings settings;
  if (options.choice("preset", "default", {"default", "paper"}) == "paper") {
    settings = {.paper = true, .iterations = 1000, .rounds = 6, .samples = 500};
  }
  settings.seed = options.seed();
  settings.classic = backbone::keeps_classic(options, has_backbone, !has_backbone);
  if (options.has("detector_epochs"))
    settings.detector_epochs = options.count("detector_epochs", 0, 0, 1000);
  if (options.has("without")) {
    settings.without = options.choices("without", {"nnlda", "region_network", "surroundings", "pam",
                                                   "context_network", "same_label", "present"});
  }
  for (const auto& [name, member, least, most] : kCounts) {
    settings.*member = options.count(name, settings.*member, least, most);
  }
  return settings;
}

Json Settings::to_json() const {
  Json json{{"preset", paper ? "paper" : "default"}, {"seed", seed}};
  for (const Count& count : kCounts) json[count.name] = this->*count.member;
  if (detector_epochs != kByCorpus) json["detector_epochs"] = detector_epochs;
  if (!classic) json["classic"] = false;
  if (!without.empty()) json["without"] = without;
  return json;
}

void Settings::restore() const {
  for (const auto& [name, member, least, most] : kCounts) {
    require_intact(this->*member >= least && this->*member <= most, name);
  }
}

}  // namespace scene::vsim
