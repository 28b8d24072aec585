#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/formats/read/settle.h"

// A ticket travels with each row that is read, and tells the import's triggers which earlier row it
// takes the place of. Its keys are hashes of content and never ids, so a row that is inserted
// twice, late or in a batch of its own still does the right thing.
//
// It is text of fixed fields, since a trigger can take that apart quickly. A field that is absent
// has spaces. Counting from 1, as substr() does:
//    1 origin   17 kind   18 verb   19 image   35 previous_image   51 key   67 previous_key
//   83 reading   99 tail
namespace scene::merge {

// A capital letter removes what its small one adds.
enum class Kind : char {
  kDataset = 'd',
  kLabel = 'l',
  kNote = 'n',
  kImage = 'i',
  kObject = 'o',
  // Only brings the data set's new path.
  kMove = 'm',
  kRemoveDataset = 'D',
  kRemoveLabel = 'L',
  kRemoveNote = 'N',
  kRemoveImage = 'I',
  kRemoveObject = 'O',
  kRemoveOldNames = 'R',
};

enum class Verb : char {
  kMerge = '+',
  // Its files are out of reach.
  kSkip = '=',
  // The last three are for rows that schema 1 imported. Where the database differs, that is an
  // edit; the same, but its picture never came; or nobody can tell.
  kEdit = 'e',
  kEditWithoutPicture = 'p',
  kConflict = 'c',
};

struct Ticket {
  uint64_t origin = 0;
  Kind kind = Kind::kObject;
  Verb verb = Verb::kMerge;
  std::optional<uint64_t> image = {};
  std::optional<uint64_t> previous_image = {};
  // Of an image's row, it is the state.
  std::optional<uint64_t> key = {};
  std::optional<uint64_t> previous_key = {};
  // The files' digest, at the first merge after a migration.
  std::optional<uint64_t> reading = {};
  // An object's place, a label's previous name, or an ImageTail.
  std::string tail = {};

  std::string text() const;
};

// What the next reading wants to know of an image, and the triggers only keep.
struct ImageFacts {
  // Its size is empty if there is no picture.
  formats::PictureFacts picture;
  // Finds the image again when its name changes with its picture's coming or going. Zero for none.
  uint64_t alias = 0;

  std::string text() const;
  // The digest is not part of the text.
  static ImageFacts parse(std::string_view text);
};

//   99 digest   115 version   131 bytes   139 facts   172 the four paths, with /./1, /./2 and /./3
// between them, which no normal path has.
struct ImageTail {
  std::optional<uint64_t> digest;
  uint64_t version = 0;
  size_t bytes = 0;
  ImageFacts facts;
  std::string file;
  std::string picture_file;
  std::string link;
  std::string relative_link;

  std::string text() const;
};

}  // namespace scene::merge
