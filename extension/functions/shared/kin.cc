#include "extension/functions/shared/kin.h"

#include "extension/store/audit_records.h"

namespace scene::sql {

std::unordered_map<int64_t, Kin> kin_of_images(SceneWork& work) {
  AuditRecords records(work.connection().db);
  // Every source, so that the option changes no group.
  StoredCorpus whole(work.connection().db, {});
  const audit::Kinship kinship = audit::find_kinship(
      {whole, records, nullptr, work.connection().kept<groups::Caches>(), work.job()});
  const auto& images = kinship.images;
  std::vector<int64_t> lowest(images.size(), INT64_MAX);
  for (size_t place = 0; place < images.size(); ++place) {
    int64_t& id = lowest[kinship.groups.first_of[place]];
    id = std::min(id, images[place].id);
  }
  std::unordered_map<int64_t, Kin> kin;
  for (size_t place = 0; place < images.size(); ++place) {
    const size_t original = kinship.original_of[place];
    kin[images[place].id] = {lowest[kinship.groups.first_of[place]],
                             original == place ? Value() : Value(images[original].id)};
  }
  return kin;
}

}  // namespace scene::sql
