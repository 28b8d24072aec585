#include "core/archive/model_blob.h"

#include <xxhash.h>

#include "core/archive/version1.h"
#include "core/base/limits.h"

namespace scene {
namespace {

constexpr std::string_view kMagic = "SCENEMDL";
constexpr uint32_t kFormatVersion = 2;
constexpr size_t kDigestAt = 12;
constexpr size_t kLengthAt = 28;
constexpr size_t kHeaderSize = 36;

std::string digest(std::string_view blob) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical,
                           XXH3_128bits(blob.data() + kLengthAt, blob.size() - kLengthAt));
  return {std::begin(canonical.digest), std::end(canonical.digest)};
}

}  // namespace

ArchiveWriter begin_model(const std::string& kind) {
  ArchiveWriter writer;
  writer.bytes = kMagic;
  writer.write(kFormatVersion);
  writer.bytes.resize(kHeaderSize);
  writer.write(kind);
  return writer;
}

std::string seal_model(std::string bytes) {
  const uint64_t length = bytes.size();
  if (length > limits::kValueBytes) {
    fail("the model takes ", length, " bytes; the limit is ", limits::kValueBytes);
  }
  std::memcpy(&bytes[kLengthAt], &length, sizeof length);
  bytes.replace(kDigestAt, kLengthAt - kDigestAt, digest(bytes));
  return bytes;
}

bool is_model_of_kind(std::string_view blob, const std::string& kind) {
  return blob.size() > kHeaderSize &&
         blob.substr(kHeaderSize).starts_with(begin_model(kind).bytes.substr(kHeaderSize));
}

std::string_view open_model(std::string_view blob, const std::string& kind,
                            std::string& converted) {
  if (!kMagic.starts_with(blob.substr(0, kMagic.size()))) {
    fail("the data is not a model made by scene_train");
  }
  if (blob.size() < kHeaderSize) fail("the model is cut off: it has ", blob.size(), " bytes");
  const auto version = ByteReader(blob.substr(kMagic.size())).number<uint32_t>();
  require_intact(version > 0, "its format version");
  if (version > kFormatVersion) {
    fail("the model has format version ", version, ", and this release reads up to version ",
         kFormatVersion, "; a newer sqlite-scene is needed");
  }
  ByteReader reader(blob.substr(kLengthAt));
  const auto length = reader.number<uint64_t>();
  if (blob.size() < length) {
    fail("the model is cut off: it has ", blob.size(), " of its ", length, " bytes");
  }
  require_intact(blob.substr(kDigestAt, kLengthAt - kDigestAt) == digest(blob),
                 "its bytes do not match its digest");
  if (reader.text() != kind) fail("the model is not of the kind '", kind, "'");
  if (version == kFormatVersion) return reader.rest();
  converted = convert_version1(kind, reader.rest());
  return converted;
}

}  // namespace scene
