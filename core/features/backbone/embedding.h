// A picture's tokens as scene_embedding stores them, in little-endian order:
//   0   8  a hash of the rest and of the row's key, so that no other row can stand in for it
//   8   16 the width and height of the picture, and then of the grid of patches, as int32
//   24     Tokens::whole, as float32
//          then each patch less the mean of all, in runs of 32 values: their step as a bfloat16,
//          and 16 bytes. Value i is in the low half of byte i, and value 16 + i in its high half.
//          A half counts steps from -7.5. The last run of a patch is filled up with zeros.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/features/backbone/tokens.h"

namespace scene::backbone {

std::string pack(const Tokens& tokens, uint64_t key);

// Nothing unless pack() made the bytes, with this key, from rows of this length. Without
// `with_patches`, those are left out.
std::optional<Tokens> unpack(std::string_view bytes, uint64_t key, Index length, bool with_patches);

}  // namespace scene::backbone
