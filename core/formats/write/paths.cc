#include "core/formats/write/paths.h"

#include <algorithm>
#include <array>

#include "core/formats/files.h"

namespace scene::writers {
namespace {

using formats::lower_case;

// Windows opens a device for these, whatever follows the dot.
bool is_device(const std::string& part) {
  const std::string stem = lower_case(part.substr(0, part.find('.')));
  const bool is_port = stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) &&
                       stem[3] >= '0' && stem[3] <= '9';
  return is_port || stem == "con" || stem == "prn" || stem == "aux" || stem == "nul";
}

std::string safe_part(std::string part) {
  // File systems allow 255 bytes, and a number or another extension may be added.
  constexpr size_t kLongest = 230;
  const auto is_unsafe = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' ||
           std::string_view("/\\:*?\"<>|\x7F").contains(letter);
  };
  std::ranges::replace_if(part, is_unsafe, '_');
  if (part.size() > kLongest) {
    size_t cut = part.size() - kLongest;
    const auto continues_a_character = [](char byte) { return (byte & 0xC0) == 0x80; };
    while (cut < part.size() && continues_a_character(part[cut])) ++cut;
    part.erase(0, cut);
  }
  if (part.empty() || is_device(part) || part == "__MACOSX") part.insert(part.begin(), '_');
  for (char* end : {&part.front(), &part.back()}) {
    if (*end == '.' || *end == ' ') *end = '_';
  }
  return part;
}

bool tells_pictures_from_labels(const std::string& folder) {
  constexpr std::array kNames{"images", "jpegimages", "labels", "annotations"};
  return std::ranges::contains(kNames, lower_case(folder));
}

}  // namespace

fs::path Paths::add(const std::string& name, const std::string& folder) {
  constexpr ptrdiff_t kDeepest = 12;
  std::vector<std::string> parts;
  for (const std::string_view part : formats::words_of(name, "/\\")) {
    if (part != "." && part != "..") parts.push_back(safe_part(std::string(part)));
  }
  if (parts.empty()) parts.emplace_back("image");
  parts.erase(parts.begin(), parts.end() - std::min(std::ssize(parts), kDeepest));
  bool changed = joined(parts, "/") != name;
  const fs::path file = parts.back();
  parts.pop_back();
  if (distinct_ == Distinct::kStems) std::erase_if(parts, tells_pictures_from_labels);
  if (!folder.empty() && !parts.empty() &&
      (parts.front() == folder || formats::split_in_folders(parts.front()) == folder))
    parts.erase(parts.begin());

  fs::path above = folder;
  for (std::string& part : parts) {
    while (files_.contains(lower_case(above / part))) part += '_';
    above /= part;
    folders_.insert(lower_case(above));
  }
  fs::path path = above / file;
  const auto key_of = [this](fs::path taken) {
    return lower_case(distinct_ == Distinct::kStems ? taken.replace_extension(".*") : taken);
  };
  while (folders_.contains(lower_case(path)) || !files_.insert(key_of(path)).second) {
    path = above / concat(file.stem().string(), '_', ++renamed_ + 1, file.extension().string());
    changed = true;
  }
  files_.insert(lower_case(path));
  if (changed) ++losses_["Names that were no safe and distinct path, changed"];
  return path;
}

fs::path Paths::add(const DatasetImage& image, const std::string& folder) {
  return add(image.picture.empty() ? image.name : image.picture.string(), folder);
}

fs::path Paths::add_folder(const std::string& name) {
  const std::string safe = safe_part(name);
  if (safe != name) ++losses_["Names that were no safe and distinct path, changed"];
  return add(safe);
}

std::map<std::string, std::string> split_names(const Dataset& dataset,
                                               const std::string& for_no_split) {
  Losses ignored;
  Paths paths(Paths::Distinct::kNames, ignored);
  std::map<std::string, std::string> names;
  for (const DatasetImage& image : dataset.images) names[image.split];
  if (names.contains("") && !for_no_split.empty()) names[""] = paths.add(for_no_split);
  // The usual ones go first, so that they keep their names.
  for (const bool usual : {true, false}) {
    for (auto& [split, name] : names) {
      if (!split.empty() && usual == (formats::split_in_folders(split) == split))
        name = paths.add_folder(split);
    }
  }
  return names;
}

std::string picture_name(const std::string& name, std::string_view opening) {
  if (formats::is_picture(name)) return name;
  for (const auto& [start, extension] : {std::pair("\x89PNG", ".png"),
                                         {"BM", ".bmp"},
                                         {"GIF", ".gif"},
                                         {"RIFF", ".webp"},
                                         {"II", ".tif"},
                                         {"MM", ".tif"}}) {
    if (opening.starts_with(start)) return name + extension;
  }
  return name + ".jpg";
}

}  // namespace scene::writers
