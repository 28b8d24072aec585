#include "core/features/backbone/embedding.h"

#include <bit>
#include <cstring>

#include "core/base/hash.h"

namespace scene::backbone {
namespace {

struct Head {
  uint64_t check = 0;
  int32_t width = 0;
  int32_t height = 0;
  int32_t across = 0;
  int32_t down = 0;
};

constexpr Index kHalf = 16;
constexpr float kMiddle = 7.5F;
using Values = Eigen::Array<float, 1, 2 * kHalf>;

struct Run {
  uint16_t step_bits = 0;
  std::array<uint8_t, kHalf> halves{};

  float step() const { return std::bit_cast<float>(uint32_t{step_bits} << 16); }

  static Run of(const Values& values) {
    // The outermost levels lie half a step inside the largest value.
    const float wanted = std::max(values.abs().maxCoeff(), 1e-20F) / (kMiddle + 0.5F);
    Run run{static_cast<uint16_t>(std::bit_cast<uint32_t>(wanted) >> 16)};
    const Eigen::Array<int, 1, 2 * kHalf> levels =
        (values / run.step() + (kMiddle + 0.5F)).max(0).min(2 * kMiddle).cast<int>();
    for (Index i = 0; i < kHalf; ++i) run.halves[i] = levels(i) | levels(kHalf + i) << 4;
    return run;
  }

  Values values() const {
    Values levels;
    for (Index i = 0; i < kHalf; ++i) {
      levels(i) = static_cast<float>(halves[i] & 15);
      levels(kHalf + i) = static_cast<float>(halves[i] >> 4);
    }
    return (levels - kMiddle) * step();
  }
};

Index runs_of(Index length) { return (length + 2 * kHalf - 1) / (2 * kHalf); }

uint64_t check_of(std::string_view bytes, uint64_t key) {
  return hash_of(key, bytes.substr(sizeof(Head::check)));
}

}  // namespace

std::string pack(const Tokens& tokens, uint64_t key) {
  const Index length = tokens.whole.cols();
  const Head head{0, tokens.picture.width, tokens.picture.height, tokens.grid.width,
                  tokens.grid.height};
  std::string bytes(reinterpret_cast<const char*>(&head), sizeof head);
  bytes.append(reinterpret_cast<const char*>(tokens.whole.data()),
               cells(tokens.whole).size_bytes());
  Row padded = Row::Zero(runs_of(length) * 2 * kHalf);
  for (const auto& patch : tokens.patches.rowwise()) {
    padded.head(length) = patch - tokens.whole.row(1);
    for (Index first = 0; first < length; first += 2 * kHalf) {
      const Run run = Run::of(padded.segment<2 * kHalf>(first));
      bytes.append(reinterpret_cast<const char*>(&run), sizeof run);
    }
  }
  const uint64_t check = check_of(bytes, key);
  std::memcpy(bytes.data(), &check, sizeof check);
  return bytes;
}

std::optional<Tokens> unpack(std::string_view bytes, uint64_t key, Index length,
                             bool with_patches) {
  Head head;
  Tokens tokens{{}, {}, Matrix(2, length), {}};
  const size_t start = sizeof head + cells(tokens.whole).size_bytes();
  if (bytes.size() < start) return std::nullopt;
  std::memcpy(static_cast<void*>(&head), bytes.data(), sizeof head);
  const Index patches = Index{head.across} * head.down;
  if (head.check != check_of(bytes, key) ||
      std::min({head.width, head.height, head.across, head.down}) <= 0 ||
      std::cmp_not_equal((bytes.size() - start) / sizeof(Run) / runs_of(length), patches))
    return std::nullopt;
  tokens.picture = {head.width, head.height};
  tokens.grid = {head.across, head.down};
  std::memcpy(tokens.whole.data(), bytes.data() + sizeof head, start - sizeof head);
  if (!with_patches) return tokens;
  tokens.patches.resize(patches, length);
  Row padded(runs_of(length) * 2 * kHalf);
  const char* next = bytes.data() + start;
  for (auto patch : tokens.patches.rowwise()) {
    for (Index first = 0; first < length; first += 2 * kHalf, next += sizeof(Run)) {
      Run run;
      std::memcpy(static_cast<void*>(&run), next, sizeof run);
      padded.segment<2 * kHalf>(first) = run.values();
    }
    patch = padded.head(length) + tokens.whole.row(1);
  }
  return tokens;
}

}  // namespace scene::backbone
