#include "core/patch/patch.h"

#include "core/formats/files.h"
#include "core/formats/read/reader.h"
#include "core/merge/images.h"
#include "core/merge/objects.h"
#include "core/patch/objects.h"

namespace scene::patch {
namespace {

using formats::Dataset;
using formats::DatasetImage;
using merge::KnownImage;

constexpr std::array kFormats{&kCocoFormat, &kCsvFormat, &kFolderFormat, &kVocFormat, &kYoloFormat};

// A folder may hold several formats, but the files that were read show which one was meant.
std::string format_as_read(const fs::path& path, const std::vector<KnownImage>& known) {
  const auto described =
      std::ranges::find_if(known, [](const KnownImage& image) { return !image.file.empty(); });
  if (described == known.end()) return fs::is_directory(path) ? "folder" : "auto";
  return formats::has_extension(described->file, ".txt") ? "yolo" : "auto";
}

// Sets one data set's edits beside its files as they are now.
class Drafter {
 public:
  Drafter(const DatasetEdits& edits, const Rereading& rereading, merge::Memory& memory,
          Patch& patch, Job& job)
      : edits_(edits),
        memory_(memory),
        patch_(patch),
        job_(job),
        known_(memory.images(edits.origin.id)),
        folders_(edits.path),
        dataset_(std::move(formats::read_datasets({.path = edits.path,
                                                   .format = rereading.format.value_or(
                                                       format_as_read(edits.path, known_)),
                                                   .image_root = rereading.image_root,
                                                   .corpus = [] { return formats::KnownCorpus(); }},
                                                  job)
                               .front())) {}

  void write(const std::map<std::string, int64_t>& numbers, Files& files) {
    const auto* const* format = std::ranges::find(kFormats, dataset_.format, &Format::name);
    if (format == kFormats.end()) {
      refuse_all(concat(formats::in_quotes(edits_.path), " is in the format ", dataset_.format,
                        ", into which edits cannot be written. Write the data set anew with ",
                        "scene_export, or with sqlite-scene export"));
      return;
    }
    format_ = *format;
    Draft draft{dataset_, {}, {}, numbers, {}, files};
    match_images();
    if (format_->numbers_classes) restore_class_names();
    list_renames(draft);
    job_.begin("comparing with the files", known_.size());
    for (const KnownImage& known : known_) {
      add_image(known, draft);
      job_.advance();
    }
    if (format_->numbers_classes) rename_all(new_names_);
    if (patch_.refusal.empty()) format_->write(draft);
    // An edit that cannot be written is no reason to refuse a file that has been given the others.
    for (const auto& [pending, known] : overtaken_) {
      if (!pending->problem.empty()) continue;
      refuse_changed(*known);
      pending->problem = patch_.refusal;
    }
  }

 private:
  Pending& note(int64_t image_id, std::optional<int64_t> region_id, std::string change) {
    return patch_.pending.emplace_back(image_id, edits_.images.at(image_id).name, region_id,
                                       std::move(change));
  }

  void refuse_all(const std::string& why) {
    patch_.refusal = why;
    for (const auto& [id, image] : edits_.images) {
      if (image.objects.empty()) note(id, {}, "change the image").problem = why;
      for (const ObjectEdit& edit : image.objects)
        note(id, edit.region_id, describe(edit)).problem = why;
    }
  }

  void match_images() {
    const merge::Origin origin{edits_.origin.path, edits_.origin.digest, edits_.origin, {}};
    merge::ImageMatch match({&dataset_, 1}, {&origin, 1}, {&folders_, 1}, memory_);
    pictures_ = match.pictures();
    const bool may_have_moved =
        std::ranges::any_of(match.not_found(edits_.origin.id), [&](const KnownImage* known) {
          return !known->deleted && edits_.images.contains(known->image_id);
        });
    for (size_t index = 0; index < dataset_.images.size(); ++index) {
      if (may_have_moved && match.known(0, index) == nullptr) {
        if (const auto facts = formats::read_picture(dataset_.images[index], pictures_).facts)
          match.match_by_picture(0, index, facts->digest);
      }
      if (const KnownImage* known = match.known(0, index))
        found_[known->image_id] = &dataset_.images[index];
      job_.checkpoint();
    }
  }

