#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/base/limits.h"
#include "core/formats/dataset.h"

// Files, folders and lines, as the readers need them.
namespace scene::formats {

// A file's path as messages give it.
std::string in_quotes(const fs::path& file);

// Does the work, and puts the parts of `place` before the cause if it fails.
template <class Work, class... Parts>
auto within(const Work& work, const Parts&... place) {
  try {
    return work();
  } catch (const Error& error) {
    fail(place..., ": ", error.what());
  }
}

// These fail, naming the file, if it cannot be read or is larger than `limit`.
size_t checked_size(const fs::path& file, size_t limit);
std::string read_bytes(const fs::path& file, size_t limit = limits::kValueBytes);
// No more than the first bytes, by which a file's format shows.
std::string read_opening(const fs::path& file, size_t at_most);
// UTF-8, without its byte-order mark.
std::string read_text(const fs::path& file);

// Every file below a folder, in order, without hidden files and archivers' litter. Links are
// followed. A folder that does not exist is empty.
std::vector<fs::path> list_files(const fs::path& folder, Job& job);

std::string lower_case(std::string text);
std::string_view trimmed(std::string_view text);
// Trimmed, and with the empty ones, so that an index gives the line's number.
std::vector<std::string_view> lines_of(std::string_view text);
std::vector<std::string_view> words_of(std::string_view text, std::string_view separators);
// Nothing unless all of the text is one finite number.
std::optional<double> parse_number(std::string_view text);
// The same with a point or a comma for the decimals. Fails, saying what it is for, on anything else
// and on a number too large for a coordinate.
double parse_coordinate(std::string_view text, std::string_view what);
bool equal_but_for_case(std::string_view a, std::string_view b);

// Views into the path, which spare the making of another.
std::string_view filename_of(const fs::path& file);
std::string_view stem_of(const fs::path& file);
// `extension` is in lower case, with its dot.
bool has_extension(const fs::path& file, std::string_view extension);
bool is_picture(const fs::path& file);
bool is_below(const fs::path& path, const fs::path& folder);
// A path as another system may have written it.
fs::path portable_path(std::string_view written);
// The path below a folder, with forward slashes. Fails if it is not UTF-8.
std::string name_below(const fs::path& file, const fs::path& folder);

// train, val or test, if the name says so in one word of it: instances_val2017, Valid. Else empty.
std::string split_in_name(const std::string& name);
// The same from the innermost folder that is named for a split, such as train or val2017.
std::string split_in_folders(const fs::path& folders);

}  // namespace scene::formats
