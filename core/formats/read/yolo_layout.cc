#include "core/formats/read/yolo_layout.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/base/error.h"
#include "core/formats/files.h"
#include "core/formats/read/yolo_config.h"

namespace scene::formats {
namespace {

// What a picture and its label file have in common: the path without its extension and without
// the folders that keep the two apart. Each folder ends in a slash.
std::string folder_key(const fs::path& folder) {
  std::string key;
  for (const fs::path& part : folder) {
    const std::string name = lower_case(part.string());
    if (name != "images" && name != "labels" && name != "jpegimages" && name != "." && name != "/")
      key += part.string() + "/";
  }
  return key;
}

std::string key_of(const fs::path& file) {
  return folder_key(file.parent_path()) + file.stem().string();
}

bool is_in_labels_folder(const fs::path& relative) {
  return std::ranges::any_of(relative.parent_path(), [](const fs::path& part) {
    return lower_case(part.string()) == "labels";
  });
}

bool starts_like_a_row(const fs::path& file) {
  const std::string opening = read_opening(file, 256);
  for (const std::string_view line : lines_of(opening)) {
    const auto words = words_of(line, " \t\xEF\xBB\xBF");
    if (words.empty() || words[0].starts_with('#')) continue;
    return words.size() >= 5 && parse_number(words[0]).has_value();
  }
  return false;
}

bool declares_dataset(const fs::path& file) {
  if (!is_yaml(file)) return false;
  const std::string text = lower_case(read_opening(file, 1 << 20));
  return text.contains("names") &&
         (text.contains("train") || text.contains("val") || file.stem() == "data");
}

// Those that share a key.
struct Files {
  std::vector<fs::path> pictures;
  std::vector<fs::path> labels;
};

class LayoutFinder {
 public:
  LayoutFinder(const Input& input, const std::vector<fs::path>& found)
      : input_(input), root_(input.folder) {
    if (!input.is_folder() && !is_yaml(input.path) && !is_name_list(input.path) &&
        !has_extension(input.path, ".data")) {
      fail("'", input.path.string(),
           "' is only part of a YOLO data set; name its folder or its data.yaml");
    }
    if (is_yaml(found.front())) {
      read_declaration(found);
    } else {
      layout_.origin = root_;
      add_files(root_);
    }
    pictures_folder_ = root_ / "images";
    if (config_.names.empty()) find_name_list();
    layout_.names = config_.names;
    layout_.pose = config_.pose;
    if (const auto shape = config_.pose.find("kpt_shape"); shape != config_.pose.end())
      layout_.keypoint_values = size_t{shape->second[0]} * shape->second[1];
  }

  YoloLayout find() {
    for (const fs::path& file : files_) {
      // Darknet lists each split's pictures in a file named for it.
      if (!config_.splits.empty() || !has_extension(file, ".txt") || file.parent_path() != root_)
        continue;
      const std::string split = split_in_folders(file.stem());
      if (!split.empty() && !starts_like_a_row(file)) add_list(split, file);
    }
    pair_files();
    return std::move(layout_);
  }

 private:
  void add_files(const fs::path& folder) {
    if (std::ranges::any_of(listed_, [&](const fs::path& done) { return is_below(folder, done); }))
      return;
    listed_.push_back(folder);
    std::vector<fs::path> files =
        folder == input_.path ? input_.files : list_files(folder, *input_.job);
    // A folder that was listed before may lie inside this one.
    std::erase_if(files_, [&](const fs::path& file) { return is_below(file, folder); });
    std::ranges::move(files, std::back_inserter(files_));
  }

  // Paths in data.yaml often come from another machine, so leading folders are dropped until
  // something is there. The data set's own folder goes first: a copy must not read the original.
  std::optional<fs::path> resolve(const fs::path& entry) const {
    std::vector<fs::path> candidates;
    const auto add = [&](const fs::path& path) {
      candidates.push_back(portable_path((root_ / path).string()));
    };
    const fs::path written = portable_path((config_.path / entry).string());
    fs::path rest;
    for (auto part = written.end(); part != written.begin();) {
      rest = *--part / rest;
      if (rest.is_relative() && *part != "..") add(rest);
    }
    std::ranges::reverse(candidates);
    // As written goes first if that stays inside, and last if not.
    add(written);
    if (written.is_relative() && *written.begin() == ".." && fs::exists(candidates.back()))
      return candidates.back();
    for (const fs::path& candidate : candidates) {
      if (fs::exists(candidate) || fs::is_directory(labels_twin(candidate))) return candidate;
    }
    return std::nullopt;
  }

