#include "core/archive/archive.h"

#include "core/archive/model_blob.h"
#include "core/features/recipe.h"
#include "core/learning/pool.h"
#include "core/learning/term_weights.h"
#include "tests/core/support.h"

namespace scene {
namespace {

using testing::ElementsAre;

struct Item {
  int32_t number = 0;

  static void fields(auto& self, auto&& field) { field("number", self.number); }
};

struct Earlier {
  static constexpr const char* kKind = "test";

  std::vector<Item> items;
  std::string name;

  static void fields(auto& self, auto&& field) {
    field("items", self.items);
    field("name", self.name);
  }
};

// The same with more members at every depth, and in another order.
struct Later {
  static constexpr const char* kKind = "test";

  struct Item {
    Matrix weights;
    int32_t number = 0;
    double rate = 0.5;

    static void fields(auto& self, auto&& field) {
      field("weights", self.weights);
      field("number", self.number);
      field("rate", self.rate);
    }
  };

  std::string name;
  Pool pool;
  std::vector<Item> items;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("pool", self.pool);
    field("items", self.items);
  }
};

Later later() {
  return {"late",
          {.names = {"a", "b"}, .weights = Matrix::Ones(2, 3)},
          {{Matrix::Ones(3, 2), 7, 0.25}, {{}, 8}}};
}

std::string archive_of(const std::string& layout, const auto&... values) {
  ArchiveWriter writer;
  writer.write(layout);
  (writer.write(values), ...);
  return writer.bytes;
}

template <class Value>
auto reading(const std::string& layout, const auto&... values) {
  return [bytes = archive_of(layout, values...)] { ArchiveReader::decode<Value>(bytes); };
}

TEST(Archive, AnAddedMemberKeepsItsDefault) {
  const auto model = decode_model<Later>(encode_model(Earlier{{{7}, {8}}, "early"}));
  EXPECT_EQ(model.name, "early");
  ASSERT_EQ(model.items.size(), 2);
  EXPECT_EQ(model.items[1].number, 8);
  EXPECT_EQ(model.items[1].rate, 0.5);
}

TEST(Archive, TheSectionOfARemovedMemberIsSkipped) {
  EXPECT_EQ(encode_model(decode_model<Earlier>(encode_model(later()))),
            encode_model(Earlier{{{7}, {8}}, "late"}));
}

TEST(Archive, AnUnknownSectionOfAnyTypeIsSkipped) {
  const std::string bytes =
      archive_of("{a:u16 b:[[text]] c:{name:<f64> d:i64} name:text}", uint16_t{1},
                 std::vector<std::vector<std::string>>{{"x", "yz"}, {}}, MatrixOf<double>{{1, 2}},
                 int64_t{3}, std::string("kept"));
  EXPECT_EQ(ArchiveReader::decode<Earlier>(bytes).name, "kept");
}

TEST(Archive, NamesCostNothingForEachItem) {
  EXPECT_EQ(encode_model(Earlier{std::vector<Item>(1000), ""}).size(),
            encode_model(Earlier{}).size() + 1000 * sizeof(int32_t));
}

struct Weighted {
  TermWeights part;

  static void fields(auto& self, auto&& field) { field("part", self.part); }
};

TEST(Archive, AnAbsentSectionIsStillChecked) {
  EXPECT_THAT(reading<Weighted>("{other:u8}", true), fails_with("damaged: the weights of terms"));
}

TEST(Archive, ASectionOfTheWrongTypeIsNamed) {
  for (const char* type : {"u32", "f32", "i64", "text", "<i32>", "[i32]", "{number:i32}"}) {
    EXPECT_THAT(reading<Item>(concat("{number:", type, "}"), int64_t{0}),
                fails_with("'number' has the wrong type"));
  }
}

TEST(Archive, EveryCutIsRefusedEvenInsideASkippedSection) {
  const std::string bytes = archive_of(layout_of<Later>(), later());
  for (size_t size = 0; size < bytes.size(); ++size) {
    const std::string cut = bytes.substr(0, size);
    EXPECT_THAT([&] { ArchiveReader::decode<Later>(cut); }, fails_with("damaged"));
    EXPECT_THAT([&] { ArchiveReader::decode<Earlier>(cut); }, fails_with("damaged"));
  }
  EXPECT_THAT([&] { ArchiveReader::decode<Later>(bytes + '\0'); }, fails_with("bytes follow"));
}

TEST(Archive, ABadLayoutIsRefused) {
  for (const char* layout :
       {"", "{}", "{a:[{}]}", "{a:u8 a:u8}", "{a:u7}", "{a:x8}", "{a:<text>}", "{a:u8", "{a:u8}}"})
    EXPECT_THAT(reading<Item>(layout), fails_with("its layout")) << layout;
  const std::string deep =
      "{a:" + std::string(100'000, '[') + "u8" + std::string(100'000, ']') + "}";
  EXPECT_THAT(reading<Item>(deep, 0), fails_with("its layout"));
}

TEST(Archive, FalseLengthsTakeNoMemory) {
  EXPECT_THAT(reading<Earlier>("{items:[{number:i32}]}", ~0U), fails_with("a list is longer"));
  EXPECT_THAT(reading<Pool>("{weights:<f32>}", 1U << 31, 1U << 31), fails_with("past its end"));
  // Each byte would become a whole item.
  EXPECT_THAT(reading<Later>("{items:[{other:u8}]}", std::vector<uint8_t>(1'000'000)),
              fails_with("a list is longer"));
}

constexpr KnownRecipe kEdgesRecipe{"edges", 2};

TEST(FeatureRecipe, KeepsAnEarlierVersionAndRefusesWhatItDoesNotKnow) {
  using Recipe = FeatureRecipe<kEdgesRecipe>;
  const std::string layout = layout_of<Recipe>();
  EXPECT_EQ(ArchiveReader::decode<Recipe>(archive_of(layout, Recipe{"edges", 1})).version, 1);
  EXPECT_THAT(reading<Recipe>(layout, Recipe{"edges", 3}),
              fails_with("version 3 of the recipe 'edges'"));
  EXPECT_THAT(reading<Recipe>(layout, Recipe{"corners", 1}), fails_with("recipe 'corners'"));
}

TEST(NamedTerms, APoolIgnoresAnExtraTermAndNamesAMissingOne) {
  const Pool pool{.names = {"a", "b"}, .weights = Matrix{{2}, {3}}};
  Terms terms;
  terms.gates = Matrix::Ones(1, 1);
  terms.add("extra", Matrix{{100, 100}});
  terms.add("b", Matrix{{0, 1}});
  EXPECT_THAT([&] { pool.combine(terms); }, fails_with("the term 'a'"));
  terms.add("a", Matrix{{1, 0}});
  EXPECT_EQ(pool.combine(terms), (Matrix{{2, 3}}));
}

TEST(NamedTerms, WeightsFollowTheirNames) {
  TermWeights stored{{"a", "b"}, Matrix{{2, 3}}};
  EXPECT_THAT([&] { stored.arrange_as(std::array{"a", "extra"}); }, fails_with("the term 'b'"));
  stored.arrange_as(std::array{"b", "extra", "a"});
  EXPECT_THAT(stored.terms, ElementsAre("b", "extra", "a"));
  EXPECT_EQ(stored.weights, (Matrix{{3, 0, 2}}));
}

}  // namespace
}  // namespace scene
