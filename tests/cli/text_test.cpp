// Text as people save and type it.
#include "support/text.hpp"

#include <gtest/gtest.h>

#include <random>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

std::string inUtf16(const std::string& text, bool marked, bool bigEndian = false) {
  std::string wide = !marked ? "" : bigEndian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : text) wide += bigEndian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return wide;
}

TEST(ShellWord, GivesAnyBytesBackInAnyShell) {
  const std::string letters =
      "a -'\"\\$`%!*\n\t\r\x1b\xe9\xc3\xa9"
      "7";
  std::mt19937 random(1);
  std::string script = "printf '<%s>'";
  std::string expected;
  for (int round = 0; round < 200; ++round) {
    std::string word;
    for (auto size = random() % 5; size > 0; --size) word += letters[random() % letters.size()];
    const std::string quoted = shellWord(word, round % 2 == 0 ? '\'' : '"');
    for (const std::string_view line : linesOf(quoted)) EXPECT_EQ(harmless(line), line);
    script += " " + quoted;
    expected += "<" + word + ">";
  }
  const Workspace work;
  work.write("script", script);
  EXPECT_EQ(work.run("sh script").output, expected);
  EXPECT_EQ(work.run("bash script").output, expected);
}

TEST(PlainInput, LeavesBinaryDataAlone) {
  for (const std::string& data : {std::string("\xFF\xFE\0\0\1\0\0\0", 8), std::string("A\0B\0C\0", 6),
                                  std::string("\xEF\xBB\xBF\0", 4)})
    EXPECT_EQ(plainInput(data, "data"), data);
  EXPECT_EQ(plainInput("\xEF\xBB\xBF"
                       "41\r\n",
                       "data"),
            "41\r\n");
}

TEST(TextFiles, InUtf16AreNamedAsTheCause) {
  const Workspace work;
  work.run("cp " + shellWord(sourcePath("tests/stored/version1/exercise/greet.c")) + " . && mpicc greet.c");
  const std::string scenario = "version = 1\nranks = 1\n";
  work.write("output_scenario.toml", scenario + "program = 'a.out'\noutput_file = 'wide.c'\n");
  work.write("input_scenario.toml", scenario + "program = 'a.out'\nstdin_file = 'wide.c'\n");
  work.write("source_scenario.toml", scenario + "sources = 'wide.c'\n");
  work.run("ln -s wide.c wide.toml");
  const auto expectNamed = [&work](const std::string& command) {
    const CommandResult result = work.run("mpisim " + command);
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_CONTAINS(result.errors, "is saved as UTF-16; save it as UTF-8");
  };
  work.write("wide.c", inUtf16("rank 0 has 0\n", true));
  for (const char* command :
       {"test output_scenario.toml", "test input_scenario.toml", "test source_scenario.toml",
        "test wide.toml", "run -n 1 wide.c", "run -n 1 --hostfile wide.c a.out",
        "run -n 1 --platform wide.c a.out", "replay wide.c", "combine wide.c",
        "step -n 1 --input wide.c a.out", "step -n 1 a.out < wide.c"})
    expectNamed(command);
  for (const auto& [marked, bigEndian] : {std::pair{true, true}, {false, true}, {false, false}}) {
    work.write("wide.c", inUtf16("rank 0 has 0\n", marked, bigEndian));
    expectNamed("test output_scenario.toml");
  }
  work.write("wide.c", "rank 0 h\xe4s 0\n");
  EXPECT_CONTAINS(work.run("mpisim test output_scenario.toml").errors, "the output_file is not UTF-8 text");
  work.write("wide.c", "\xEF\xBB\xBFrank 0 has 0\r\n");
  EXPECT_EQ(work.run("mpisim test output_scenario.toml").status, 0);
}

TEST(TextFiles, AScenarioMayHaveAnyLineEnds) {
  const Workspace work;
  work.run("mpicc " + shellWord(sourcePath("tests/stored/version1/exercise/greet.c")));
  work.write("scenario.toml", "version = 1\rranks = 1 # one\rprogram = 'a.out'\r\noutput = 'rank 0 has 0'");
  EXPECT_EQ(work.run("mpisim test .").status, 0);
}

TEST(Numbers, WithACommaAreNeverMisread) {
  const Workspace work;
  work.run("mpicc " + shellWord(sourcePath("tests/stored/version1/exercise/greet.c")));
  const auto runOn = [&work](const std::string& speed, const std::string& radical, const std::string& more) {
    work.write("p.xml", "<platform><cluster id='c' prefix='n' suffix='' bw='1GBps' lat='1us' speed='" +
                            speed + "' radical='" + radical + "' " + more + "/></platform>");
    return work.run("mpisim run -n 1 --platform p.xml a.out");
  };
  for (const char* speed : {"1,5Gf", "1,5", "1500,5Mf", "1,000,000f", "1.000,5f", "1000000,5", "2Gf,1,5Gf"})
    EXPECT_CONTAINS(runOn(speed, "0-1", "").errors, "without a comma");
  for (const char* speed : {"1.5Gf", "2Gf,1Gf", "2Gf, 1Gf", "2000000,1000000"})
    EXPECT_EQ(runOn(speed, "0-1,3,100", "").status, 0) << speed;
  EXPECT_CONTAINS(runOn("1Gf", "0-1,023", "").errors, "'1,023' may be one number or two");
  for (const char* more : {"bb_bw='0,5GBps'", "limiter_link='0,5GBps'", "core='1,024'", "bb_lat='1,5us'"})
    EXPECT_CONTAINS(runOn("1Gf", "0-1", more).errors, "without a comma");
  for (const char* options : {"run -n 1 --speed 1,5Gf", "run -n 1 --latency 0,5us", "run -n 1,024",
                              "check -n 1 --time-limit 1,5", "scale -n 512,1,024"})
    EXPECT_CONTAINS(work.run(std::string("mpisim ") + options + " a.out").errors, "without a comma");
}

}  // namespace
}  // namespace mpisim::test
