#include "core/features/groups/backdrops.h"

#include <algorithm>

#include "core/base/hash.h"
#include "core/corpus/frame.h"

namespace scene::groups {
namespace {

// What no more pictures than this have in common is no backdrop, but a shot.
constexpr size_t kFewPictures = 8;

// What a picture is of.
struct Subject {
  Cells cells;
  // Hashed.
  uint64_t label = 0;
};

// One end of a link.
struct End {
  size_t link;
  // The cells of this picture in which the other differs.
  const Cells* differing;
  uint32_t other;
};

std::vector<Subject> boxed_subjects(const ImageScenes& image, cv::Size picture) {
  const auto given = std::ranges::find(image, false, &Scene::is_detections);
  if (given == image.end()) return {};
  std::vector<Subject> subjects;
  for (const Box& box : unit_boxes(*given, frame_of(*given, picture))) {
    const cv::Rect window = pixel_window(box, {kCellsAcross, kCellsAcross});
    Subject subject{{}, hash_of(given->regions[subjects.size()].label)};
    for (int y = window.y; y < window.br().y; ++y) {
      for (int x = window.x; x < window.br().x; ++x) subject.cells.set(y * kCellsAcross + x);
    }
    subjects.push_back(subject);
  }
  return subjects;
}

// Without boxes, it is where the picture differs from a third of its partners.
Subject unboxed_subject(const ImageScenes& image, std::span<const End> ends) {
  const std::vector<std::string> labels =
      image.empty() ? std::vector<std::string>() : image.front().tags;
  Subject subject{{}, hash_of(labels.empty() ? "" : labels.front())};
  for (size_t cell = 0; cell < subject.cells.size(); ++cell) {
    const auto differs = [cell](const End& end) { return end.differing->test(cell); };
    subject.cells[cell] = 3 * std::ranges::count_if(ends, differs) >= std::ssize(ends);
  }
  return subject;
}

enum class Sharing : uint8_t { kNone, kDoubtful, kSure };

// Whether most of the subjects are in the other picture too. A thumbnail cannot tell a thing that
// has stirred from a similar thing in its place, so the labels decide that.
Sharing sharing_of(std::span<const Subject> subjects, const Cells& differing,
                   std::span<const Subject> others) {
  size_t sure = 0;
  size_t doubtful = 0;
  for (const Subject& subject : subjects) {
    const size_t changed = (subject.cells & differing).count();
    if (std::ranges::contains(others, subject.label, &Subject::label)) {
      sure += 2 * changed <= subject.cells.count() ? 1 : 0;
    } else {
      doubtful += changed == 0 ? 1 : 0;
    }
  }
  if (2 * sure > subjects.size()) return Sharing::kSure;
  return 2 * (sure + doubtful) > subjects.size() ? Sharing::kDoubtful : Sharing::kNone;
}

}  // namespace

void drop_backdrops(const Summaries& pictures, const ImageSource& image_of,
                    std::vector<Link>& links, Job& job) {
  const std::vector<uint32_t> first_of = connect(pictures.size(), links);
  const std::vector<size_t> sizes = sizes_of(first_of);
  std::vector<std::vector<End>> ends(pictures.size());
  for (size_t number = 0; number < links.size(); ++number) {
    const Link& link = links[number];
    if (sizes[first_of[link.later]] <= kFewPictures) continue;
    ends[link.later].push_back({number, &link.differing.front(), link.earlier});
    ends[link.earlier].push_back({number, &link.differing.back(), link.later});
  }
  std::vector<std::vector<Subject>> subjects(pictures.size());
  for (size_t picture = 0; picture < pictures.size(); ++picture, job.checkpoint()) {
    if (ends[picture].empty()) continue;
    const ImageScenes image = image_of(picture);
    subjects[picture] = boxed_subjects(image, pictures[picture]->size);
    if (subjects[picture].empty()) subjects[picture] = {unboxed_subject(image, ends[picture])};
  }
  std::vector sharing(links.size(), Sharing::kSure);
  for (size_t picture = 0; picture < pictures.size(); ++picture, job.checkpoint()) {
    for (const End& end : ends[picture]) {
      sharing[end.link] = std::min(
          sharing[end.link], sharing_of(subjects[picture], *end.differing, subjects[end.other]));
    }
  }
  size_t kept = 0;
  for (size_t link = 0; link < links.size(); ++link) {
    links[link].is_doubtful = sharing[link] == Sharing::kDoubtful;
    if (sharing[link] != Sharing::kNone) links[kept++] = links[link];
  }
  links.resize(kept);
}

}  // namespace scene::groups
