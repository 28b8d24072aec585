#include "core/formats/write/writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "core/base/error.h"

namespace scene::writers {

const Writer& writer_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Writer* writer : {&kCocoWriter, &kCocoResultsWriter, &kCsvWriter, &kCvatWriter,
                               &kFolderWriter, &kLabelStudioWriter, &kVocWriter, &kYoloWriter}) {
    if (name == writer->name) return *writer;
    names.emplace_back(writer->name);
  }
  fail("unknown format '", name, "'; allowed: ", comma_separated(names));
}

File list_of_losses(const Losses& losses) {
  File file{"not_exported.txt", "This export differs from the database in these ways.\n\n"};
  for (const auto& [what, count] : losses) file.content += concat(what, ": ", count, '\n');
  return file;
}

bool is_labelled_box(const DatasetObject& object, Losses& losses) {
  if (!object.box) {
    ++losses["Tags on whole images, left out"];
  } else if (object.label.empty()) {
    ++losses["Regions without a label, left out"];
  }
  return object.box && !object.label.empty();
}

std::map<std::string, int64_t> class_numbers(const std::vector<DatasetLabel>& labels) {
  std::map<std::string, int64_t> numbers;
  std::set<int64_t> taken;
  for (const DatasetLabel& label : labels) {
    if (label.number && taken.insert(*label.number).second) numbers[label.name] = *label.number;
  }
  // After the others, since a gap may be a class that was deleted.
  int64_t next = taken.empty() ? 0 : std::clamp<int64_t>(*taken.rbegin(), 0, INT64_MAX / 2);
  for (const DatasetLabel& label : labels) {
    while (!numbers.contains(label.name)) {
      if (taken.insert(++next).second) numbers[label.name] = next;
    }
  }
  return numbers;
}

std::string digits_of(double number) {
  std::array<char, 400> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr};
}

}  // namespace scene::writers
