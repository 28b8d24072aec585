#include "core/corpus/identities.h"

#include <algorithm>
#include <map>

#include "core/archive/archive.h"
#include "core/base/hash.h"

namespace scene {
namespace {

std::vector<uint64_t> marks_of_image(const ImageScenes& image) {
  std::vector<uint64_t> marks;
  for (const Scene& scene : image) std::ranges::copy(marks_of(scene), std::back_inserter(marks));
  std::ranges::sort(marks);
  marks.erase(std::ranges::unique(marks).begin(), marks.end());
  return marks;
}

// Half, so that an image of two boxes outlasts the edit of one.
bool are_enough(size_t shared, const Identity& identity) {
  return 2 * shared >= identity.marks.size();
}

std::vector<int64_t> holders_of(uint64_t key, std::span<const std::pair<uint64_t, int64_t>> all) {
  std::vector<int64_t> ids;
  for (const auto& [held, id] :
       std::ranges::equal_range(all, key, {}, &std::pair<uint64_t, int64_t>::first))
    ids.push_back(id);
  return ids;
}

}  // namespace

Identities Identities::of(std::span<const ImageScenes> images, std::span<const uint64_t> pictures) {
  std::map<uint64_t, size_t> by_name;
  for (size_t image = 0; image < images.size(); ++image)
    by_name.emplace(hash_of(images[image].front().image), image);
  Identities identities;
  for (const auto& [name, image] : by_name) {
    identities.names.push_back(name);
    identities.pictures.push_back(pictures[image]);
    // Detections come and go, so they count only where there is nothing else.
    const auto given = std::ranges::find(images[image], false, &Scene::is_detections);
    std::vector<uint64_t> marks =
        marks_of(given == images[image].end() ? images[image].front() : *given);
    marks.resize(kKeptMarks);
    std::ranges::copy(marks, std::back_inserter(identities.marks));
  }
  return identities;
}

Identity Identities::find(const std::string& name) const {
  const auto found = std::ranges::equal_range(names, hash_of(name));
  if (found.empty()) return {};
  const size_t image = found.begin() - names.begin();
  Identity identity{pictures[image], {}};
  std::ranges::remove_copy(std::span(marks).subspan(image * kKeptMarks, kKeptMarks),
                           std::back_inserter(identity.marks), uint64_t{0});
  return identity;
}

void Identities::restore() const {
  require_intact(pictures.size() == names.size() && marks.size() == kKeptMarks * names.size() &&
                     std::ranges::is_sorted(names),
                 "the identities of the training images");
}

std::optional<bool> has_content(Corpus& corpus, int64_t image_id, const Identity& identity) {
  if (identity.picture != 0) {
    if (const auto picture = corpus.picture_digest(image_id)) return *picture == identity.picture;
  }
  if (identity.marks.empty()) return std::nullopt;
  const std::vector<uint64_t> marks = marks_of_image(corpus.image(image_id));
  const auto is_there = [&](uint64_t mark) { return std::ranges::binary_search(marks, mark); };
  return are_enough(std::ranges::count_if(identity.marks, is_there), identity);
}

const ContentIndex::Holders& ContentIndex::pictures(const Source& source, Job& job) {
  if (pictures_) return *pictures_;
  Corpus& corpus = source();
  Holders holders;
  without_pictures_.clear();
  for (const int64_t id : corpus.image_ids()) {
    if (const auto picture = corpus.picture_digest(id)) {
      holders.emplace_back(*picture, id);
    } else {
      without_pictures_.push_back(id);
    }
    job.checkpoint();
  }
  std::ranges::sort(holders);
  return pictures_.emplace(std::move(holders));
}

const ContentIndex::Holders& ContentIndex::marks(const Source& source, bool with_pictures,
                                                 Job& job) {
  std::optional<Holders>& kept = marks_[with_pictures ? 1 : 0];
  if (kept) return *kept;
  Corpus& corpus = source();
  Holders holders;
  for (const int64_t id : with_pictures ? corpus.image_ids() : without_pictures_) {
    for (const uint64_t mark : marks_of_image(corpus.image(id))) holders.emplace_back(mark, id);
    job.checkpoint();
  }
  std::ranges::sort(holders);
  return kept.emplace(std::move(holders));
}

std::vector<int64_t> ContentIndex::find(const Source& source, const Identity& identity, Job& job) {
  if (identity.picture != 0) {
    if (auto ids = holders_of(identity.picture, pictures(source, job)); !ids.empty()) return ids;
  }
  std::map<int64_t, size_t> shared;
  for (const uint64_t mark : identity.marks) {
    for (const int64_t id : holders_of(mark, marks(source, identity.picture == 0, job)))
      ++shared[id];
  }
  size_t most = 0;
  std::vector<int64_t> best;
  for (const auto& [id, count] : shared) {
    if (count > most) best.clear();
    most = std::max(most, count);
    if (count == most) best.push_back(id);
  }
  // Unrelated images can have the same boxes, so a tie proves nothing.
  return best.size() == 1 && are_enough(most, identity) ? best : std::vector<int64_t>();
}

}  // namespace scene
