#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scene::patch {

// A file's bytes, with replacements that leave all the rest as it is. Each takes a view into old().
class Text {
 public:
  explicit Text(std::string bytes) : bytes_(std::move(bytes)) {}
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  // Without a byte-order mark.
  std::string_view old() const;
  const std::string& old_bytes() const { return bytes_; }
  // The first that the text has.
  std::string line_end() const;

  void replace(std::string_view part, std::string text);
  // Several at one place keep their order.
  void insert_after(std::string_view part, std::string text);
  // Takes the whole line along, if nothing else is on it.
  void erase_line(std::string_view part);
  void append_line(const std::string& line);
  // Takes back every replacement.
  void restore();

  std::string result() const;

 private:
  struct Splice {
    size_t begin;
    size_t end;
    std::string text;
  };

  std::string bytes_;
  std::vector<Splice> splices_;
  std::string appended_;
};

// From the start of one view to the end of a later one, in the same text.
inline std::string_view spanning(std::string_view first, std::string_view last) {
  return {first.begin(), last.end()};
}

// What lies between two such views.
inline std::string_view between(std::string_view first, std::string_view last) {
  return {first.end(), last.begin()};
}

// To a ten-thousandth of a pixel, without needless zeros.
std::string pixels_text(double value);

}  // namespace scene::patch