  void read_declaration(const std::vector<fs::path>& found) {
    if (found.size() > 1) {
      std::vector<std::string> names;
      names.reserve(found.size());
      for (const fs::path& file : found) names.push_back(name_below(file, root_));
      fail("several files in '", root_.string(),
           "' declare a YOLO data set; read one of them: ", comma_separated(names));
    }
    layout_.origin = found.front();
    root_ = layout_.origin.parent_path();
    config_ = read_yolo_config(layout_.origin);
    if (!config_.names.empty()) layout_.class_list = layout_.origin;
    std::vector<std::pair<std::string, fs::path>> resolved;
    for (const auto& [split, entry] : config_.splits) {
      if (const auto path = resolve(entry)) {
        resolved.emplace_back(split, *path);
      } else {
        layout_.missing_splits.push_back(split);
        layout_.flaws.push_back(
            concat("the ", split, " split, '", entry.string(), "', does not exist"));
      }
    }
    // The root must hold every split, also where the file lies apart from them.
    for (const auto& [split, path] : resolved) {
      if (!is_below(path, root_)) root_ = portable_path((root_ / config_.path).string());
      while (!is_below(path, root_)) root_ = root_.parent_path();
    }
    if (config_.splits.empty() || root_ == layout_.origin.parent_path()) add_files(root_);
    for (const auto& [split, path] : resolved) {
      if (fs::is_regular_file(path)) {
        add_files(path.parent_path());
        add_list(split, path);
      } else {
        add_files(path);
        add_files(labels_twin(path));
        split_folders_.emplace_back(folder_key(path.lexically_relative(root_)), split);
      }
    }
  }

  void find_name_list() {
    std::vector<fs::path> lists;
    std::ranges::copy_if(files_, std::back_inserter(lists), is_name_list);
    if (is_name_list(input_.path)) lists = {input_.path};
    for (const fs::path& list : lists) {
      const auto names = read_yolo_config(list).names;
      if (list != lists.front() && names != config_.names) {
        fail("'", lists.front().string(), "' and '", list.string(),
             "' name the classes differently; read one of them");
      }
      config_.names = names;
    }
    // With several, a change to one would set them at odds.
    if (lists.size() == 1) layout_.class_list = lists.front();
  }

  void add_list(const std::string& split, const fs::path& list) {
    layout_.split_lists.emplace_back(split, list);
    const std::string text = read_text(list);
    for (const std::string_view line : lines_of(text)) {
      if (!line.empty()) listed_pictures_.emplace_back(portable_path(line), split);
    }
  }

  // A list's paths start anywhere, so each is matched by its longest end that is a known key.
  void assign_listed_splits(const std::map<std::string, Files>& keys) {
    for (const auto& [path, split] : listed_pictures_) {
      std::string key = key_of(path);
      while (!keys.contains(key) && key.contains('/')) key.erase(0, key.find('/') + 1);
      if (keys.contains(key)) {
        splits_by_key_[key].push_back(split);
      } else {
        layout_.flaws.push_back(concat("'", path.string(), "' is listed for ", split,
                                       ", but has no picture and no label file"));
      }
    }
  }

  std::vector<std::string> declared_splits(const std::string& key) {
    std::vector<std::string> splits;
    if (const auto listed = splits_by_key_.find(key); listed != splits_by_key_.end())
      splits = listed->second;
    for (const auto& [folder, split] : split_folders_) {
      if (key.starts_with(folder)) splits.push_back(split);
    }
    splits.erase(std::ranges::unique(splits).begin(), splits.end());
    return splits;
  }

  std::map<std::string, Files> group_files() const {
    std::map<std::string, Files> groups;
    std::unordered_map<std::string, std::set<std::string>> keys_by_stem;
    std::unordered_map<std::string_view, std::string> key_of_folder;
    for (const fs::path& file : files_) {
      const auto [folder, is_new] = key_of_folder.try_emplace(
          std::string_view(file.native()).substr(0, file.native().rfind('/')));
      if (is_new) folder->second = folder_key(file.lexically_relative(root_).parent_path());
      const std::string key = folder->second + std::string(stem_of(file));
      if (is_picture(file) && !input_.image_root) groups[key].pictures.push_back(file);
      if (has_extension(file, ".txt") && !is_name_list(file)) {
        groups[key].labels.push_back(file);
        if (input_.image_root) keys_by_stem[file.stem().string()].insert(key);
      }
      input_.job->checkpoint();
    }
    if (!input_.image_root) return groups;
    for (const fs::path& file : list_files(*input_.image_root, *input_.job)) {
      if (!is_picture(file)) continue;
      std::string key =
          key_of(file.lexically_relative(is_below(file, root_) ? root_ : *input_.image_root));
      const std::set<std::string>& namesakes = keys_by_stem[file.stem().string()];
      if (!namesakes.contains(key) && namesakes.size() == 1 &&
          groups[*namesakes.begin()].pictures.empty() &&
          (!key.contains('/') || !namesakes.begin()->contains('/'))) {
        key = *namesakes.begin();
      }
      groups[key].pictures.push_back(file);
    }
    return groups;
  }

