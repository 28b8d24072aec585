#include "core/formats/read/yolo_config.h"

#include <yaml-cpp/yaml.h>

#include "core/base/error.h"
#include "core/formats/files.h"

namespace scene::formats {
namespace {

void add_name(int64_t number, std::string_view name, YoloConfig& config) {
  if (!trimmed(name).empty() && !config.names.emplace(number, trimmed(name)).second) {
    fail("class ", number, " has two names");
  }
}

void add_splits(const std::string& name, const YAML::Node& entries, YoloConfig& config) {
  if (entries.IsScalar() && !entries.Scalar().empty()) {
    config.splits.push_back({name, portable_path(entries.Scalar())});
  }
  for (size_t i = 0; entries.IsSequence() && i < entries.size(); ++i) {
    config.splits.push_back({name, portable_path(entries[i].as<std::string>())});
  }
}

void add_names(const YAML::Node& names, YoloConfig& config) {
  if (names.IsScalar()) fail("\"names\" must be a list or a map");
  int64_t position = 0;
  for (const auto& entry : names) {
    if (names.IsMap()) {
      add_name(entry.first.as<int64_t>(), entry.second.as<std::string>(), config);
    } else {
      add_name(position++, entry.as<std::string>(), config);
    }
  }
}

YoloConfig parse_yaml(std::string text) {
  // YAML lets a lone carriage return end a line, and yaml-cpp does not.
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  const YAML::Node root = YAML::Load(text);
  if (!root.IsMap()) fail("it is not a map with keys such as train and names");
  YoloConfig config;
  for (const auto& entry : root) {
    const std::string key = lower_case(entry.first.Scalar());
    const YAML::Node value = entry.second;
    if (key == "names") add_names(value, config);
    if (key == "path" && value.IsScalar()) config.path = portable_path(value.Scalar());
    if (key == "kpt_shape" || key == "flip_idx")
      config.pose[key] = value.as<std::vector<uint16_t>>();
    if (key == "kpt_shape" && value.size() != 2) fail("kpt_shape must be two numbers");
    if (const std::string split = split_in_folders(key); !split.empty())
      add_splits(split, value, config);
  }
  return config;
}

// A name's line is its number, so a gap makes all later ones uncertain.
YoloConfig parse_name_list(const std::string& text) {
  YoloConfig config;
  int64_t number = 0;
  for (const std::string_view line : lines_of(text)) {
    if (!line.empty() && std::ssize(config.names) != number) {
      fail("line ", config.names.size() + 1,
           " is empty, so the numbers of the later classes are unclear; remove it or name that "
           "class");
    }
    add_name(number++, line, config);
  }
  return config;
}

}  // namespace

bool is_yaml(const fs::path& file) {
  return has_extension(file, ".yaml") || has_extension(file, ".yml");
}

bool is_name_list(const fs::path& file) {
  return has_extension(file, ".names") || equal_but_for_case(filename_of(file), "classes.txt");
}

YoloConfig read_yolo_config(const fs::path& file) {
  return parse_yolo_config(file, read_text(file));
}

YoloConfig parse_yolo_config(const fs::path& file, const std::string& text) {
  try {
    return is_name_list(file) ? parse_name_list(text) : parse_yaml(text);
  } catch (const std::runtime_error& error) {
    fail("'", file.string(), "': ", error.what());
  }
}

}  // namespace scene::formats
