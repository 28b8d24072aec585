#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/box.h"

// What every reader produces, and every writer takes. Empty text means that a value is absent.
// `attributes` is a JSON object of whatever else the file says of a thing, with its id.
namespace scene::formats {

namespace fs = std::filesystem;

// Flaws are what is wrong with one object or image, but no reason to stop.
inline void add_flaw(std::string& flaws, const std::string& flaw) {
  flaws += flaws.empty() ? flaw : "; " + flaw;
}

struct DatasetLabel {
  std::string name;
  std::optional<int64_t> number;
  std::string attributes = {};
};

struct DatasetObject {
  std::string label;
  std::optional<Box> box;
  // JSON, as imaging/outline.h describes.
  std::string polygon;
  std::string mask;
  // Of the outline, in square pixels, where the file states it.
  std::optional<double> area;
  std::optional<double> score;
  bool crowd = false;
  // For a file that holds several sets of objects, such as predictions beside the labels.
  std::string source;
  std::string attributes;
  std::string flaw;
  // Its line in a text file, or its position in the file's list, from 1. Zero where that is its
  // position among the image's objects.
  size_t place = 0;
};

struct DatasetImage {
  std::string name;
  std::string split;
  // Empty if none was found.
  fs::path picture;
  // The file that describes this image alone, if the format has one.
  fs::path file;
  // In a file of many images: its name there, before its picture was looked for.
  std::string stated_name;
  // Set if `picture` is an annotation file with the picture inside it.
  std::string (*extract_picture)(const fs::path& file) = nullptr;
  // The frame of the objects; zero if the format does not state it.
  double width = 0;
  double height = 0;
  // Coordinates are fractions of the frame.
  bool normalised = false;
  // It is an image of another data set, and so has no picture of its own.
  bool is_attached = false;
  std::vector<DatasetObject> objects;
  std::string attributes;
  std::string flaw;
};

// The content of one annotation file, or of one set of files that belong together.
struct Dataset {
  // The file or folder by which a second reading of it is recognised.
  fs::path origin;
  std::vector<DatasetLabel> labels;
  std::vector<DatasetImage> images;
  std::string attributes;
  // Those that belong to no image.
  std::vector<std::string> flaws;
  // Those that it declares, and whose folder or list is not there.
  std::vector<std::string> missing_splits;
  // The reader's name.
  std::string format;
  // The file that names its classes, and those that list the pictures of YOLO's splits.
  fs::path class_list;
  std::vector<std::pair<std::string, fs::path>> split_lists;
};

}  // namespace scene::formats
