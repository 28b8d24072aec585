#include "core/formats/csv_text.h"

#include <algorithm>

#include "core/formats/files.h"

namespace scene::formats {
namespace {

constexpr auto kNone = std::string_view::npos;

// Apostrophes in front are looked past, so that text which begins with them reads back unchanged.
bool starts_like_a_formula(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != kNone && std::string_view("=+-@ \t\r\n").find(text[first]) != kNone;
}

// As in 1,234 and 12.345, but not in 0.123.
bool may_group_thousands(std::string_view number, size_t mark) {
  const std::string_view whole = number.substr(0, mark).substr(number.starts_with('-') ? 1 : 0);
  return number.size() - mark == 4 && !whole.empty() && whole.size() <= 3 && whole[0] != '0';
}

}  // namespace

bool CsvRows::read(std::vector<std::string>& cells) {
  cells.clear();
  raw_cells_.clear();
  if (rest_.empty()) return false;
  line_ = next_line_++;
  for (bool more = true; more;) {
    const char* const start = rest_.data();
    cells.push_back(read_cell());
    raw_cells_.emplace_back(start, rest_.data());
    more = rest_.starts_with(separator_);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
  }
  return true;
}

std::string CsvRows::read_cell() {
  const auto take_to_cell_end = [this] {
    const auto* end = std::ranges::find_if(rest_, [this](char letter) {
      return letter == separator_ || letter == '\r' || letter == '\n';
    });
    const std::string_view taken(rest_.begin(), end);
    rest_.remove_prefix(taken.size());
    return trimmed(taken);
  };
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  if (!rest_.starts_with('"')) return std::string(take_to_cell_end());
  std::string cell;
  while (rest_.starts_with('"')) {
    const size_t end = rest_.find('"', 1);
    if (end == kNone) fail("a quote is never closed");
    cell += rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    if (rest_.starts_with('"')) cell += '"';
  }
  next_line_ += std::ranges::count(cell, '\n');
  if (!take_to_cell_end().empty()) fail("text follows the quote that closes a cell");
  return cell;
}

std::string text_cell(std::string_view text) {
  std::string cell(starts_like_a_formula(text) ? 1 : 0, '\'');
  cell += text;
  // Some spreadsheets part cells at semicolons, bars and tabs too.
  if (cell.find_first_of(",;|\t\"\r\n") == kNone && !cell.ends_with(' ')) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string text_in_cell(std::string_view cell) {
  return std::string(cell.substr(cell.starts_with('\'') && starts_like_a_formula(cell) ? 1 : 0));
}

void NumberStyle::observe(std::string_view cell) {
  const size_t mark = cell.find_last_of(".,");
  if (mark == kNone || cell.find(cell[mark]) != mark || may_group_thousands(cell, mark)) return;
  (cell[mark] == '.' ? has_decimal_point_ : has_decimal_comma_) = true;
}

double NumberStyle::parse(std::string_view cell, std::string_view what) const {
  std::string number(trimmed(cell));
  const size_t mark = number.find_last_of(".,");
  if (mark == kNone) return parse_coordinate(number, what);
  const bool is_point = number[mark] == '.';
  if (may_group_thousands(number, mark)) {
    const bool same = is_point ? has_decimal_point_ : has_decimal_comma_;
    const bool other = is_point ? has_decimal_comma_ : has_decimal_point_;
    // With nothing else to go by, a point is decimal, except among semicolons.
    if (same == other && (same || !is_point || separator_ == ';')) {
      fail("its ", what, ", '", cell, "', may have decimals or thousands; save the numbers with ",
           "a decimal point, and without marks for thousands");
    }
    if (other) number.erase(mark, 1);
  } else if (const size_t group = number.find(is_point ? ',' : '.');
             group != kNone && group + 4 == mark) {
    number.erase(group, 1);
  }
  return parse_coordinate(number, what);
}

}  // namespace scene::formats
