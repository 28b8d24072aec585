#pragma once

#include "core/features/groups/groups.h"

namespace scene::groups {

// Where many pictures overlap, drops the links between those that share only the backdrop.
void drop_backdrops(const Summaries& pictures, const ImageSource& image_of,
                    std::vector<Link>& links, Job& job);

}  // namespace scene::groups
