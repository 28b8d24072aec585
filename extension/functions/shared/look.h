#pragma once

#include "core/base/limits.h"
#include "core/base/options.h"
#include "core/report/drawing.h"
#include "extension/binding/value.h"

namespace scene::sql {

// The options that scene_crop and scene_draw take.
struct Look {
  explicit Look(Options& options)
      : size(options.count("size", 0, 1, limits::kDrawnSide)),
        as_png(options.choice("format", "png", {"png", "jpeg"}) == "png") {}

  Value encode(const Canvas& canvas) const {
    return Blob{as_png ? encode_png(canvas.rgb()) : encode_jpeg(canvas.rgb())};
  }

  int size;
  bool as_png;
};

}  // namespace scene::sql
