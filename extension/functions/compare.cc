#include "core/corpus/comparison.h"
#include "extension/binding/watched_job.h"
#include "extension/functions/functions.h"
#include "extension/store/stored_corpus.h"

namespace scene::sql {
namespace {

class CompareScan : public Scan {
 public:
  CompareScan(const TableCall& call, const Selection& own, const Selection& other,
              const Comparison& comparison)
      : comparison_(comparison),
        own_(call.connection.db, own, call.keys),
        other_(call.connection.db, other, call.keys),
        job_(call.connection.db, 1) {}

  bool produce(std::vector<Values>& rows) override {
    if (next_ == other_.image_ids().size()) return false;
    const int64_t id = other_.image_ids()[next_++];
    const ImageScenes own = own_.image(id);
    const ImageScenes other = other_.image(id);
    if (own.empty() || other.empty()) return true;
    const auto id_of = [](const Difference::Side& side) {
      return side.region == nullptr ? Value() : Value(side.region->id);
    };
    for (const auto& [change, first, second, iou] :
         compare(own.front(), other.front(), comparison_, job_)) {
      rows.push_back({Difference::kChangeNames[change], id, own.front().image, id_of(first),
                      id_of(second), text_or_null(first.label), text_or_null(second.label),
                      or_null(iou), or_null(first.score ? first.score : second.score)});
    }
    job_.checkpoint();
    return true;
  }

 private:
  Comparison comparison_;
  StoredCorpus own_;
  StoredCorpus other_;
  WatchedJob job_;
  size_t next_ = 0;
};

std::unique_ptr<Scan> open_compare(const TableCall& call) {
  Options options(call.arguments.options(0));
  Selection own = Selection::from(options);
  Selection other = own;
  own.source = own.source.value_or("");
  other.source = options.text("against").value_or("");
  const Comparison comparison{.min_score = options.real("min_score", 0.5, -1e308, 1e308),
                              .min_iou = options.real("min_iou", 1, 0, 1)};
  options.reject_unknown();
  if (own.source == other.source)
    fail(R"(name two sets of boxes, with {"source":...,"against":...}; "" is the data set's own)");
  return std::make_unique<CompareScan>(call, own, other, comparison);
}

}  // namespace

TableFunction scene_compare() {
  return {.name = "scene_compare",
          .columns = {"change TEXT", "image_id INTEGER", "image TEXT", "region_id INTEGER",
                      "other_region_id INTEGER", "label TEXT", "other_label TEXT", "iou REAL",
                      "score REAL"},
          .arguments = {"options"},
          .keys = {"image_id", "image"},
          .open = open_compare};
}

}  // namespace scene::sql
