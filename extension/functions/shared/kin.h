#pragma once

#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {

struct Kin {
  // The lowest id among the group's images.
  int64_t group_id = 0;
  Value copy_of = {};
};

// By id, for every image of the database that has a picture.
std::unordered_map<int64_t, Kin> kin_of_images(SceneWork& work);

}  // namespace scene::sql
