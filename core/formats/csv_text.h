#pragma once

#include <string>
#include <string_view>
#include <vector>

// The cells of a CSV file, as RFC 4180 has them and as spreadsheets save them.
namespace scene::formats {

class CsvRows {
 public:
  // The text must outlive it.
  CsvRows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  // The next row, whose cells are trimmed unless they were in quotes. False at the end.
  bool read(std::vector<std::string>& cells);
  // On which the last row began, from 1.
  size_t line() const { return line_; }
  // The last row's cells as the text has them, and all that follows that row.
  const std::vector<std::string_view>& raw_cells() const { return raw_cells_; }
  std::string_view rest() const { return rest_; }

 private:
  std::string read_cell();

  std::string_view rest_;
  char separator_;
  std::vector<std::string_view> raw_cells_;
  size_t line_ = 0;
  size_t next_line_ = 1;
};

// In quotes if need be, and behind an apostrophe if a spreadsheet would take it for a formula.
std::string text_cell(std::string_view text);
// Takes that apostrophe off again.
std::string text_in_cell(std::string_view cell);

// Whether a file's numbers have a decimal point or a decimal comma. A value such as 1,234 can be
// read only once another has shown which.
class NumberStyle {
 public:
  explicit NumberStyle(char separator) : separator_(separator) {}

  void observe(std::string_view cell);
  // Fails, saying what it is for, if it is no number or an ambiguous one.
  double parse(std::string_view cell, std::string_view what) const;

 private:
  char separator_;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

}  // namespace scene::formats
