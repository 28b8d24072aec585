#include "core/merge/reading.h"

#include <algorithm>
#include <set>

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/merge/objects.h"

namespace scene::merge {
namespace {

using formats::Dataset;
using formats::DatasetImage;

std::vector<Folders> folders_of(const std::vector<Dataset>& datasets) {
  std::vector<Folders> folders;
  folders.reserve(datasets.size());
  for (const Dataset& dataset : datasets) folders.emplace_back(dataset.origin);
  return folders;
}

bool is_in_missing_split(const Dataset& dataset, const KnownImage& known) {
  return std::ranges::contains(dataset.missing_splits, known.split);
}

}  // namespace

Reading::Reading(std::vector<Dataset> datasets, ReadingOptions options, Memory& memory, Job& job)
    : datasets_(std::move(datasets)),
      options_(std::move(options)),
      memory_(memory),
      job_(job),
      origins_(recognise_origins(datasets_, options_.source, memory, job)),
      folders_(folders_of(datasets_)),
      images_(datasets_, origins_, folders_, memory),
      tallies_(datasets_.size()) {
  size_t images = 0;
  for (const Dataset& dataset : datasets_) images += dataset.images.size();
  job_.begin("reading pictures", images);
}

bool Reading::next(const Take& take) {
  if (next_image_ == 0) add_opening_rows(take);
  add_batch(take);
  if (next_image_ < datasets_[dataset_].images.size()) return true;
  next_image_ = 0;
  if (++dataset_ < datasets_.size()) return true;
  // Only now is it certain that an image has not gone to another file.
  for (size_t dataset = 0; dataset < datasets_.size(); ++dataset) add_closing_rows(dataset, take);
  return false;
}

Row Reading::row_of(size_t dataset, Kind kind, int64_t number) const {
  const Origin& origin = origins_[dataset];
  const bool opens_merge = origin.known && !origin.known->first_reading;
  return {.origin = origin.path,
          .ticket = {.origin = origin.digest,
                     .kind = kind,
                     .reading = opens_merge ? origin.reading : std::nullopt},
          .number = std::max<int64_t>(number, 1)};
}

Verb Reading::verb_for_assumed(size_t dataset) const {
  return origins_[dataset].is_as_migrated() ? Verb::kEdit : Verb::kConflict;
}

// What the database lacks may have been deleted under schema 1, and must then stay deleted.
Verb Reading::verb_for_new(const Row& row, bool lies_in_gap) {
  const Origin& origin = origins_[dataset_];
  if (!origin.known || !origin.is_first_merge()) return Verb::kMerge;
  if (origin.is_as_migrated())
    return memory_.migrated_row(origin.known->id, row.number) ? Verb::kEdit : Verb::kMerge;
  return lies_in_gap ? Verb::kConflict : Verb::kMerge;
}

void Reading::add_opening_rows(const Take& take) {
  const Dataset& dataset = datasets_[dataset_];
  const Origin& origin = origins_[dataset_];
  Tally& tally = tallies_[dataset_];
  LabelMatch labels;
  if (origin.known) {
    labels = match_labels(dataset, dataset_, *origin.known, images_, memory_);
    tally.removed_labels = labels.removed;
    tally.unseen_notes = memory_.notes(origin.known->id);
    if (origin.known->path != origin.path) take(row_of(dataset_, Kind::kMove, 1));
    if (labels.has_new_names) take(row_of(dataset_, Kind::kRemoveOldNames, 1));
    if (origin.known->has_attributes && dataset.attributes.empty())
      take(row_of(dataset_, Kind::kRemoveDataset, 1));
  }
  if (!dataset.attributes.empty()) {
    Row row = row_of(dataset_, Kind::kDataset, ++tally.rows);
    row.attributes = dataset.attributes;
    take(std::move(row));
  }
  std::set<std::string_view> listed;
  for (const formats::DatasetLabel& label : dataset.labels) {
    Row row = row_of(dataset_, Kind::kLabel, ++tally.rows);
    row.label = &label;
    row.attributes = label.attributes;
    // Of two classes with one name, the first gives the label its number.
    row.ticket.verb = listed.insert(label.name).second ? verb_for_new(row, false) : Verb::kSkip;
    if (const auto old = labels.renamed.find(label.name); old != labels.renamed.end())
      row.ticket.tail = old->second;
    take(std::move(row));
  }
  for (const std::string& flaw : dataset.flaws) add_note(dataset_, ++tally.rows, flaw, take);
}

void Reading::add_note(size_t dataset, int64_t number, std::string message, const Take& take) {
  Tally& tally = tallies_[dataset];
  Row row = row_of(dataset, Kind::kNote, number);
  if (const auto known = tally.unseen_notes.find(message); known != tally.unseen_notes.end()) {
    row.ticket.key = known->second;
    tally.unseen_notes.erase(known);
  } else {
    row.ticket.key = hash_of(message, number);
  }
  row.flaw = std::move(message);
  take(std::move(row));
}

size_t Reading::end_of_batch() const {
  constexpr size_t kBatchImages = 256;
  constexpr size_t kBatchBytes = size_t{64} << 20;
  const std::vector<DatasetImage>& images = datasets_[dataset_].images;
  size_t end = next_image_;
  for (size_t bytes = 0;
       end < images.size() && end < next_image_ + kBatchImages && bytes < kBatchBytes;) {
    std::error_code missing;
    const size_t size = std::filesystem::file_size(images[end++].picture, missing);
    bytes += missing ? 0 : size;
  }
  return end;
}

void Reading::add_batch(const Take& take) {
  std::vector<DatasetImage>& images = datasets_[dataset_].images;
  const size_t first = next_image_;
  next_image_ = end_of_batch();
  std::vector<Arrival> arrivals(next_image_ - first);
  job_.for_each(arrivals.size(), [&](size_t turn) {
    arrivals[turn].picture = formats::read_picture(images[first + turn], images_.pictures());
    job_.advance();
  });
  for (size_t turn = 0; turn < arrivals.size(); ++turn) recall(first + turn, arrivals[turn]);
  constexpr size_t kImagesOfTask = 32;
  job_.for_each_in_blocks(arrivals.size(), kImagesOfTask, [&](size_t turn) {
    DatasetImage& image = images[first + turn];
    const KnownImage* known = arrivals[turn].known;
    // A frame that no picture ever had was only a guess.
    const bool has_frame =
        known != nullptr && (known->digest || !known->facts.picture.size.empty());
    formats::settle_image(image, arrivals[turn].picture, has_frame ? known->frame : cv::Size2d());
    for (formats::DatasetObject& object : image.objects)
      object.source = source_under(options_.source, object);
  });
  for (size_t turn = 0; turn < arrivals.size(); ++turn) {
    add_image_rows(first + turn, arrivals[turn], take);
    images[first + turn] = {};
  }
}

bool Reading::is_obstructed(size_t dataset, const KnownImage& known, const std::string& obstacle) {
  if (!obstacle.empty() && !known.deleted) ++tallies_[dataset].obstacles[obstacle];
  return !obstacle.empty();
}

// Finds the image among the known ones. What the database knows stands in for files out of reach.
void Reading::recall(size_t index, Arrival& arrival) {
  const DatasetImage& image = datasets_[dataset_].images[index];
  formats::FoundPicture& picture = arrival.picture;
  if (picture.facts) images_.match_by_picture(dataset_, index, picture.facts->digest);
  arrival.known = images_.known(dataset_, index);
  if (arrival.known == nullptr) return;
  const KnownImage& known = *arrival.known;
  Folders& folders = folders_[dataset_];
  arrival.lacks_objects =
      (image.split.empty() && is_in_missing_split(datasets_[dataset_], known)) ||
      (image.file.empty() && is_obstructed(dataset_, known, folders.obstacle_to(known.file)));
  // A picture that is still in its place was only not looked for there.
  arrival.lacks_picture = image.picture.empty() && known.digest &&
                          (known.assumed || folders.exists(known.picture_file) ||
                           is_obstructed(dataset_, known, folders.obstacle_to(known.picture_file)));
  if (arrival.lacks_picture && !known.facts.picture.size.empty())
    picture = {.bytes = {}, .facts = known.facts.picture, .failure = {}};
}

Row Reading::image_row(size_t index, Arrival& arrival) {
  const DatasetImage& image = datasets_[dataset_].images[index];
  const Folders& folders = folders_[dataset_];
  const KnownImage* known = arrival.known;
  ImageTail tail;
  if (known != nullptr) tail.facts = known->facts;
  if (const std::optional<formats::PictureFacts>& facts = arrival.picture.facts) {
    tail.digest = facts->digest;
    tail.facts.picture = *facts;
  }
  tail.facts.alias = alias_of_image(folders, image);
  tail.version = version_of(image, tail.digest);
  tail.bytes = arrival.picture.bytes.size();
  tail.file = folders.remembered_path(image.file);
  tail.picture_file = folders.remembered_path(image.picture);

  Row row = row_of(dataset_, Kind::kImage, ++tallies_[dataset_].rows);
  // A picture inside an annotation file has no file of its own to link to.
  if (options_.links_pictures && tail.bytes > 0 && image.extract_picture == nullptr) {
    const formats::fs::path link = image.picture.lexically_normal();
    tail.link = link.string();
    tail.relative_link = link.lexically_relative(options_.database_folder).string();
  } else {
    row.pixels = std::move(arrival.picture.bytes);
  }
  row.image = &image;
  row.attributes = image.attributes;
  row.flaw = image.flaw;
  Ticket& ticket = row.ticket;
  ticket.tail = tail.text();
  ticket.image = key_of_image(origins_[dataset_], image);
  ticket.key = hash_of(image.name, image.split, image.width, image.height, image.attributes,
                       image.flaw, ticket.tail);
  if (known == nullptr) {
    ticket.verb = verb_for_new(row, images_.lies_in_gap(dataset_, index));
  } else if (arrival.lacks_picture || arrival.lacks_objects) {
    ticket.verb = Verb::kSkip;
    ticket.image = known->key;
  } else {
    ticket.previous_image = known->key;
    if (options_.omits_known_pictures && ticket.image == known->key && ticket.key == known->state)
      row.pixels = {};
    if (known->assumed) ticket.verb = verb_for_assumed(dataset_);
    if (ticket.verb == Verb::kEdit && memory_.migrated_row(known->origin_id, row.number) != true)
      ticket.verb = Verb::kEditWithoutPicture;
  }
  return row;
}

void Reading::add_image_rows(size_t index, Arrival& arrival, const Take& take) {
  const DatasetImage& image = datasets_[dataset_].images[index];
  const std::optional<KnownOrigin>& origin = origins_[dataset_].known;
  const KnownImage* known = arrival.known;
  Row opening = image_row(index, arrival);
  const int64_t first_number = opening.number;
  const auto row_in_image = [&, key = opening.ticket.image,
                             previous = opening.ticket.previous_image](Kind kind, int64_t number) {
    Row row = row_of(dataset_, kind, number);
    row.image = &image;
    row.ticket.image = key;
    row.ticket.previous_image = previous;
    return row;
  };
  take(std::move(opening));

  // An image that is passed over cannot go to another file, and so neither can its objects.
  const bool is_held = arrival.lacks_objects ||
                       (arrival.lacks_picture && (!origin || origin->id != known->origin_id));
  const ObjectMatch match = match_objects(image, known, memory_, job_);
  const int64_t gaps = known != nullptr ? known->gaps : 0;
  for (size_t turn = 0; turn < image.objects.size(); ++turn) {
    const formats::DatasetObject& object = image.objects[turn];
    Row row = row_in_image(Kind::kObject, ++tallies_[dataset_].rows);
    row.object = &object;
    row.attributes = object.attributes;
    row.flaw = object.flaw;
    row.ticket.key = match.objects[turn].now;
    row.ticket.previous_key = match.objects[turn].previous;
    row.ticket.tail = std::to_string(object.place > 0 ? object.place : turn + 1);
    if (is_held) {
      row.ticket.verb = Verb::kSkip;
    } else if (known == nullptr) {
      row.ticket.verb = verb_for_new(row, images_.lies_in_gap(dataset_, index));
    } else if (gaps != 0 && !row.ticket.previous_key) {
      row.ticket.verb = verb_for_new(
          row, (gaps & (object.box ? KnownImage::kLostBoxes : KnownImage::kLostTags)) != 0);
    } else if (gaps != 0) {
      row.ticket.verb = verb_for_assumed(dataset_);
    }
    take(std::move(row));
  }
  if (is_held) return;
  for (const uint64_t key : match.removed) {
    Row row = row_in_image(Kind::kRemoveObject, first_number);
    row.ticket.verb = verb_for_assumed(dataset_);
    row.ticket.previous_key = key;
    take(std::move(row));
  }
}

void Reading::add_closing_rows(size_t dataset, const Take& take) {
  const std::optional<KnownOrigin>& origin = origins_[dataset].known;
  if (!origin) return;
  Tally& tally = tallies_[dataset];
  Folders& folders = folders_[dataset];
  for (const KnownImage* known : images_.not_found(origin->id)) {
    if (is_in_missing_split(datasets_[dataset], *known) ||
        is_obstructed(dataset, *known, folders.obstacle_to(known->picture_file)) ||
        is_obstructed(dataset, *known, folders.obstacle_to(known->file)))
      continue;
    DatasetImage gone;
    gone.name = known->name;
    gone.split = known->split;
    Row row = row_of(dataset, Kind::kRemoveImage, tally.rows);
    row.image = &gone;
    row.ticket.verb = verb_for_assumed(dataset);
    row.ticket.image = known->key;
    take(std::move(row));
  }
  for (const std::string& name : tally.removed_labels) {
    Row row = row_of(dataset, Kind::kRemoveLabel, tally.rows);
    row.ticket.tail = name;
    take(std::move(row));
  }
  for (const auto& [folder, images] : tally.obstacles) {
    add_note(dataset, tally.rows,
             concat("'", folder, "' is missing or empty, so nothing was removed from the ", images,
                    images == 1 ? " image that has" : " images that have", " files there"),
             take);
  }
  for (const auto& [message, key] : tally.unseen_notes) {
    Row row = row_of(dataset, Kind::kRemoveNote, tally.rows);
    row.ticket.previous_key = key;
    take(std::move(row));
  }
}

}  // namespace scene::merge
