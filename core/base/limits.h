#pragma once

#include <cstddef>
#include <cstdint>

// Input past one of these is refused. docs/formats.md lists them for users.
namespace scene::limits {

// Decoded, such a picture takes 600 MB.
constexpr int64_t kPixels = 200'000'000;
// SQLite's default cap on one value is 10^9 bytes.
constexpr size_t kValueBytes = 999'000'000;
// No annotation format nests deeper than about six levels.
constexpr int kJsonDepth = 64;
// Keeps coordinates, and their squares, finite as floats.
constexpr double kCoordinate = 1e9;
// Training holds several floats for every region and label.
constexpr size_t kLabels = 5'000;
// Finding each region's nearest fellows is quadratic.
constexpr size_t kRegionsInScene = 20'000;
constexpr int kVectorLength = 16'384;
constexpr size_t kVectorSpaces = 16;
// Of a model of counts. A topic's number is stored in 16 bits.
constexpr int kTopics = 10'000;
constexpr int kSuperTopics = 1'000;
// Of one term in one document. Sums of these stay far inside a float's range.
constexpr double kCount = 1e9;
constexpr double kLeastCount = 1e-9;
// Gibbs sampling counts in floats, which hold no larger whole number exactly.
constexpr int64_t kSampledTokensOfTerm = int64_t{1} << 24;
// Of what scene_crop and scene_draw are asked to make.
constexpr int kDrawnSide = 10'000;
constexpr int kThreads = 256;

}  // namespace scene::limits
