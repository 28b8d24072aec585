#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/corpus/labels.h"
#include "core/corpus/scene.h"

namespace scene {

// How often each label is given.
using LabelUses = std::map<std::string, int64_t>;

// Adds the image's tags, and the labels of its regions that are no crowds.
void count_labels(const ImageScenes& image, LabelUses& uses);

LabelUses unknown_labels(const Labels& known, LabelUses uses);

// Fails, naming the labels, if most that are given are unknown. They must be so in the whole
// database too, since a few chosen images can have only new labels by chance.
void require_known_labels(const Labels& known, const LabelUses& chosen,
                          const std::function<LabelUses()>& whole_database);

}  // namespace scene
