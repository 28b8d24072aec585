#include <unordered_set>

#include "core/base/hash.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/sight.h"
#include "extension/store/schema.h"

namespace scene::sql {
namespace {

backbone::Embedder required_embedder(SceneWork& work, int resolution) {
  if (schema_version(work.connection().db) < 2)
    fail("this database has no scene_embedding yet; run SELECT scene_init() first");
  const auto embedder = embedder_for(work, resolution, work.corpus());
  if (!embedder) fail("the model was trained without a backbone");
  return *embedder;
}

class EmbeddingScan : public Scan {
 public:
  EmbeddingScan(const TableCall& call, Options& options, int resolution, size_t limit)
      : work_(call, options, StoredModel::kWithLooks),
        embedder_(required_embedder(work_, resolution)),
        stored_(call.connection.db, embedder_) {
    std::unordered_set<uint64_t> met;
    for (const int64_t id : work_.corpus().image_ids()) {
      const std::optional<uint64_t> digest = work_.corpus().picture_digest(id);
      if (digest && !stored_.has(*digest) && met.insert(*digest).second) waiting_.push_back(id);
      if (waiting_.size() == limit) break;
      work_.job().checkpoint();
    }
  }

  bool produce(std::vector<Values>& rows) override {
    constexpr size_t kPicturesOfThread = 16;
    Job& job = work_.job();
    job.begin("embedding pictures", waiting_.size());
    job.advance(next_);
    std::vector<Scene> scenes;
    while (next_ < waiting_.size() && scenes.size() < kPicturesOfThread * job.threads()) {
      const ImageScenes image = work_.corpus().image(waiting_[next_++]);
      if (!image.empty()) scenes.push_back({image.front().image_id, image.front().image});
    }
    std::vector<Values> found(scenes.size());
    for_each_content(scenes, work_.corpus().picture_loader(), job,
                     [&](size_t index, const SceneContent& content) {
                       found[index] = stored_.key_of(hash_of(content.pixels));
                       found[index].emplace_back(Blob{embedder_.embed(content.pixels, job)});
                     });
    std::ranges::move(found, std::back_inserter(rows));
    work_.job().clear_progress();
    return !scenes.empty();
  }

 private:
  SceneWork work_;
  backbone::Embedder embedder_;
  StoredEmbeddings stored_;
  std::vector<int64_t> waiting_;
  size_t next_ = 0;
};

std::unique_ptr<Scan> open_embed(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int resolution = resolution_for(call, options);
  const int limit = options.count("limit", kLargestTopK, 1, kLargestTopK);
  return std::make_unique<EmbeddingScan>(call, options, resolution, limit);
}

}  // namespace

TableFunction scene_embed() {
  return {.name = "scene_embed",
          .columns = {"picture TEXT", "backbone TEXT", "resolution INTEGER", "data BLOB"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_embed};
}

}  // namespace scene::sql
