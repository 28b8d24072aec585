#include "core/patch/text.h"

#include <algorithm>

#include "core/base/error.h"

namespace scene::patch {

std::string_view Text::old() const {
  return std::string_view(bytes_).substr(bytes_.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string Text::line_end() const {
  const size_t at = bytes_.find_first_of("\r\n");
  if (at == std::string::npos) return "\n";
  return bytes_.substr(at, bytes_.compare(at, 2, "\r\n") == 0 ? 2 : 1);
}

void Text::replace(std::string_view part, std::string text) {
  const auto begin = static_cast<size_t>(part.data() - bytes_.data());
  splices_.push_back({begin, begin + part.size(), std::move(text)});
}

void Text::insert_after(std::string_view part, std::string text) {
  replace(part.substr(part.size()), std::move(text));
}

void Text::erase_line(std::string_view part) {
  const std::string_view all = old();
  const std::string_view before(all.begin(), part.begin());
  const std::string_view after(part.end(), all.end());
  const size_t start = before.find_last_not_of(" \t") + 1;
  size_t stop = std::min(after.size(), after.find_first_not_of(" \t"));
  const auto breaks = [](char letter) { return letter == '\r' || letter == '\n'; };
  if ((start > 0 && !breaks(before[start - 1])) || (stop < after.size() && !breaks(after[stop]))) {
    replace(part, "");
    return;
  }
  stop += after.substr(stop).starts_with("\r\n") ? 2 : 1;
  replace(spanning(before.substr(start), after.substr(0, stop)), "");
}

void Text::append_line(const std::string& line) { appended_ += line + line_end(); }

void Text::restore() {
  splices_.clear();
  appended_.clear();
}

std::string Text::result() const {
  std::vector<const Splice*> order;
  order.reserve(splices_.size());
  for (const Splice& splice : splices_) order.push_back(&splice);
  std::ranges::stable_sort(
      order, {}, [](const Splice* splice) { return std::pair(splice->begin, splice->end); });
  std::string text;
  size_t copied = 0;
  for (const Splice* splice : order) {
    if (splice->begin < copied) fail("two edits change the same part of a file");
    text.append(bytes_, copied, splice->begin - copied).append(splice->text);
    copied = splice->end;
  }
  text.append(bytes_, copied);
  const bool has_open_line =
      text.size() > bytes_.size() - old().size() && !text.ends_with('\n') && !text.ends_with('\r');
  if (has_open_line && !appended_.empty()) text += line_end();
  return text + appended_;
}

std::string pixels_text(double value) {
  std::string text = rounded(value, 4);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

}  // namespace scene::patch
