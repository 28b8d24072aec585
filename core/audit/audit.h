#pragma once

#include <functional>
#include <map>

#include "core/audit/picture_checks.h"
#include "core/audit/verdicts.h"
#include "core/base/options.h"
#include "core/corpus/corpus.h"
#include "core/corpus/predictions.h"

namespace scene::audit {

// What the audit reads of the whole database, whichever images were chosen.
class Records {
 public:
  virtual ~Records() = default;

  // Every image that has a picture, in order of id, without its summary.
  virtual std::vector<SummarisedImage> pictures(Job& job) = 0;
  // How often each label is given.
  virtual std::map<std::string, int64_t> label_uses() = 0;
  // The same in each split that has a name.
  virtual std::map<std::string, std::map<std::string, int64_t>> label_uses_by_split() = 0;
  // The share of the split's images that have a given label.
  virtual double labelled_share(const std::string& split) = 0;
  virtual Verdicts verdicts() = 0;
};

struct Audit {
  Corpus& corpus;
  Records& records;
  // Without one, only the pictures can be checked.
  Predictor* model;
  groups::Caches& caches;
  Job& job;
  // Is shown each image that was checked, with its judgement, on the calling thread.
  std::function<void(const ImageScenes&, const Judgement&)> observe = {};
};

// Reads the option of this name.
double min_score(Options& options);

// Why wrong and missing labels cannot be looked for, if the query asks for them.
std::string refusal(const Predictor& model, const Query& query);

// Of every picture of the database, since a copy of a chosen one may be anywhere.
Kinship find_kinship(const Audit& audit);

// The findings on the chosen images that nobody has checked, the likeliest first. It leaves out the
// kinds that are refused.
Findings run(const Audit& audit, Query query);

}  // namespace scene::audit
