#pragma once

#include <string>
#include <string_view>

namespace scene {

// What follows the kind in a model of format 1, as format 2 has it: a layout, and then values.
std::string convert_version1(std::string_view kind, std::string_view values);

}  // namespace scene
