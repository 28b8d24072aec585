#include "core/merge/ticket.h"

#include "core/base/hash.h"

namespace scene::merge {
namespace {

constexpr size_t kKeyDigits = 16;
constexpr size_t kSizeDigits = 8;
constexpr size_t kFactsLength = 2 * kSizeDigits + 1 + kKeyDigits;

void append(std::string& text, const std::optional<uint64_t>& key) {
  if (!key) {
    text.append(kKeyDigits, ' ');
    return;
  }
  // In halves, which are short enough to need no allocation.
  text.append(hex_of(*key >> 32, kKeyDigits / 2)).append(hex_of(*key, kKeyDigits / 2));
}

}  // namespace

std::string Ticket::text() const {
  std::string text;
  text.reserve(6 * kKeyDigits + 2 + tail.size());
  append(text, origin);
  text.append({static_cast<char>(kind), static_cast<char>(verb)});
  for (const auto& field : {image, previous_image, key, previous_key, reading}) append(text, field);
  text += tail;
  return text;
}

std::string ImageFacts::text() const {
  const auto [transposed, mirrored_x, mirrored_y] = picture.orientation;
  return hex_of(picture.size.width, kSizeDigits) + hex_of(picture.size.height, kSizeDigits) +
         hex_of((transposed ? 1 : 0) + (mirrored_x ? 2 : 0) + (mirrored_y ? 4 : 0), 1) +
         hex_of(alias);
}

ImageFacts ImageFacts::parse(std::string_view text) {
  ImageFacts facts;
  if (text.size() != kFactsLength) return facts;
  const auto take = [&](size_t digits) {
    const uint64_t number = number_of_hex(text.substr(0, digits));
    text.remove_prefix(digits);
    return number;
  };
  facts.picture.size.width = static_cast<int>(take(kSizeDigits));
  facts.picture.size.height = static_cast<int>(take(kSizeDigits));
  const uint64_t turns = take(1);
  facts.picture.orientation = {(turns & 1) != 0, (turns & 2) != 0, (turns & 4) != 0};
  facts.alias = take(kKeyDigits);
  return facts;
}

std::string ImageTail::text() const {
  std::string text;
  append(text, digest);
  append(text, version);
  return std::move(text) + hex_of(bytes, kSizeDigits) + facts.text() + file + "/./1" +
         picture_file + "/./2" + link + "/./3" + relative_link;
}

}  // namespace scene::merge
