#include "core/features/looks.h"

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/imaging/picture.h"

namespace scene {
namespace {

// Keeps the likest few of any number.
class Shortlist {
 public:
  Shortlist(Row query, size_t count) : query_(std::move(query)), count_(count) {}

  void offer(const Row& vector, int64_t image_id, std::optional<int64_t> region_id = {}) {
    found_.push_back({std::min(1.0F, query_.dot(vector)), image_id, region_id});
    if (found_.size() >= 2 * count_ + 1000) trim();
  }

  std::vector<Resemblance> finish() {
    trim();
    return std::move(found_);
  }

 private:
  void trim() {
    std::ranges::sort(found_, {}, [](const Resemblance& found) {
      return std::tuple(-found.similarity, found.image_id, found.region_id);
    });
    found_.resize(std::min(found_.size(), count_));
  }

  Row query_;
  size_t count_;
  std::vector<Resemblance> found_;
};

void offer_pictures(Corpus& corpus, const Viewer& viewer, PictureLooksCache& cache,
                    Shortlist& shortlist, Job& job) {
  std::vector<Scene> unseen;
  for (const int64_t id : corpus.image_ids()) {
    const std::optional<uint64_t> digest = corpus.picture_digest(id);
    if (!digest) continue;
    if (const auto vector = cache.find(hash_of(viewer.key, *digest))) {
      shortlist.offer(*vector, id);
    } else {
      unseen.push_back({id, corpus.image(id).front().image});
    }
    job.checkpoint();
  }
  std::mutex turn;
  job.begin("searching", unseen.size());
  for_each_content(unseen, corpus.loader(), job, [&](size_t index, const SceneContent& content) {
    const Row vector = viewer.looks_of(unseen[index], content, job).picture;
    cache.add(hash_of(viewer.key, hash_of(content.pixels)), vector, cells(vector).size_bytes());
    const std::scoped_lock lock(turn);
    shortlist.offer(vector, unseen[index].image_id);
  });
}

void offer_regions(Corpus& corpus, const Viewer& viewer, Shortlist& shortlist, Job& job) {
  std::mutex turn;
  Batches batches(corpus, job);
  for (std::vector<ImageScenes> batch; !(batch = batches.next()).empty();) {
    for_each_image(batch, corpus.loader(), job, [&](size_t index, const ImageContent& content) {
      for (size_t source = 0; source < content.size(); ++source) {
        const Scene& scene = batch[index][source];
        if (scene.regions.empty()) continue;
        const Matrix vectors = viewer.looks_of(scene, content[source], job).regions;
        const std::scoped_lock lock(turn);
        for (Index region = 0; region < vectors.rows(); ++region)
          shortlist.offer(vectors.row(region), scene.image_id, scene.regions[region].id);
      }
    });
  }
}

}  // namespace

std::vector<Resemblance> search(Corpus& corpus, const Viewer& viewer, const std::string& picture,
                                Lookup lookup, PictureLooksCache& cache, Job& job) {
  try {
    decode_picture(picture, 1);
  } catch (const Error& error) {
    fail("the picture to search for cannot be decoded: ", error.what());
  }
  const Looks query = viewer.looks_of(whole_picture({}), {picture, {{}}}, job);
  if (lookup.level == kImageLevel) {
    Shortlist shortlist(query.picture, lookup.count);
    offer_pictures(corpus, viewer, cache, shortlist, job);
    return shortlist.finish();
  }
  Shortlist shortlist(query.regions, lookup.count);
  offer_regions(corpus, viewer, shortlist, job);
  return shortlist.finish();
}

}  // namespace scene
