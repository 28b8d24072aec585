#pragma once

#include <stdexcept>

#include "core/base/text.h"

namespace scene {

// A failure that a user can cause. The message names the cause and is shown as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(concat(parts...));
}

}  // namespace scene
