#include "core/features/coverage.h"

#include <queue>

#include "core/base/random.h"
#include "core/kernels/products.h"

namespace scene {
namespace {

std::vector<Scene> sample_pictures(Corpus& corpus, bool labelled, uint64_t seed, Job& job) {
  std::vector<int64_t> ids = corpus.image_ids();
  Random(seed).shuffle(ids);
  std::vector<Scene> sample;
  for (auto id = ids.begin(); id != ids.end() && sample.size() < kMostPicturesCompared; ++id) {
    const ImageScenes image = corpus.image(*id);
    if (!image.empty() && image.front().has_pixels && given_labels(image).empty() != labelled)
      sample.push_back({*id, image.front().image});
    job.checkpoint();
  }
  std::ranges::sort(sample, {}, &Scene::image_id);
  return sample;
}

Matrix vectors_of(const std::vector<Scene>& pictures, Corpus& corpus, const Viewer& viewer,
                  Job& job) {
  std::vector<Matrix> vectors(pictures.size());
  job.begin("looking at pictures", pictures.size());
  for_each_content(pictures, corpus.loader(), job, [&](size_t index, const SceneContent& content) {
    vectors[index] = viewer.looks_of(pictures[index], content, job).picture;
  });
  return stacked(vectors);
}

}  // namespace

// Facility location: each choice adds most to the sum, over the unlabelled pictures, of the
// similarity to the nearest one that is labelled or chosen.
std::vector<PictureToLabel> choose_to_label(Corpus& chosen, Corpus& whole, const Viewer& viewer,
                                            size_t count, uint64_t seed, Job& job) {
  const std::vector<Scene> waiting = sample_pictures(chosen, false, seed, job);
  if (waiting.empty()) return {};
  const Matrix vectors = vectors_of(waiting, chosen, viewer, job);
  const Matrix columns = vectors.transpose();
  Row nearest = Row::Constant(vectors.rows(), -1);
  if (const std::vector<Scene> labelled = sample_pictures(whole, true, seed, job);
      !labelled.empty())
    nearest = product(vectors_of(labelled, chosen, viewer, job), columns).colwise().maxCoeff();
  const Matrix similarity = product(vectors, columns);
  const auto gain_of = [&](Index row) { return (similarity.row(row) - nearest).cwiseMax(0).sum(); };
  // A gain only shrinks, so one that still leads once it is renewed is the largest.
  std::priority_queue<std::pair<float, Index>> queue;
  for (Index row = 0; row < vectors.rows(); ++row) queue.emplace(gain_of(row), row);
  std::vector<PictureToLabel> choices;
  while (choices.size() < count && !queue.empty()) {
    const Index row = queue.top().second;
    queue.pop();
    if (const float gain = gain_of(row); !queue.empty() && gain < queue.top().first) {
      queue.emplace(gain, row);
      continue;
    }
    choices.push_back({waiting[row].image_id, waiting[row].image,
                       (similarity.row(row).array() > nearest.array()).count()});
    nearest = nearest.cwiseMax(similarity.row(row));
    job.checkpoint();
  }
  return choices;
}

}  // namespace scene
