#pragma once

#include <functional>
#include <string>

#include "core/features/backbone/transformer.h"

namespace scene::backbone {

// The bytes of one of a folder's files. It fails on a missing one, unless that is optional.
using FileReader = std::function<std::string(const std::string& name, bool is_optional)>;

// From the files that the Hugging Face hub has for a DINOv2 model.
Transformer read_dinov2(const FileReader& read, Job& job);

}  // namespace scene::backbone
