#pragma once

#include "core/merge/objects.h"
#include "core/patch/format.h"

namespace scene::patch {

// Such as "relabel cat as dog".
std::string describe(const ObjectEdit& edit);

// Why the format cannot hold it, or nothing. `is_turned` says that the file's frame is not the
// displayed one.
std::string objection(const ObjectEdit& edit, const Format& format, bool is_turned);

// The objects that the files now have for one image, by which of the database's they are.
class FileObjects {
 public:
  // The image is settled. `new_names` are those of numbered classes, and must outlive this.
  FileObjects(const formats::DatasetImage& image, const merge::ObjectMatch& match,
              const std::map<std::string, std::string>& new_names, const Format& format);

  // Whether the files have the edit already, or it is too small for them. No object answers for two
  // edits. While the image is as it was read, an object without a key was left out of the import.
  bool have(const ObjectEdit& edit, bool is_as_read);
  // Nothing if its object is no longer as it was read. `turn` leads from the file's frame to the
  // displayed one.
  std::optional<Change> change_for(const ObjectEdit& edit, std::optional<Orientation> turn) const;

 private:
  DatasetObject edited(DatasetObject filed, const DatasetObject& as_read,
                       const DatasetObject& now) const;
  std::string name_now(const std::string& label) const;
  bool are_alike(const DatasetObject& filed, const DatasetObject& wanted) const;

  cv::Size2d frame_;
  const Format& format_;
  const std::map<std::string, std::string>& new_names_;
  std::map<uint64_t, DatasetObject> as_read_;
  std::vector<DatasetObject> others_;
  // The keys that those had.
  std::set<std::optional<uint64_t>> changed_;
};

}  // namespace scene::patch
