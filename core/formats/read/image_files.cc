#include "core/formats/read/image_files.h"

#include <algorithm>

#include "core/formats/files.h"
#include "core/formats/read/picture_search.h"

namespace scene::formats {
namespace {

bool is_annotations_name(const fs::path& folder) {
  constexpr std::array kNames{"annotations", "annotation", "annots", "labels", "xml", "xmls"};
  return std::ranges::contains(kNames, lower_case(folder.filename().string()));
}

class ImagePlacer {
 public:
  ImagePlacer(const Input& input, bool trusts_stated_name)
      : input_(input), trusts_stated_name_(trusts_stated_name) {}

  void place(DatasetImage& image, const fs::path& file) {
    const fs::path stated = portable_path(image.name);
    if (image.extract_picture != nullptr) {
      image.picture = file;
    } else {
      image.picture = find_picture(file, stated);
    }
    if (image.picture.empty() || image.picture == file) {
      // A stated name may be left over from a file that was copied or renamed.
      fs::path name = file.stem();
      if (is_picture(stated) && !is_picture(name)) name += stated.extension();
      image.name = name_below(input_.folder / subfolders(file) / name, input_.folder);
    } else if (input_.image_root) {
      image.name = name_below(image.picture, *input_.image_root);
    } else {
      const bool is_inside = is_below(image.picture, input_.folder);
      const fs::path folders = subfolders(is_inside ? image.picture : file);
      image.name = name_below(input_.folder / folders / image.picture.filename(), input_.folder);
    }
    const fs::path named =
        is_annotations_name(input_.folder) ? input_.folder.parent_path() : input_.folder;
    if (image.split.empty())
      image.split = split_in_folders(file.parent_path().lexically_relative(named.parent_path()));
  }

 private:
  // The folders on the way to a file, but for those that keep pictures and annotations apart.
  fs::path subfolders(const fs::path& file) const {
    fs::path kept;
    for (const fs::path& part : file.lexically_relative(input_.folder).parent_path()) {
      if (!is_annotations_name(part) && !std::ranges::contains(kPictureFolders, part.string()))
        kept /= part;
    }
    return kept;
  }

  std::vector<fs::path> likely_folders(const fs::path& file) const {
    if (input_.image_root) return {*input_.image_root / subfolders(file), *input_.image_root};
    const fs::path own = file.parent_path();
    std::vector<fs::path> folders{own};
    const fs::path twin = annotations_folder(file);
    for (const char* name : kPictureFolders) {
      if (!twin.empty())
        folders.push_back(
            (twin.parent_path() / name / file.lexically_relative(twin)).parent_path());
    }
    for (const fs::path& base : {own, own.parent_path()}) {
      for (const char* name : kPictureFolders) folders.push_back(base / name);
    }
    if (twin == own) folders.push_back(own.parent_path());
    std::erase_if(folders, [](const fs::path& folder) { return !fs::is_directory(folder); });
    return folders;
  }

  fs::path find_picture(const fs::path& file, const fs::path& stated) {
    if (trusts_stated_name_ && !input_.image_root && is_picture(stated)) {
      // It may be in a neighbouring folder, and no farther off.
      const fs::path written = (file.parent_path() / stated).lexically_normal();
      if (stated.is_relative() && is_below(written, file.parent_path().parent_path())) {
        if (fs::path found = search_.at(written); !found.empty()) return found;
      }
    }
    std::vector<fs::path> names{file.stem()};
    if (is_picture(stated)) {
      names.insert(names.begin(), file.stem().concat(stated.extension().string()));
      names.insert(trusts_stated_name_ ? names.begin() : names.end(), stated.filename());
    }
    const auto [folders, is_new] = folders_.try_emplace(file.parent_path());
    if (is_new) folders->second = likely_folders(file);
    for (const fs::path& name : names) {
      for (const fs::path& folder : folders->second) {
        if (fs::path found = search_.at(folder / name); !found.empty()) return found;
      }
    }
    return {};
  }

  const Input& input_;
  bool trusts_stated_name_;
  PictureSearch search_;
  std::map<fs::path, std::vector<fs::path>> folders_;
};

}  // namespace

Dataset read_image_files(const Input& input, const ImageFiles& format) {
  Dataset dataset;
  dataset.origin = input.path;
  ImagePlacer placer(input, format.trusts_stated_name);
  // Pictures have absolute paths, so that one map serves for them and for names.
  std::map<fs::path, fs::path> described_by;
  input.job->begin("reading annotations", input.files.size());
  for (const fs::path& file : input.files) {
    input.job->advance();
    if (input.is_folder() && !has_extension(file, format.extension)) continue;
    std::optional<DatasetImage> image = format.read(file);
    if (!image) {
      if (!input.is_folder()) fail(in_quotes(file), " does not describe an image in this format");
      dataset.flaws.push_back(
          concat("'", name_below(file, input.folder), "' is of another format, and was not read"));
      continue;
    }
    image->file = file;
    placer.place(*image, file);
    for (const fs::path& key : {fs::path(image->name), image->picture}) {
      if (!key.empty() && !described_by.emplace(key, file).second) {
        fail(in_quotes(described_by[key]), " and ", in_quotes(file), " both describe the image ",
             in_quotes(key), "; read one of them");
      }
    }
    dataset.images.push_back(std::move(*image));
  }
  return dataset;
}

fs::path annotations_folder(const fs::path& file) {
  fs::path folder = file.parent_path();
  while (folder.has_relative_path() && !is_annotations_name(folder)) folder = folder.parent_path();
  return folder.has_relative_path() ? folder : fs::path();
}

}  // namespace scene::formats
