#include "core/text.h"
#include "io/params_file.h"
#include "support.h"

namespace fusion {
namespace {

constexpr ParamInfo infos[] = {
    {"steps", ParamType::integer, "10", "", false}, {"dt", ParamType::real, "0.1", "", false},
    {"on", ParamType::boolean, "true", "", false},  {"file", ParamType::text, "\"a\"", "", false},
    {"mass", ParamType::list, "[1]", "", false},    {"μ", ParamType::real, "1.", "", false},
    {"order", ParamType::integer, "2", "", true}};

struct ParamsTest : testing::Test {
  template <class T>
  T get(Text name) {
    return std::get<T>(params.resolve(name, T{}));
  }

  std::string error_in_file(std::string_view text) {
    return error_of([&] { apply_params_file(params, text, "run.toml"); });
  }

  Params params{infos};
};

TEST_F(ParamsTest, ReadsTheLanguagesSpellings) {
  for (const Text setting : {"steps=1e3", "dt=-1.d-2", "on=true", "file=a=b", "mass=[1, .5]"})
    params.set(setting);
  // The micro sign is the Greek letter, once normalised.
  params.set("\u00b5=3");
  EXPECT_EQ(get<Index>("steps"), 1000);
  EXPECT_EQ(get<double>("dt"), -0.01);
  EXPECT_TRUE(get<bool>("on"));
  EXPECT_EQ(get<std::string>("file"), "a=b");
  EXPECT_EQ(get<std::vector<double>>("mass"), (std::vector{1.0, 0.5}));
  EXPECT_EQ(get<double>("μ"), 3);
}

TEST_F(ParamsTest, RefusesBadSettings) {
  const auto error = [&](Text setting) { return error_of([&] { params.set(setting); }); };
  EXPECT_EQ(error("step=3"), "2 error: unknown param 'step'; did you mean 'steps'?");
  EXPECT_HAS(error("order=3"), "was fixed");
  EXPECT_HAS(error("steps"), "expected name=value");
  for (const Text setting : {"steps=1.5", "steps=", "steps=99999999999999999999", "dt=0,1",
                             "dt=nan", "dt=0x10", "on=1", "mass=1", "mass=[1,,2]"})
    EXPECT_HAS(error(setting), "' takes ");
}

TEST_F(ParamsTest, ReadsAFileAsWindowsSavesIt) {
  apply_params_file(params, "\xEF\xBB\xBF# run\r\nsteps\t= 5\r\nμ = 2\r\nmass = [1, 0.25]", "a");
  EXPECT_EQ(get<Index>("steps"), 5);
  EXPECT_EQ(get<double>("μ"), 2);
  EXPECT_EQ(get<std::vector<double>>("mass"), (std::vector{1.0, 0.25}));
}

TEST_F(ParamsTest, PointsIntoABadFile) {
  EXPECT_HAS(error_in_file("dt = 1\nsteps = 2.5"), "2 run.toml:2:1: error: param 'steps' takes");
  EXPECT_HAS(error_in_file("\ndt = 0,5"), "run.toml:2:7: error: this is not valid TOML");
  EXPECT_HAS(error_in_file("[run]\ndt = 1"), "no [sections]");
}

TEST_F(ParamsTest, RefusesWhatTheTomlLibraryAssertsAgainst) {
  for (const Text text : {"[=", "[[.", "mass = [}", "mass = [1, }"})
    EXPECT_HAS(error_in_file(text), "error: this is not valid TOML");
}

TEST_F(ParamsTest, RefusesEndlessKeysButNotLongLists) {
  const auto repeated = [](Text part) { return join(std::vector<std::string>(100000, part), ""); };
  for (const Text part : {"a.", "1 . ", "',,'."})
    EXPECT_HAS(error_in_file(repeated(part) + "a = 1"), "2 error: 'run.toml' has thousands");
  apply_params_file(params, "mass = [" + repeated("0.5,") + "]", "a");
  EXPECT_EQ(get<std::vector<double>>("mass"), std::vector(100000, 0.5));
}

TEST_F(ParamsTest, TakesNoLetterForWhiteSpace) {
  apply_params_file(params, "file = \"\"\"\\\n  é Ω ж \uFE70\"\"\"", "a");
  EXPECT_EQ(get<std::string>("file"), "é Ω ж \uFE70");
}

} // namespace
} // namespace fusion