  void pair_files() {
    std::map<std::string, Files> groups = group_files();
    // A text file without a picture is a label file only if it looks like one.
    std::erase_if(groups, [this](const auto& entry) {
      const Files& files = entry.second;
      return files.pictures.empty() &&
             !is_in_labels_folder(files.labels.front().lexically_relative(root_)) &&
             !starts_like_a_row(files.labels.front());
    });
    assign_listed_splits(groups);
    layout_.images.reserve(groups.size());
    const bool declared = !split_folders_.empty() || !listed_pictures_.empty();
    for (const auto& [key, files] : groups) {
      const std::vector<std::string> splits = declared_splits(key);
      // Such as the plots of a training run.
      if (declared && splits.empty() && files.labels.empty()) continue;
      if (files.labels.size() > 1) {
        fail("'", files.labels[0].string(), "' and '", files.labels[1].string(),
             "' describe the same picture; remove one");
      }
      add_images(key, files, splits, declared);
      input_.job->checkpoint();
    }
    if (layout_.images.empty())
      fail("found no pictures and no label files for '", layout_.origin.string(), "'");
  }

  void add_images(const std::string& key, const Files& files,
                  const std::vector<std::string>& splits, bool declared) {
    DatasetImage image;
    if (!files.labels.empty()) image.file = files.labels.front();
    image.normalised = true;
    if (!splits.empty()) image.split = splits.front();
    if (!declared) image.split = split_in_folders(root_.filename() / fs::path(key).parent_path());
    if (declared && splits.empty()) add_flaw(image.flaw, "it is in none of the declared splits");
    if (splits.size() > 1)
      add_flaw(image.flaw, "it is declared in several splits: " + comma_separated(splits));
    if (files.pictures.size() > 1) {
      add_flaw(
          image.flaw,
          concat(files.pictures.size(),
                 " pictures have this name but for their extension, and share one label file"));
    }
    if (files.pictures.empty()) {
      image.name = name_below(root_ / key, root_);
      layout_.images.push_back(image);
    }
    for (const fs::path& picture : files.pictures) {
      const fs::path& usual = is_below(picture, pictures_folder_) ? pictures_folder_ : root_;
      image.picture = picture;
      image.name = name_below(picture, input_.image_root ? *input_.image_root : usual);
      layout_.images.push_back(image);
    }
  }

  const Input& input_;
  fs::path root_;
  fs::path pictures_folder_;
  YoloConfig config_;
  YoloLayout layout_;
  std::vector<fs::path> listed_;
  std::vector<fs::path> files_;
  // Each with its split.
  std::vector<std::pair<std::string, std::string>> split_folders_;
  std::vector<std::pair<fs::path, std::string>> listed_pictures_;
  std::unordered_map<std::string, std::vector<std::string>> splits_by_key_;
};

}  // namespace

fs::path labels_twin(const fs::path& folder) {
  if (folder.filename() == "images") return folder.parent_path() / "labels";
  return folder.has_relative_path() ? labels_twin(folder.parent_path()) / folder.filename()
                                    : folder;
}

std::vector<fs::path> find_yolo(const Input& input) {
  std::vector<fs::path> declarations;
  std::ranges::copy_if(input.files, std::back_inserter(declarations),
                       input.is_folder() ? declares_dataset : is_yaml);
  if (!declarations.empty()) return declarations;
  for (const fs::path& file : input.files) {
    const bool label_file =
        has_extension(file, ".txt") && !is_name_list(file) &&
        (is_in_labels_folder(file.lexically_relative(input.folder)) || starts_like_a_row(file));
    if (label_file || (!input.is_folder() && (is_name_list(file) || has_extension(file, ".data"))))
      return {file};
    input.job->checkpoint();
  }
  return {};
}

YoloLayout yolo_layout(const Input& input, const std::vector<fs::path>& found) {
  return LayoutFinder(input, found).find();
}

}  // namespace scene::formats
