// Whole runs of a small program, written as the compiler would write it.
#include "support.h"

#include "core/durations.h"

#include <csignal>
#include <hdf5_hl.h>
#include <sys/resource.h>

namespace fusion {
namespace {

void simulate(Context &context) {
  const Index n = context.param("N", Index{8}), limit = context.param("limit", Index{9});
  const Text input = context.param("input", "");
  context.param("mass", context.make_list({}));
  context.define_axis("x", AxisKind::periodic, 0, 1, n, here);
  context.declare_layout("d", {0});
  Array &u = context.declare_array("u", Element::real, 0, {whole(0, 1)}, forever);
  context.declare_output("result", {{"u", &u}}, here);
  context.allocate();
  Halo &halo = context.declare_halo(u, {{1, 1, Rule::none, Rule::none, false}}, {}, here);
  if (*input)
    context.read(u, input, "u", here);
  if (limit < 0)
    context.fail("limit must not be negative", here);
  context.open_outputs();
  context.print("N is");
  context.print(n);
  context.print(Complex{1, -0.5});
  context.end_line();
  context.begin_stepping();
  for (Index step = 1; step <= 3; ++step) {
    if (step > limit)
      context.fail("over the limit", here);
    halo.fill(u, {});
    context.record(0, step, 0, {&u});
    context.progress(step, 0, static_cast<double>(step) / 3);
  }
  context.end_stepping();
}

const Program program = {"ring",
                         "A ring.",
                         "",
                         "1.2.3",
                         {{"N", ParamType::integer, "8", "points round the ring", false},
                          {"limit", ParamType::integer, "9", "", false},
                          {"input", ParamType::text, "\"\"", "", false},
                          {"mass", ParamType::list, "[]", "", false}},
                         simulate};

struct Command : InFolder {
  /// Gives the status, and keeps what all ranks wrote.
  int run(std::vector<std::string> words, const std::string &folder = "out") {
    words.insert(words.begin(), {"ring", "--out", path(folder)});
    std::vector<Text> argv(words.size());
    std::ranges::transform(words, argv.begin(),
                           [](const std::string &word) { return word.c_str(); });
    const auto ranks = world();
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status = run_command(program, static_cast<int>(argv.size()), argv.data(), ranks);
    out = testing::internal::GetCapturedStdout();
    err = testing::internal::GetCapturedStderr();
    EXPECT_TRUE(ranks->is_root() || (out + err).empty()) << out << err;
    ranks->broadcast(out, 0);
    ranks->broadcast(err, 0);
    return status;
  }

  void expect_refusal(const std::vector<std::string> &words, int status, Text message,
                      const std::string &folder = "out") {
    EXPECT_EQ(run(words, folder), status) << message;
    EXPECT_HAS(err, message);
    EXPECT_EQ(std::ranges::count(err, '\n'), 1) << err;
  }

