// A layout is a text that names a model's sections and gives their types. It is stored once, so the
// values need no names. They are little-endian and unpadded.
//   u8 i32 f64 ...   a number of that many bits; bool and enum are u8
//   text             u32 length, then the bytes
//   <f32>            a matrix: u32 rows, u32 columns, then the cells row by row
//   [TYPE]           a list: u32 length, then the items
//   {a:TYPE b:TYPE}  a record: one or more sections, in that order
#pragma once

#include <string_view>
#include <vector>

#include "core/archive/bytes.h"

namespace scene {

// It refers to the text that it was parsed from.
struct Layout {
  enum Shape : uint8_t { kNumber, kText, kMatrix, kList, kRecord };

  // Of the section that it is, or is an item of.
  std::string_view name;
  Shape shape = kNumber;
  // For a number or a matrix: 'u', 'i' or 'f', and the bytes of each.
  char letter = 0;
  size_t width = 0;
  // A record's sections, or a list's one type of item.
  std::vector<Layout> parts = {};

  static Layout parse(std::string_view text);

  bool has(std::string_view section) const;
  // Passes over one value.
  void skip(ByteReader& bytes) const;
};

}  // namespace scene
