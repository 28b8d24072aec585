#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace scene::formats {

// A file of counts in LDA-C's or UCI's form, read a line at a time.
class CountFile {
 public:
  // Documents and terms have the file's own numbers: from 0 in LDA-C, and from 1 in UCI.
  struct Entry {
    int64_t document;
    int64_t term;
    double count;
  };

  // The format is "ldac", "uci" or "auto". A vocabulary has a term on each line.
  CountFile(const std::string& path, const std::string& format,
            const std::optional<std::string>& vocabulary);

  // Appends the next line's entries. False at the end. Fails, naming the line, on one that is
  // broken.
  bool read(std::vector<Entry>& entries);
  // The vocabulary's word, or null if there is no vocabulary.
  const std::string* word_of(int64_t term) const;

 private:
  [[noreturn]] void reject(const std::string& cause) const;
  // The words of the next line that has any.
  std::vector<std::string_view> next_words();
  int64_t whole_number(std::string_view word) const;
  Entry entry_of(int64_t document, std::string_view term, std::string_view count) const;
  void read_header();
  void read_document(const std::vector<std::string_view>& words, std::vector<Entry>& entries);

  std::string path_;
  std::string text_;
  size_t next_ = 0;
  size_t line_ = 0;
  bool is_uci_ = false;
  std::optional<std::vector<std::string>> words_;
  // What UCI's header promises.
  int64_t documents_ = 0;
  int64_t terms_ = 0;
  int64_t rows_ = 0;
  int64_t rows_read_ = 0;
};

}  // namespace scene::formats
