#include "core/formats/read/count_file.h"

#include <algorithm>
#include <charconv>
#include <span>

#include "core/base/error.h"
#include "core/formats/files.h"

namespace scene::formats {

CountFile::CountFile(const std::string& path, const std::string& format,
                     const std::optional<std::string>& vocabulary)
    : path_(path), text_(read_text(path)) {
  // Only LDA-C has colons.
  is_uci_ = format == "auto" ? !text_.contains(':') : format == "uci";
  if (trimmed(text_).empty()) fail("'", path, "' is empty");
  if (is_uci_) read_header();
  if (!vocabulary) return;
  const std::string words = read_text(*vocabulary);
  std::vector<std::string_view> lines = lines_of(words);
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  if (const auto gap = std::ranges::find(lines, ""); gap != lines.end())
    fail("line ", gap - lines.begin() + 1, " of '", *vocabulary,
         "' is empty, so the later terms' numbers are uncertain");
  if (is_uci_ && std::ssize(lines) != terms_)
    fail("'", *vocabulary, "' has ", lines.size(), " terms, and the header of '", path, "' says ",
         terms_);
  words_.emplace(lines.begin(), lines.end());
}

void CountFile::reject(const std::string& cause) const {
  fail("'", path_, "', line ", line_, ", read as ", is_uci_ ? "UCI docword" : "LDA-C", ": ", cause);
}

std::vector<std::string_view> CountFile::next_words() {
  std::vector<std::string_view> words;
  while (words.empty() && next_ < text_.size()) {
    const size_t end =
        std::ranges::find_if(text_.begin() + static_cast<ptrdiff_t>(next_), text_.end(),
                             [](char letter) { return letter == '\n' || letter == '\r'; }) -
        text_.begin();
    words = words_of(std::string_view(text_).substr(next_, end - next_), " \t");
    next_ = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++line_;
  }
  return words;
}

int64_t CountFile::whole_number(std::string_view word) const {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc() || end != word.end() || number < 0)
    reject(concat("'", word.substr(0, 40), "' is not a whole number from 0"));
  return number;
}

CountFile::Entry CountFile::entry_of(int64_t document, std::string_view term,
                                     std::string_view count) const {
  const Entry entry{document, whole_number(term), parse_number(count).value_or(-1)};
  if (entry.count < 0) reject(concat("'", count.substr(0, 40), "' is not a count"));
  if (is_uci_ && (document < 1 || document > documents_ || entry.term < 1 || entry.term > terms_))
    reject(concat("the header allows documents 1 to ", documents_, " and terms 1 to ", terms_));
  if (!is_uci_ && words_ && entry.term >= std::ssize(*words_))
    reject(concat("there is a term ", entry.term, ", and the vocabulary ends at ",
                  std::ssize(*words_) - 1));
  return entry;
}

void CountFile::read_header() {
  for (int64_t* number : {&documents_, &terms_, &rows_}) {
    const std::vector<std::string_view> words = next_words();
    if (words.size() != 1)
      reject("the first three lines are the numbers of documents, terms and rows");
    *number = whole_number(words.front());
  }
}

void CountFile::read_document(const std::vector<std::string_view>& words,
                              std::vector<Entry>& entries) {
  if (whole_number(words.front()) != std::ssize(words) - 1)
    reject(concat("it says ", words.front(), " terms, and has ", words.size() - 1));
  for (const std::string_view word : std::span(words).subspan(1)) {
    const size_t colon = word.find(':');
    if (colon == std::string_view::npos)
      reject(concat("'", word.substr(0, 40), "' is not term:count"));
    entries.push_back(entry_of(rows_read_, word.substr(0, colon), word.substr(colon + 1)));
  }
}

bool CountFile::read(std::vector<Entry>& entries) {
  const std::vector<std::string_view> words = next_words();
  if (words.empty()) {
    if (is_uci_ && rows_read_ != rows_)
      reject(concat("the header says ", rows_, " rows, and there are ", rows_read_));
    return false;
  }
  if (is_uci_) {
    if (words.size() != 3) reject("a row is a document, a term and a count");
    entries.push_back(entry_of(whole_number(words[0]), words[1], words[2]));
  } else {
    read_document(words, entries);
  }
  ++rows_read_;
  return true;
}

const std::string* CountFile::word_of(int64_t term) const {
  return words_ ? &(*words_)[term - (is_uci_ ? 1 : 0)] : nullptr;
}

}  // namespace scene::formats
