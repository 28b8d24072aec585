#pragma once

#include "core/learning/folded_network.h"

namespace scene::vsim {

// What is learnt about boxes that may be no objects: our own candidates, and a detector's.
struct Detector {
  // Empty without pictures. See proposals.h.
  FoldedNetwork objectness;
  // Weights for claim_features(): a row for each fold, and a last one. See rescoring.h.
  Matrix rescoring;
};

}  // namespace scene::vsim