  // A run that was stopped may have renamed classes already. Objects are known by their old names.
  void restore_class_names() {
    std::map<std::string, std::string> old_names;
    for (const Rename& rename : edits_.renames) {
      new_names_[rename.as_read] = rename.now;
      if (is_listed(rename.number, rename.now)) old_names[rename.now] = rename.as_read;
    }
    for (const auto& [now, as_read] : old_names) renamed_already_.insert(as_read);
    // A class that has been added under such an old name makes way, by a name that no file has.
    for (const std::string& name : renamed_already_) {
      if (old_names.emplace(name, '\0' + name).second) new_names_['\0' + name] = name;
    }
    rename_all(old_names);
  }

  bool is_listed(std::optional<int64_t> number, const std::string& name) const {
    return std::ranges::any_of(dataset_.labels, [&](const formats::DatasetLabel& label) {
      return label.number == number && label.name == name;
    });
  }

  void rename_all(const std::map<std::string, std::string>& names) {
    if (names.empty()) return;
    for (formats::DatasetLabel& label : dataset_.labels) rename(label.name, names);
    for (DatasetImage& image : dataset_.images) {
      for (DatasetObject& object : image.objects) rename(object.label, names);
    }
  }

  static void rename(std::string& label, const std::map<std::string, std::string>& names) {
    if (const auto found = names.find(label); found != names.end()) label = found->second;
  }

  void list_renames(Draft& draft) {
    for (const Rename& rename : edits_.renames) {
      if (renamed_already_.contains(rename.as_read) || !is_listed(rename.number, rename.as_read))
        continue;
      Pending& pending = patch_.pending.emplace_back();
      pending.change = concat("rename ", rename.as_read, " as ", rename.now);
      draft.renames.emplace_back(rename, &pending);
    }
  }

  // Returns whether the image and its objects are as they were read.
  bool settle(DatasetImage& image, const KnownImage& known, bool reads_picture,
              std::optional<Orientation>& turn) const {
    formats::FoundPicture picture;
    if (known.digest && (!reads_picture || image.picture.empty())) {
      picture.facts = known.facts.picture;
    } else {
      picture = formats::read_picture(image, pictures_);
    }
    const cv::Size2d stated(image.width, image.height);
    formats::settle_image(image, picture, known.frame);
    if (picture.facts && !stated.empty() && stated != cv::Size2d(image.width, image.height))
      turn = picture.facts->orientation;
    for (DatasetObject& object : image.objects)
      object.source = merge::source_under(edits_.source, object);
    return merge::version_of(image, picture.facts.transform([](const auto& facts) {
             return facts.digest;
           })) == known.version;
  }

  void refuse_changed(const KnownImage& known) {
    const fs::path own = folders_.path_of(known.file);
    const fs::path file = !own.empty() ? own
                          : fs::is_directory(edits_.path) || format_ == &kYoloFormat
                              ? folders_.path_of(known.picture_file)
                              : edits_.path;
    patch_.refusal =
        concat(formats::in_quotes(file), " has changed since it was read, for the image '",
               known.name, "'. Import the data set again, which merges the change");
  }

  void add_image(const KnownImage& known, Draft& draft) {
    DatasetImage* const image = found_[known.image_id];
    ImageChange change{
        &known, image, folders_.path_of(known.file), folders_.path_of(known.picture_file),
        false,  {}};
    for (fs::path file : {change.file, change.picture})
      draft.stems.insert(file.replace_extension());
    const auto edited = edits_.images.find(known.image_id);
    const bool shares_file = format_ == &kCocoFormat || format_ == &kCsvFormat;
    if (edited == edits_.images.end() && !shares_file) return;
    std::optional<Orientation> turn;
    const bool is_as_read =
        image != nullptr && settle(*image, known, edited != edits_.images.end(), turn);
    if (edited == edits_.images.end()) {
      if (!is_as_read) refuse_changed(known);
      return;
    }
    const ImageEdit& edit = edited->second;
    if (edit.differs_otherwise || edit.resized) {
      note(known.image_id, {}, "change the image").problem =
          "an image's name, size, attributes and picture are not written";
    }
    if (edit.deleted) {
      // A run that was stopped has taken away its files one by one.
      const bool is_described = image != nullptr && (shares_file || !image->file.empty());
      const bool has_picture = !change.picture.empty() && fs::exists(change.picture);
      if (image != nullptr && !is_as_read && (is_described || change.file.empty()))
        refuse_changed(known);
      if (!is_described && !has_picture) return;
      change.deleted = true;
      change.pending = &note(known.image_id, {}, "delete the image");
    } else if (edit.split) {
      change.split = edit.split;
      change.pending = &note(known.image_id, {}, concat("move to the split '", *edit.split, "'"));
    }
    if (!edit.objects.empty()) add_objects(edit, is_as_read, turn, change);
    if (change.pending != nullptr || !change.objects.empty())
      draft.images.push_back(std::move(change));
  }

