// Colour or indexed masks with a labelmap.txt of "name:r,g,b:..." lines, as CVAT writes them.
#include <algorithm>
#include <map>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/formats/files.h"
#include "core/formats/read/reader.h"
#include "core/imaging/outline.h"
#include "core/imaging/picture.h"

namespace scene::formats {
namespace {

constexpr int kLeastPieceArea = 16;

// By 0xRRGGBB. The name is empty for a colour that marks no object.
using Palette = std::map<int, std::string>;

Palette read_label_map(Dataset& dataset) {
  Palette palette;
  const std::string text = read_text(dataset.origin);
  size_t number = 0;
  for (const std::string_view line : lines_of(text)) {
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    const auto parts = words_of(line, ":");
    const auto channels = words_of(parts.size() < 2 ? "" : parts[1], ", \t");
    int colour = 0;
    bool valid = channels.size() == 3;
    for (size_t i = 0; valid && i < channels.size(); ++i) {
      const double level = parse_number(channels[i]).value_or(-1);
      valid = level >= 0 && level <= 255;
      colour = colour * 256 + (valid ? static_cast<int>(level) : 0);
    }
    if (!valid) fail("'", dataset.origin.string(), "', line ", number, ": expected name:r,g,b");
    std::string name(trimmed(parts[0]));
    if (lower_case(name) == "void" || lower_case(name) == "background") name.clear();
    if (palette.emplace(colour, name).first->second != name) {
      fail("'", dataset.origin.string(), "', line ", number, ": another label has this colour");
    }
    if (!name.empty()) dataset.labels.push_back({name, std::ssize(palette) - 1});
  }
  return palette;
}

// Adds the connected pieces of one label, and returns how many were mere specks.
int add_pieces(const cv::Mat& chosen, const std::string& label, DatasetImage& image) {
  cv::Mat pieces;
  cv::Mat_<int> stats;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(chosen, pieces, stats, centres);
  int specks = 0;
  for (int piece = 1; piece < count; ++piece) {
    if (stats(piece, cv::CC_STAT_AREA) < kLeastPieceArea) {
      ++specks;
      continue;
    }
    const cv::Rect bounds(stats(piece, cv::CC_STAT_LEFT), stats(piece, cv::CC_STAT_TOP),
                          stats(piece, cv::CC_STAT_WIDTH), stats(piece, cv::CC_STAT_HEIGHT));
    const RunMask mask = RunMask::from_pixels(pieces(bounds) == piece, bounds.tl(), chosen.size());
    DatasetObject& object = image.objects.emplace_back();
    object.label = label;
    object.box = mask.bounds();
    object.mask = mask.to_json();
  }
  return specks;
}

void read_mask(const fs::path& file, const Palette& palette, DatasetImage& image, Job& job) {
  cv::Mat_<cv::Vec3b> rgb;
  try {
    rgb = decode_picture(read_bytes(file), limits::kPixels).rgb;
  } catch (const Error& error) {
    fail("the mask '", file.string(), "' cannot be decoded: ", error.what());
  }
  image.width = rgb.cols;
  image.height = rgb.rows;
  cv::Mat_<int> colours(rgb.size());
  std::map<int, int> areas;
  auto area = areas.end();
  std::transform(rgb.begin(), rgb.end(), colours.begin(), [&](const cv::Vec3b& pixel) {
    const int colour = (pixel[0] * 256 + pixel[1]) * 256 + pixel[2];
    if (area == areas.end() || area->first != colour) area = areas.emplace(colour, 0).first;
    ++area->second;
    return colour;
  });
  int specks = 0;
  int unlisted = 0;
  for (const auto& [colour, pixels] : areas) {
    const auto label = palette.find(colour);
    if (label == palette.end()) {
      unlisted += colour == 0 ? 0 : pixels;
    } else if (!label->second.empty()) {
      specks += add_pieces(colours == colour, label->second, image);
    }
    job.checkpoint();
  }
  if (specks > 0)
    add_flaw(image.flaw,
             concat("specks under ", kLeastPieceArea, " pixels were left out: ", specks));
  if (unlisted > 0)
    add_flaw(image.flaw,
             concat("pixels whose colour labelmap.txt does not list were left out: ", unlisted));
}

fs::path first_folder(const fs::path& base, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (fs::is_directory(base / name)) return base / name;
  }
  return {};
}

fs::path masks_folder(const fs::path& label_map) {
  return first_folder(label_map.parent_path(), {"masks", "Masks", "SegmentationClass"});
}

Dataset read_folder(const fs::path& label_map, const Input& input) {
  Dataset dataset;
  dataset.origin = label_map;
  const Palette palette = read_label_map(dataset);
  const fs::path masks = masks_folder(label_map);
  if (masks.empty())
    fail("there is no folder masks or SegmentationClass beside '", label_map.string(), "'");
  const fs::path root = input.image_root.value_or(
      first_folder(label_map.parent_path(), {"images", "Images", "JPEGImages"}));
  const auto key_of = [](fs::path file, const fs::path& folder) {
    return name_below(file.replace_extension(), folder);
  };
  std::map<std::string, fs::path> mask_of;
  for (const fs::path& file : list_files(masks, *input.job)) {
    if (is_picture(file)) mask_of[key_of(file, masks)] = file;
  }

  const auto add_image = [&](const std::string& name, const fs::path& picture,
                             const fs::path& mask) {
    DatasetImage& image = dataset.images.emplace_back();
    image.name = name;
    image.picture = picture;
    image.split = split_in_folders((label_map.parent_path() / name)
                                       .parent_path()
                                       .lexically_relative(input.folder.parent_path()));
    image.file = mask;
  };
  std::map<std::string, fs::path> without_picture = mask_of;
  for (const fs::path& file : list_files(root, *input.job)) {
    if (!is_picture(file) || is_below(file, masks)) continue;
    add_image(name_below(file, root), file, mask_of[key_of(file, root)]);
    without_picture.erase(key_of(file, root));
  }
  for (const auto& [key, mask] : without_picture) add_image(key, {}, mask);
  input.job->run("reading masks", dataset.images.size(), [&](size_t index) {
    DatasetImage& image = dataset.images[index];
    if (!image.file.empty()) read_mask(image.file, palette, image, *input.job);
  });
  return dataset;
}

std::vector<fs::path> find_masks(const Input& input) {
  std::vector<fs::path> found;
  std::ranges::copy_if(input.files, std::back_inserter(found), [&](const fs::path& file) {
    return lower_case(file.filename().string()) == "labelmap.txt" &&
           (!input.is_folder() || !masks_folder(file).empty());
  });
  return found;
}

std::vector<Dataset> read_masks(const Input& input, const std::vector<fs::path>& found) {
  std::vector<Dataset> datasets;
  datasets.reserve(found.size());
  for (const fs::path& label_map : found) datasets.push_back(read_folder(label_map, input));
  return datasets;
}

}  // namespace

const Reader kMasksReader{"masks", find_masks, read_masks};

}  // namespace scene::formats
