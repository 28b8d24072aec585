#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/merge/images.h"
#include "core/merge/labels.h"

namespace scene::merge {

// The pointers are null for what the row is not about, and valid only while it is handed over.
struct Row {
  const std::string& origin;
  Ticket ticket;
  // It depends on the files alone, so that batches agree. A row that the files do not have, such as
  // a removal, shares the number of a neighbour.
  int64_t number = 0;
  const formats::DatasetImage* image = nullptr;
  const formats::DatasetObject* object = nullptr;
  const formats::DatasetLabel* label = nullptr;
  std::string attributes = {};
  std::string flaw = {};
  std::string pixels = {};
};

struct ReadingOptions {
  std::string source;
  bool links_pictures = false;
  // The rows go straight into the database, which has no use for a picture that it was given
  // before.
  bool omits_known_pictures = false;
  // Empty if the database has no file.
  formats::fs::path database_folder;
};

// Turns data sets into the rows that bring a database up to date: one for all that the files have,
// and one for all that they have lost.
class Reading {
 public:
  using Take = std::function<void(Row)>;

  Reading(std::vector<formats::Dataset> datasets, ReadingOptions options, Memory& memory, Job& job);

  // Hands over some more rows. False once there are no more to come.
  bool next(const Take& take);

 private:
  // One image on its way from the files to its rows.
  struct Arrival {
    formats::FoundPicture picture;
    const KnownImage* known = nullptr;
    // Which of its files are out of reach.
    bool lacks_picture = false;
    bool lacks_objects = false;
  };
  // What is gathered of a data set for its last rows.
  struct Tally {
    int64_t rows = 0;
    std::vector<std::string> removed_labels;
    std::multimap<std::string, uint64_t> unseen_notes;

    // Each folder that is out of reach, with the number of its images.
    std::map<std::string, size_t> obstacles;
  };

  Row row_of(size_t dataset, Kind kind, int64_t number) const;
  Verb verb_for_assumed(size_t dataset) const;
  Verb verb_for_new(const Row& row, bool lies_in_gap);
  void add_opening_rows(const Take& take);
  void add_note(size_t dataset, int64_t number, std::string message, const Take& take);
  size_t end_of_batch() const;
  void add_batch(const Take& take);
  void recall(size_t index, Arrival& arrival);
  bool is_obstructed(size_t dataset, const KnownImage& known, const std::string& obstacle);
  Row image_row(size_t index, Arrival& arrival);
  void add_image_rows(size_t index, Arrival& arrival, const Take& take);
  void add_closing_rows(size_t dataset, const Take& take);

  std::vector<formats::Dataset> datasets_;
  ReadingOptions options_;
  Memory& memory_;
  Job& job_;
  std::vector<Origin> origins_;
  std::vector<Folders> folders_;
  ImageMatch images_;
  std::vector<Tally> tallies_;
  size_t dataset_ = 0;
  size_t next_image_ = 0;
};

}  // namespace scene::merge
