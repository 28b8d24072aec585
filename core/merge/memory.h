#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/box.h"
#include "core/merge/ticket.h"

// What a database remembers of earlier readings.
namespace scene::merge {

struct KnownOrigin {
  int64_t id = 0;
  std::string path;
  uint64_t digest = 0;
  bool has_attributes = false;
  // It came from schema 1, whose digest was that of the files.
  bool migrated = false;
  std::optional<uint64_t> first_reading = {};
};

struct KnownImage {
  // What the ids showed at the migration.
  enum Gap : uint8_t {
    kLostBoxes = 1,
    kLostImageBefore = 2,
    kLostImageAfter = 4,
    kLostTags = 8,
    kMigrated = 16,
  };

  uint64_t key = 0;
  std::optional<uint64_t> state;
  int64_t origin_id = 0;
  int64_t image_id = 0;
  std::string name;
  std::string split;
  cv::Size2d frame;
  std::optional<uint64_t> digest;
  ImageFacts facts;
  std::string file;
  std::string picture_file;
  // Its values are the database's, since schema 1 did not keep the file's.
  bool assumed = false;
  int64_t gaps = 0;
  bool deleted = false;
  // See version_of().
  std::optional<uint64_t> version = {};
};

struct KnownObject {
  struct Value {
    std::string label;
    // Nothing for a tag.
    std::optional<Box> box;
  };

  uint64_t key = 0;
  std::string source;
  bool scored = false;
  Value as_read;
  // The same as read, if it has been deleted.
  Value now;
  bool assumed = false;
  bool edited = false;
  bool deleted = false;
};

struct KnownLabel {
  std::string name;
  std::optional<int64_t> number;
  int64_t label_id = 0;
  // What the database calls it now, and whether it has given `name` to another label.
  std::string now = {};
  bool lost_its_name = false;
};

// Only the thread that started the work may call it.
class Memory {
 public:
  virtual ~Memory() = default;

  virtual std::vector<KnownOrigin> origins() = 0;
  virtual std::vector<KnownImage> images(int64_t origin_id) = 0;
  virtual std::vector<KnownLabel> labels(int64_t origin_id) = 0;
  // The flaws without an image: each message with its keys.
  virtual std::multimap<std::string, uint64_t> notes(int64_t origin_id) = 0;
  // Ascending. They are enough for an image whose objects have not changed.
  virtual std::vector<uint64_t> object_keys(const KnownImage& image) = 0;
  // In the order of their file.
  virtual std::vector<KnownObject> objects(const KnownImage& image) = 0;
  // The labelled boxes that the user has added to it.
  virtual std::vector<KnownObject::Value> added_boxes(const KnownImage& image) = 0;
  // For each label's id, the ids of the images that had it when they were read.
  virtual std::multimap<int64_t, int64_t> images_by_label(int64_t origin_id) = 0;
  // If schema 1 imported this row: whether it had a picture.
  virtual std::optional<bool> migrated_row(int64_t origin_id, int64_t number) = 0;
};

}  // namespace scene::merge
