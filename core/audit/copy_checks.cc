#include <map>

#include "core/audit/picture_checks.h"
#include "core/base/text.h"

namespace scene::audit {
namespace {

// Why one image should go, for the sake of another.
struct Pair {
  uint32_t image = 0;
  uint32_t other = 0;
  double score = 0;
  // Such as "the same picture as".
  std::string relation = {};
};

bool are_apart(const SummarisedImage& a, const SummarisedImage& b) {
  return a.split != b.split && !a.split.empty() && !b.split.empty();
}

// The places that have each first, where there are several.
std::map<uint32_t, std::vector<uint32_t>> members_of(std::span<const uint32_t> first_of) {
  std::map<uint32_t, std::vector<uint32_t>> members;
  for (uint32_t place = 0; place < first_of.size(); ++place) {
    if (first_of[place] == place) continue;
    members.try_emplace(first_of[place], 1, first_of[place]).first->second.push_back(place);
  }
  return members;
}

class Checker {
 public:
  Checker(const Kinship& kinship, const Query& query, const Verdicts& verdicts, Findings& findings)
      : kinship_(kinship),
        images_(kinship.images),
        query_(query),
        verdicts_(verdicts),
        findings_(findings),
        copies_of_(images_.size()) {
    for (const groups::Copy& copy : kinship.copies) {
      copies_of_[copy.link.later].push_back(&copy);
      copies_of_[copy.link.earlier].push_back(&copy);
    }
  }

  void check_duplicates() {
    for (const auto& [first, members] : members_of(kinship_.original_of)) {
      // One stays in each split. Whether it may is for the check of leaks.
      std::map<uint32_t, std::vector<Pair>> by_original;
      for (const uint32_t member : members) {
        const auto original = std::ranges::find_if(by_original, [&](const auto& entry) {
          return !are_apart(images_[entry.first], images_[member]);
        });
        if (original == by_original.end()) {
          by_original[member] = {};
        } else {
          original->second.push_back(as_copy(member, original->first));
        }
      }
      for (const auto& [original, pairs] : by_original) add(kDuplicateImage, pairs);
    }
    for (const groups::Copy& copy : kinship_.copies) {
      const auto [other, image] = std::minmax(copy.link.later, copy.link.earlier);
      if (kinship_.original_of[image] == image && !are_apart(images_[image], images_[other]))
        add(kDuplicateImage,
            {{image, other, copy.score, "the same, but for a small difference, as"}});
    }
  }

  void check_leaks() {
    std::vector<Pair> closest(images_.size());
    for (const groups::Link& link : kinship_.groups.links) {
      const auto [other, image] = std::minmax(link.later, link.earlier);
      // Short of a copy's, since two frames may be meant to be apart.
      const double score = 0.9 * link.agreement;
      if (are_apart(images_[image], images_[other]) && score > closest[image].score)
        closest[image] = {image, other, score, "from the same shot as"};
    }
    for (const auto& [first, members] : members_of(kinship_.groups.first_of)) {
      const auto home = std::ranges::find_if(
          members, [this](uint32_t member) { return !images_[member].split.empty(); });
      std::vector<Pair> pairs;
      for (const uint32_t member : members) {
        if (home == members.end() || !are_apart(images_[member], images_[*home])) continue;
        const uint32_t original = kinship_.original_of[member];
        pairs.push_back(are_apart(images_[member], images_[original]) ? as_copy(member, original)
                        : closest[member].score > 0
                            ? closest[member]
                            : Pair{member, *home, 0.5, "from the same shot as"});
      }
      std::ranges::stable_sort(pairs, std::greater(), &Pair::score);
      // Also one that has joined the group's own split is news.
      int64_t newest = 0;
      for (const uint32_t member : members) newest = std::max(newest, images_[member].arrival);
      add(kSplitLeak, pairs, newest);
    }
  }

 private:
  Pair as_copy(uint32_t image, uint32_t original) const {
    if (images_[image].digest == images_[original].digest)
      return {image, original, 1, "the same picture as"};
    Pair pair{image, original, 0, "a changed copy of"};
    for (const groups::Copy* copy : copies_of_[image]) {
      const groups::Link& link = copy->link;
      pair.score = std::max(pair.score, std::min(copy->score, 0.99));
      if (link.earlier == original) pair.relation = groups::describe(link.warp);
      if (link.later == original) pair.relation = groups::describe(link.warp.inverse());
    }
    return pair;
  }

  // Someone has looked at one of them, when all of them were there.
  bool is_checked(Kind kind, std::span<const Pair> pairs, int64_t newest) const {
    for (const Pair& pair : pairs)
      newest = std::max({newest, images_[pair.image].arrival, images_[pair.other].arrival});
    return std::ranges::any_of(pairs, [&](const Pair& pair) {
      return verdicts_.covers_copy(kind, images_[pair.image].id, newest);
    });
  }

  // The finding is about the first pair, and names the rest.
  void add(Kind kind, const std::vector<Pair>& pairs, int64_t newest = 0) {
    constexpr size_t kNamed = 3;
    if (pairs.empty() || !query_.wants(kind, pairs[0].score) || is_checked(kind, pairs, newest))
      return;
    const SummarisedImage& image = images_[pairs[0].image];
    const SummarisedImage& other = images_[pairs[0].other];
    Finding finding{.kind = kind,
                    .score = pairs[0].score,
                    .image_id = image.id,
                    .image = image.name,
                    .reason = concat(pairs[0].relation, " ", other.name),
                    .other_image_id = other.id};
    finding.reason = kind == kSplitLeak ? concat("This is in ", image.split, ", and is ",
                                                 finding.reason, " in ", other.split, ".")
                                        : concat("This is ", finding.reason, ".");
    std::vector<std::string> names;
    for (const Pair& pair : std::span(pairs).subspan(1)) {
      finding.more_image_ids.push_back(images_[pair.image].id);
      if (names.size() < kNamed) names.push_back(images_[pair.image].name);
    }
    if (pairs.size() > kNamed + 1)
      names.push_back(concat("and ", pairs.size() - kNamed - 1, " more"));
    // The rest of a leak may be mere frames, though its first pair are copies.
    const char* rest =
        kind == kSplitLeak ? " Its group also leaks through " : " The same goes for ";
    if (!names.empty()) finding.reason += concat(rest, comma_separated(names), ".");
    findings_.push_back(std::move(finding));
  }

  const Kinship& kinship_;
  std::span<const SummarisedImage> images_;
  const Query& query_;
  const Verdicts& verdicts_;
  Findings& findings_;
  std::vector<std::vector<const groups::Copy*>> copies_of_;
};

}  // namespace

void check_copies(const Kinship& kinship, const Query& query, const Verdicts& verdicts,
                  Findings& findings) {
  Checker checker(kinship, query, verdicts, findings);
  checker.check_duplicates();
  checker.check_leaks();
}

}  // namespace scene::audit
