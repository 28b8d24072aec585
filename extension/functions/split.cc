#include "core/corpus/splitting.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/kin.h"

namespace scene::sql {
namespace {

std::unique_ptr<Scan> open_split(const TableCall& call) {
  Options options(call.arguments.options(1));
  const double val = options.real("val", 0.1, 0, 1);
  const double test = options.real("test", 0.1, 0, 1);
  if (val + test >= 1) fail("val and test must leave a share for train");
  std::vector<const char*> names;
  std::vector<double> shares;
  for (const auto& [name, share] :
       {std::pair("train", 1 - val - test), {"val", val}, {"test", test}}) {
    if (share == 0) continue;
    names.push_back(name);
    shares.push_back(share);
  }
  const uint64_t seed = options.seed();
  const bool has_model = !std::holds_alternative<Null>(call.arguments[0]);
  SceneWork work(call, options, has_model ? StoredModel::kWithLooks : 0);
  const auto kin = kin_of_images(work);
  std::unordered_map<int64_t, size_t> places;
  std::vector<SplitGroup> groups;
  std::vector<size_t> group_of_row;
  std::vector<Values> rows;
  for (const int64_t id : work.corpus().image_ids()) {
    const ImageScenes image = work.corpus().image(id);
    const size_t place =
        places.emplace(kin.contains(id) ? kin.at(id).group_id : id, places.size()).first->second;
    groups.resize(places.size());
    ++groups[place].images;
    for (const std::string& label : given_labels(image)) ++groups[place].labels[label];
    group_of_row.push_back(place);
    rows.push_back({id, image.front().image});
    work.job().checkpoint();
  }
  const std::vector<size_t> splits = stratify(groups, shares, seed, work.job());
  for (size_t row = 0; row < rows.size(); ++row)
    rows[row].emplace_back(names[splits[group_of_row[row]]]);
  return scan_of(std::move(rows));
}

}  // namespace

TableFunction scene_split() {
  return {.name = "scene_split",
          .columns = {"image_id INTEGER", "image TEXT", "split TEXT"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_split};
}

}  // namespace scene::sql
