#include "core/models/vsim/boxes.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

using Proposals = std::vector<vsim::Proposal>;

class ProposalScan : public ImageScan<Proposals> {
 public:
  ProposalScan(const TableCall& call, Options& options, int top_k, bool in_context)
      : ImageScan(call, options), top_k_(top_k), in_context_(in_context) {
    if (work().model().detector.objectness.empty() && work().model().detector.locator.empty()) {
      fail("the model was trained on no picture with a labelled region, so it cannot propose any");
    }
  }

 private:
  Proposals compute(const ImageScenes& image, const ImageContent& content) override {
    if (!work().model().detector.locator.empty()) {
      return vsim::find_objects(work().model(), image.front(), content.front(), top_k_, in_context_,
                                work().job());
    }
    return vsim::propose(work().model().regions, work().model().detector, image.front(),
                         content.front(), top_k_, work().job());
  }

  bool add_rows(const ImageScenes& image, const Proposals& proposals,
                std::vector<Values>& rows) override {
    int64_t rank = 0;
    for (const auto& [box, objectness, label, score] : proposals) {
      rows.push_back({image.front().image_id, image.front().image, box.x, box.y, box.w, box.h,
                      work().model().regions.labels[label], score, objectness, ++rank});
    }
    return false;
  }

  int top_k_;
  bool in_context_;
};

std::unique_ptr<Scan> open_proposals(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 20, 0, kLargestTopK);
  return std::make_unique<ProposalScan>(call, options, top_k, options.flag("context", true));
}

}  // namespace

TableFunction scene_proposals() {
  return {.name = "scene_proposals",
          .columns = {"image_id INTEGER", "image TEXT", "x REAL", "y REAL", "w REAL", "h REAL",
                      "label TEXT", "score REAL", "objectness REAL", "rank INTEGER"},
          .arguments = {"model", "options"},
          .keys = {"image_id", "image"},
          .open = open_proposals};
}

}  // namespace scene::sql