  std::string out, err;
};

TEST_F(Command, TheCommandLineBeatsTheParamsFile) {
  const std::string file = write("run.toml", "N = 12\n");
  EXPECT_EQ(run({"--params", file}), 0);
  EXPECT_EQ(out, "N is 12 1.0-0.5i\n");
  EXPECT_EQ(run({"N=16", "--params", file, "--overwrite", "mass=[1,2]"}), 0);
  EXPECT_HAS(out, "N is 16");
  const hdf5::Handle result(
      H5Fopen(path("out/result.h5").c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
  double mass[2] = {};
  H5LTget_attribute_double(result, "/", "mass", mass);
  EXPECT_EQ(mass[1], 2);
}

TEST_F(Command, HelpListsParamsAndRunsNothing) {
  EXPECT_EQ(run({"--help"}), 0);
  EXPECT_HAS(out, "N=8");
  EXPECT_HAS(out, "points round the ring");
  EXPECT_FALSE(std::filesystem::exists(path("out")));
}

TEST_F(Command, ReportsStepsAndTraffic) {
  EXPECT_EQ(run({"N=60", "--report", path("report.json")}), 0);
  EXPECT_HAS(err, "ring: 3 steps in");
  const std::string report = contents(path("report.json"));
  const int ranks = world()->size();
  EXPECT_HAS(report, fmt::format("\"bytes_sent\": {},", ranks > 1 ? 3 * ranks * 2 * 8 : 0));
  EXPECT_HAS(report, "\"kind\": \"exchange\",\n      \"calls\": 3,");
}

TEST_F(Command, FaultsGiveOneMessageAndSpareEarlierResults) {
  EXPECT_EQ(run({}), 0);
  const std::string before = contents(path("out/result.h5"));
  expect_refusal({"N=4"}, 1, "holds earlier results");
  expect_refusal({"--overwrite", "M=4"}, 2, "unknown param 'M'");
  expect_refusal({"--overwrite", "N=x"}, 2, "param 'N' takes an int");
  expect_refusal({"--overwrite", "--fast"}, 2, "--fast");
  expect_refusal({"--overwrite", "--split", "d=x:99"}, 2, "needs 99 ranks");
  expect_refusal({"--overwrite", "N=0"}, 1, "axis 'x' has size 0");
  expect_refusal({"--overwrite", "limit=-1"}, 1, "test.fus:3:5: error: limit must not be negative");
  expect_refusal({"--overwrite", "input=none.h5"}, 1, "'none.h5': No such file");
  expect_refusal({"--overwrite", "--params", "none.toml"}, 1, "'none.toml': No such file");
  expect_refusal({}, 1, "cannot write results to", "out/result.h5/inside");
  EXPECT_EQ(contents(path("out/result.h5")), before);
}

TEST_F(Command, AFailedRunKeepsItsRecords) {
  expect_refusal({"limit=2"}, 1, "over the limit");
  const hdf5::Handle file(
      H5Fopen(path("out/result.h5").c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
  EXPECT_EQ(hdf5::shape_of(hdf5::Handle(H5Dopen2(file, "u", H5P_DEFAULT))),
            (std::vector<hsize_t>{2, 8}));
}

TEST_F(Command, AFileThatCannotGrowIsAnError) {
  if (world()->size() > 1)
    GTEST_SKIP() << "a failed parallel write ends the job by force";
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small = {1 << 20, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  expect_refusal({"N=200000"}, 1, "result.h5': File too large");
  EXPECT_TRUE(std::filesystem::is_empty(path("out")));
  expect_refusal({"N=50000"}, 1, "result.h5': File too large");
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
}

TEST(Progress, TellsTheRateAndTheTimeLeft) {
  EXPECT_EQ(describe_progress(1300, 2600, 1.5, 0.25),
            " 25% step 2600, t = 1.5, 2 steps/s, 1:05:00 left");
  EXPECT_EQ(describe_progress(1, 1, 0, 0), "  0% step 1, t = 0, 1 steps/s");
}

TEST(Progress, ShowsSomethingOnlyNowAndThen) {
  const auto count = [](ProgressStyle style, char mark) {
    Progress progress(style);
    testing::internal::CaptureStderr();
    progress.begin(0);
    for (int step = 1; step <= 12 * 128; ++step)
      progress.update(step / 128.0, step, 0, 0.5);
    return std::ranges::count(testing::internal::GetCapturedStderr(), mark);
  };
  EXPECT_EQ(count(ProgressStyle::lines, '\n'), 2);
  EXPECT_EQ(count(ProgressStyle::bar, '\r'), 59);
  EXPECT_EQ(count(ProgressStyle::none, '%'), 0);
}

TEST(Durations, AreReadAsPeopleAndSchedulersWriteThem) {
  const std::pair<Text, double> cases[] = {
      {"45s", 45},        {"30m", 1800},        {" 30 min ", 1800},     {"1.5H", 5400},
      {"1h30m", 5400},    {"23:50:00", 85800},  {"2-12:00:00", 216000}, {"1-2", 93600},
      {"1-02:30", 95400}, {"100:00:00", 360000}};
  for (const auto &[text, seconds] : cases)
    EXPECT_EQ(parse_duration(text, "--walltime"), seconds) << text;
  for (const Text text :
       {"", "m", "-5m", "0s", "5 parsecs", "1:2:3:4", "1h30", "nanh", "1::2", "1e308h"})
    EXPECT_HAS(error_of([&] { parse_duration(text, "--walltime"); }), "--walltime: '");
  EXPECT_EQ(parse_steps("1e3", ""), 1000);
  EXPECT_EQ(parse_steps("30m", ""), std::nullopt);
}

} // namespace
} // namespace fusion
