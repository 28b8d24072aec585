#pragma once

#include <cstddef>
#include <cstdint>

// Input past one of these is refused. docs/limits.md lists them for users.
namespace scene::limits {

// Decoded, such a picture takes 600 MB.
constexpr int64_t kPixels = 200'000'000;
// SQLite's default cap on one value is 10^9 bytes.
constexpr size_t kValueBytes = 999'000'000;
// COCO's and LVIS's largest files have about 1 GB, and Open Images' 2.3 GB.
constexpr size_t kAnnotationFileBytes = 4'000'000'000;
// Of JSON and XML. No annotation format nests deeper than about eight levels.
constexpr int kNesting = 64;
// Held at once: the whole of a small file, or one entry of a list in a large one.
constexpr size_t kJsonValues = 20'000'000;
// Of one region. A traced outline has a few thousand.
constexpr size_t kPolygonPoints = 1'000'000;
// Open Images has 20,638.
constexpr size_t kLabelsInDataset = 1'000'000;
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
// DINOv2-large's weights have 1.2 GB.
constexpr size_t kBackboneFileBytes = 2'000'000'000;
// In pixels: the side of a backbone's patches, and that of the pictures as it sees them.
constexpr int kLeastPatch = 8;
constexpr int kPatch = 64;
constexpr int kResolution = 1792;

}  // namespace scene::limits
