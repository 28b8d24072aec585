#pragma once

#include "core/base/random.h"
#include "core/models/locator/sight.h"

namespace scene::locator {

// Cuts up to a quarter off each side of the picture. People often skip the objects that the frame
// cuts off, and this makes boxed examples of them.
void crop_at_random(View& view, Drawn& drawn, Random& random);

}  // namespace scene::locator