  void add_objects(const ImageEdit& edit, bool is_as_read, std::optional<Orientation> turn,
                   ImageChange& change) {
    const KnownImage& known = *change.known;
    if (change.image == nullptr) {
      // An image without a picture is lost to the reader once its file is empty.
      if (std::ranges::any_of(edit.objects, [](const auto& own) { return own.now.has_value(); }))
        refuse_changed(known);
      return;
    }
    FileObjects objects(*change.image, merge::match_objects(*change.image, &known, memory_, job_),
                        new_names_, *format_);
    for (const ObjectEdit& object : edit.objects) {
      std::string problem = edit.resized ? "its image has another size than the files give it"
                                         : objection(object, *format_, turn.has_value());
      if (problem.empty() && objects.have(object, is_as_read)) continue;
      Pending& pending = note(known.image_id, object.region_id, describe(object));
      pending.problem = std::move(problem);
      if (!pending.problem.empty()) continue;
      std::optional<Change> made = objects.change_for(object, turn);
      if (!is_as_read || !made) overtaken_.emplace_back(&pending, &known);
      if (made) change.objects.emplace_back(std::move(*made)).pending = &pending;
    }
  }

  const DatasetEdits& edits_;
  merge::Memory& memory_;
  Patch& patch_;
  Job& job_;
  std::vector<KnownImage> known_;
  merge::Folders folders_;
  Dataset dataset_;
  const Format* format_ = nullptr;
  formats::KnownPictures pictures_;
  // By id.
  std::unordered_map<int64_t, DatasetImage*> found_;
  std::map<std::string, std::string> new_names_;
  std::set<std::string> renamed_already_;
  // Edits of images that have changed in the files.
  std::vector<std::pair<Pending*, const KnownImage*>> overtaken_;
};

}  // namespace

fs::path folder_of_dataset(const fs::path& path) {
  const fs::path folder = fs::is_directory(path) ? path : path.parent_path();
  // Its pictures are then beside this folder.
  return formats::equal_but_for_case(formats::filename_of(folder), "annotations")
             ? folder.parent_path()
             : folder;
}

std::vector<std::string> new_labels(const Draft& draft) {
  std::set<std::string> wanted;
  for (const ImageChange& image : draft.images) {
    for (const auto& [was, now, pending] : image.objects) {
      if (now && (!was || was->label != now->label)) wanted.insert(now->label);
    }
  }
  for (const formats::DatasetLabel& label : draft.dataset.labels) wanted.erase(label.name);
  std::vector labels(std::from_range, wanted);
  std::ranges::sort(labels, {}, [&](const std::string& name) { return draft.numbers.at(name); });
  return labels;
}

Patch make_patch(std::span<const DatasetEdits> datasets, const fs::path& folder,
                 const Rereading& rereading, const std::map<std::string, int64_t>& numbers,
                 merge::Memory& memory, Job& job) {
  Patch patch;
  Files files(folder);
  for (const DatasetEdits& edits : datasets) {
    if (!edits.images.empty() || !edits.renames.empty())
      Drafter(edits, rereading, memory, patch, job).write(numbers, files);
  }
  if (patch.refusal.empty()) patch.files = files.changes();
  return patch;
}

}  // namespace scene::patch
