#include "core/formats/read/attach.h"

#include <map>
#include <ranges>
#include <set>

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/formats/files.h"

namespace scene::formats {
namespace {

using Known = KnownCorpus::Image;
// For each image of the predictions, or null.
using ImageMatch = std::vector<const Known*>;
using LabelMatch = std::map<std::string, std::string>;

// How often a confident prediction of one class lies on a given box with one label.
struct Agreement {
  std::map<std::pair<std::string, std::string>, size_t> pairs;
  size_t on_boxes = 0;
  size_t in_boxed_images = 0;
};

// Ultralytics turns a stem of digits into a number.
std::string plain_stem(std::string stem) {
  if (stem.find_first_not_of("0123456789") == std::string::npos)
    stem.erase(0, std::min(stem.find_first_not_of('0'), stem.size() - 1));
  return stem;
}

std::string stem_key(const std::string& name) {
  const fs::path path = portable_path(name);
  return plain_stem((is_picture(path) ? path.stem() : path.filename()).string());
}

ImageMatch match_images(const Dataset& predictions, const KnownCorpus& corpus, bool by_id,
                        const std::optional<std::string>& split) {
  std::map<std::string, const Known*> by_name;
  // Null where several share a key.
  std::map<std::string, const Known*> by_key;
  for (const Known& known : corpus.images) {
    if (split && known.split != *split) continue;
    if (!by_id) by_name[known.name] = &known;
    const auto [entry, is_new] = by_key.emplace(by_id ? known.id : stem_key(known.name), &known);
    if (!is_new) entry->second = nullptr;
  }
  ImageMatch match;
  for (const DatasetImage& image : predictions.images) {
    const auto named = by_name.find(image.name);
    match.push_back(named != by_name.end() ? named->second
                                           : by_key[by_id ? image.name : stem_key(image.name)]);
  }
  return match;
}

Agreement agreement_of(const Dataset& predictions, const ImageMatch& match, Job& job) {
  Agreement agreement;
  for (const auto& [image, known] : std::views::zip(predictions.images, match)) {
    if (known == nullptr || known->boxes.empty()) continue;
    for (const DatasetObject& object : image.objects) {
      if (!object.box || object.score < 0.5) continue;
      const Box box =
          image.normalised ? object.box->scaled(known->width, known->height) : *object.box;
      const auto overlap_with = [&](const auto& given) {
        return intersection_over_union(box, given.second);
      };
      const auto nearest = std::ranges::max_element(known->boxes, {}, overlap_with);
      ++agreement.in_boxed_images;
      if (overlap_with(*nearest) < 0.5) continue;
      ++agreement.on_boxes;
      ++agreement.pairs[{object.label, nearest->first}];
    }
    job.checkpoint();
  }
  return agreement;
}

std::pair<ImageMatch, Agreement> best_image_match(const Dataset& predictions,
                                                  const KnownCorpus& corpus, Job& job) {
  // Splits often number their pictures alike, so each is also tried alone.
  constexpr size_t kMostSplits = 16;
  std::set<std::optional<std::string>> splits{std::nullopt};
  for (const Known& known : corpus.images) {
    if (splits.size() <= kMostSplits) splits.insert(known.split);
  }
  std::pair<ImageMatch, Agreement> best{ImageMatch(predictions.images.size()), {}};
  const auto merit = [](const auto& tried) {
    return std::pair(tried.second.on_boxes, -std::ranges::count(tried.first, nullptr));
  };
  for (const bool by_id : {false, true}) {
    for (const auto& split : splits) {
      ImageMatch match = match_images(predictions, corpus, by_id, split);
      std::pair tried(match, agreement_of(predictions, match, job));
      if (merit(tried) > merit(best)) best = std::move(tried);
    }
  }
  return best;
}

// The ways in which a detector may name or number the corpus's labels, the likeliest first.
std::vector<LabelMatch> label_matches(std::vector<DatasetLabel> labels) {
  // The ids that COCO's 80 classes pass over.
  constexpr std::array kUnusedInCoco{12, 26, 29, 30, 45, 66, 68, 69, 71, 83};
  std::ranges::sort(labels, {}, [](const DatasetLabel& label) {
    return std::tuple(!label.number, label.number, label.name);
  });
  std::vector<LabelMatch> ways(6);
  int coco_id = 0;
  for (const auto& [place, label] : std::views::enumerate(labels)) {
    for (++coco_id; std::ranges::contains(kUnusedInCoco, coco_id);) ++coco_id;
    ways[0].emplace(label.name, label.name);
    if (label.number) {
      ways[1].emplace(std::to_string(*label.number), label.name);
      ways[2].emplace(std::to_string(*label.number + 1), label.name);
    }
    ways[3].emplace(std::to_string(place), label.name);
    ways[4].emplace(std::to_string(place + 1), label.name);
    ways[5].emplace(std::to_string(coco_id), label.name);
  }
  for (const DatasetLabel& label : labels) ways[0].emplace(lower_case(label.name), label.name);
  return ways;
}

const std::string* label_for(const LabelMatch& match, const std::string& predicted) {
  auto found = match.find(predicted);
  if (found == match.end()) found = match.find(lower_case(predicted));
  return found == match.end() ? nullptr : &found->second;
}

LabelMatch best_label_match(const Dataset& predictions, const KnownCorpus& corpus,
                            const Agreement& agreement) {
  std::set<std::string> classes;
  for (const DatasetImage& image : predictions.images)
    classes.insert_range(image.objects | std::views::transform(&DatasetObject::label));
  const auto merit = [&](const LabelMatch& match) {
    size_t agreed = 0;
    for (const auto& [pair, count] : agreement.pairs) {
      const std::string* label = label_for(match, pair.first);
      if (label != nullptr && *label == pair.second) agreed += count;
    }
    return std::pair(agreed,
                     std::ranges::count_if(classes, std::bind_front(label_for, std::cref(match))));
  };
  const std::vector<LabelMatch> ways = label_matches(corpus.labels);
  const auto best = std::ranges::max_element(ways, {}, merit);
  const auto [agreed, named] = merit(*best);
  if (named == 0 && !classes.empty()) {
    fail("none of its classes, such as '", *classes.begin(),
         "', is the name or the number of a label in the database");
  }
  constexpr size_t kEnoughToTell = 10;
  if (agreement.on_boxes >= kEnoughToTell && 2 * agreed < agreement.on_boxes) {
    fail("its classes are not the database's labels, by name or in any usual numbering: of ",
         agreement.on_boxes, " boxes that lie on given ones, at most ", agreed,
         " agree. Write the labels' names in a CSV file");
  }
  return *best;
}

void note_left_out(const char* what, const std::set<std::string>& names, Dataset& predictions) {
  constexpr int kNamed = 5;
  if (names.empty()) return;
  predictions.flaws.push_back(concat("the predictions of ", names.size(), " ", what,
                                     " were left out, since the database lacks them, such as ",
                                     comma_separated(names | std::views::take(kNamed))));
}

void take_place_of(const Known& known, DatasetImage& image) {
  const bool is_scaled = !image.normalised && image.width * image.height * known.width > 0 &&
                         (image.width != known.width || image.height != known.height);
  if (is_scaled && image.width == known.height && image.height == known.width) {
    fail("'", image.name, "' is turned against the image '", known.name,
         "' of the database, so their boxes cannot be compared");
  }
  for (DatasetObject& object : image.objects) {
    if (!is_scaled || !object.box) continue;
    object.box = object.box->scaled(known.width / image.width, known.height / image.height);
    object.polygon = object.mask = "";
    object.area.reset();
  }
  image = {.name = known.name,
           .split = {},
           .picture = {},
           .file = image.file,
           .stated_name = image.stated_name,
           .width = known.width,
           .height = known.height,
           .normalised = image.normalised,
           .is_attached = true,
           .objects = std::move(image.objects),
           .attributes = {},
           .flaw = {}};
}

}  // namespace

void attach_version(std::vector<Dataset>& datasets, const KnownCorpus& corpus) {
  std::set<const Known*> taken;
  // Only a key that one image has on each side tells anything. An empty one is none.
  const auto attach_by = [&](const auto& key_of_known, const auto& key_of_image) {
    std::map<std::string, std::pair<std::vector<const Known*>, std::vector<DatasetImage*>>> sides;
    for (const Known& known : corpus.images) {
      if (!taken.contains(&known)) sides[std::invoke(key_of_known, known)].first.push_back(&known);
    }
    for (Dataset& dataset : datasets) {
      for (DatasetImage& image : dataset.images) {
        if (!image.is_attached) sides[std::invoke(key_of_image, image)].second.push_back(&image);
      }
    }
    for (const auto& [key, side] : sides) {
      if (key.empty() || side.first.size() != 1 || side.second.size() != 1) continue;
      take_place_of(*side.first.front(), *side.second.front());
      taken.insert(side.first.front());
    }
  };
  const auto stem = [](const auto& image) { return stem_key(image.name); };
  std::map<fs::path, std::string> digests{{fs::path(), ""}};
  const auto picture = [&](const DatasetImage& image) {
    const auto [entry, is_new] = digests.try_emplace(image.picture);
    if (is_new) entry->second = hex_of(hash_of(read_bytes(image.picture)));
    return entry->second;
  };
  const auto known_picture = [](const Known& known) { return hex_of(known.digest); };
  attach_by(&Known::name, &DatasetImage::name);
  // Copies have one picture, and splits may have the same stems.
  attach_by([&](const Known& known) { return known_picture(known) + stem(known); },
            [&](const DatasetImage& image) { return picture(image) + stem(image); });
  attach_by(known_picture, picture);
  attach_by(stem, stem);
}

void attach(Dataset& predictions, const KnownCorpus& corpus, Job& job) {
  if (corpus.images.empty()) fail("the database has no images; import the data set first");
  if (predictions.images.empty()) fail("it has no predictions");
  const auto [images, agreement] = best_image_match(predictions, corpus, job);
  if (std::ranges::none_of(images, std::identity())) {
    fail("none of its images, such as '", predictions.images.front().name,
         "', has the name, the stem or the id of one in the database, such as '",
         corpus.images.front().name, "'");
  }
  constexpr size_t kEnoughToTell = 50;
  if (agreement.in_boxed_images >= kEnoughToTell &&
      50 * agreement.on_boxes < agreement.in_boxed_images) {
    fail("only ", agreement.on_boxes, " of ", agreement.in_boxed_images,
         " confident boxes lie on a given one, so they are of other pictures, or at another scale");
  }
  const LabelMatch labels = best_label_match(predictions, corpus, agreement);
  std::map<const Known*, DatasetImage> attached;
  std::set<std::string> unknown_images;
  std::set<std::string> unknown_classes;
  for (auto&& [image, known] : std::views::zip(predictions.images, images)) {
    if (known == nullptr) unknown_images.insert(image.name);
    if (known == nullptr) continue;
    DatasetImage& target = attached[known];
    target.name = known->name;
    std::tie(target.width, target.height) = std::tie(known->width, known->height);
    target.normalised = image.normalised;
    target.is_attached = true;
    for (DatasetObject& object : image.objects) {
      const std::string* label = label_for(labels, object.label);
      if (label == nullptr) unknown_classes.insert(object.label);
      if (label != nullptr) target.objects.emplace_back(std::move(object)).label = *label;
    }
  }
  predictions.images =
      attached | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  note_left_out("images", unknown_images, predictions);
  note_left_out("classes", unknown_classes, predictions);
}

}  // namespace scene::formats
