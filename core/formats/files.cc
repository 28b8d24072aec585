#include "core/formats/files.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fstream>
#include <map>

#include "core/base/json.h"
#include "core/base/limits.h"

namespace scene::formats {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

// `above` holds the real paths of the folders on the way here, so that a link back is not followed.
void list_into(const fs::path& folder, std::vector<fs::path> above, std::vector<fs::path>& files,
               Job& job) {
  const fs::path real = fs::canonical(folder);
  if (std::ranges::any_of(above, [&](const fs::path& outer) { return is_below(outer, real); }))
    return;
  above.push_back(real);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string_view name = filename_of(entry.path());
    if (name.starts_with('.') || name == "__MACOSX") continue;
    if (entry.is_directory()) {
      list_into(entry.path(), above, files, job);
    } else if (entry.is_regular_file()) {
      files.push_back(entry.path());
    }
    job.checkpoint();
  }
}

std::string read_exactly(const fs::path& file, size_t size) {
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    fail("cannot read ", in_quotes(file), ": ", std::generic_category().message(errno));
  return bytes;
}

// As fs::path has it, without making one: this is asked of every file, several times.
std::string_view extension_of(const fs::path& file) {
  const std::string_view name = filename_of(file);
  const size_t dot = name.rfind('.');
  return dot == 0 || dot == std::string_view::npos ? "" : name.substr(dot);
}

char lower_letter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::string split_named(std::string_view word) {
  static const std::map<std::string, std::string, std::less<>> splits{
      {"train", "train"},    {"training", "train"}, {"val", "val"},     {"valid", "val"},
      {"validation", "val"}, {"test", "test"},      {"testing", "test"}};
  const auto found = splits.find(word);
  return found == splits.end() ? "" : found->second;
}

std::vector<std::string_view> letter_words(std::string_view name) {
  return words_of(name, "0123456789_-. ");
}

}  // namespace

std::string in_quotes(const fs::path& file) { return concat('\'', file.string(), '\''); }

size_t checked_size(const fs::path& file, size_t limit) {
  std::error_code error;
  const size_t size = fs::file_size(file, error);
  if (error) fail("cannot read ", in_quotes(file), ": ", error.message());
  if (size > limit) fail(in_quotes(file), " has ", size, " bytes; the limit is ", limit);
  return size;
}

std::string read_bytes(const fs::path& file, size_t limit) {
  return read_exactly(file, checked_size(file, limit));
}

std::string read_opening(const fs::path& file, size_t at_most) {
  return read_exactly(file, std::min(checked_size(file, std::string::npos), at_most));
}

std::string read_text(const fs::path& file) {
  std::string text = read_bytes(file, limits::kAnnotationFileBytes);
  if (!is_utf8(text) || text.contains('\0')) {
    fail("'", file.string(), "' is not UTF-8 text; save it as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::vector<fs::path> list_files(const fs::path& folder, Job& job) {
  std::vector<fs::path> files;
  if (fs::is_directory(folder)) list_into(folder, {}, files, job);
  std::ranges::sort(files, {}, &fs::path::native);
  return files;
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = lower_letter(letter);
  return text;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.size(), text.find_first_of("\r\n"));
    lines.push_back(trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (size_t first = text.find_first_not_of(separators); first != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, first);
    words.push_back(text.substr(first, end - first));
    first = text.find_first_not_of(separators, end);
  }
  return words;
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

double parse_coordinate(std::string_view text, std::string_view what) {
  std::string plain(trimmed(text));
  if (plain.empty()) fail("it has no ", what);
  std::ranges::replace(plain, ',', '.');
  const std::optional<double> number = parse_number(plain);
  if (!number) fail("its ", what, ", '", trimmed(text), "', is not a number");
  if (std::abs(*number) > limits::kCoordinate)
    fail("its ", what, ", ", *number, ", is past the limit of ", limits::kCoordinate);
  return *number;
}

bool equal_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_letter, lower_letter);
}

std::string_view filename_of(const fs::path& file) {
  return std::string_view(file.native()).substr(file.native().rfind('/') + 1);
}

std::string_view stem_of(const fs::path& file) {
  const std::string_view name = filename_of(file);
  return name.substr(0, name.size() - extension_of(file).size());
}

bool has_extension(const fs::path& file, std::string_view extension) {
  return equal_but_for_case(extension_of(file), extension);
}

bool is_picture(const fs::path& file) {
  // The last three cannot be decoded. They are listed so that this is reported for each file.
  constexpr std::array kExtensions{".jpg",  ".jpeg", ".jfif", ".mpo",  ".png",  ".bmp", ".tif",
                                   ".tiff", ".webp", ".gif",  ".heic", ".avif", ".dng"};
  return std::ranges::contains(kExtensions, lower_case(std::string(extension_of(file))));
}

bool is_below(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

fs::path portable_path(std::string_view written) {
  std::string text(written);
  std::ranges::replace(text, '\\', '/');
  const fs::path path = fs::path(text).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::string name_below(const fs::path& file, const fs::path& folder) {
  const std::string& whole = file.native();
  const size_t start = folder.native().size() + 1;
  const bool is_plainly_below = whole.size() > start && whole.starts_with(folder.native()) &&
                                whole[start - 1] == '/' && !whole.contains("//");
  std::string name =
      is_plainly_below ? whole.substr(start) : file.lexically_relative(folder).generic_string();
  if (!is_utf8(name))
    fail("a file name in '", folder.string(),
         "' is not UTF-8: ", Json(name).dump(-1, ' ', false, Json::error_handler_t::replace));
  return name;
}

std::string split_in_name(const std::string& name) {
  const std::string lower = lower_case(name);
  std::string found;
  for (const std::string_view word : letter_words(lower)) {
    const std::string split = split_named(word);
    if (split.empty()) continue;
    if (!found.empty() && split != found) return "";
    found = split;
  }
  return found;
}

std::string split_in_folders(const fs::path& folders) {
  std::string found;
  for (const fs::path& folder : folders) {
    const std::string lower = lower_case(folder.string());
    std::vector<std::string_view> words = letter_words(lower);
    // As in train_images, and not as in train_station.
    std::erase_if(words, [](std::string_view word) {
      return word == "images" || word == "labels" || word == "set";
    });
    if (words.size() == 1 && !split_named(words[0]).empty()) found = split_named(words[0]);
  }
  return found;
}

}  // namespace scene::formats
