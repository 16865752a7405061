// A finding's machine, on its way through reports, schedules and the other commands.
#include <gtest/gtest.h>

#include <algorithm>

#include "report/json_report.hpp"
#include "report/schedule_file.hpp"
#include "simcore/choice/machine_table.hpp"
#include "support/refusal.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

class MachinesTest : public testing::Test, protected Workspace {
 protected:
  void build(const std::string& name) const {
    write("p.c", readFile(sourcePath("tests/programs/machine/" + name + ".c")));
    ASSERT_EQ(run("mpisim cc p.c -o p").status, 0);
  }
  Report reportIn(const std::string& name) const { return parseReportJson(read(name), name); }
};

TEST(MachineNames, AreSavedAndDocumented) {
  const std::string page = readFile(sourcePath("docs/machines.md"));
  for (const MachineRow& row : contrastingMachines()) {
    const ScheduleFile file{.program = "p", .job = {.mode = Mode::Follow, .machine = row.machine}};
    EXPECT_EQ(rowOf(parseSchedule(scheduleText(file), "s").job.machine), &row);
    EXPECT_CONTAINS(page, "`" + std::string(row.name) + "`");
    EXPECT_CONTAINS(page, "`" + std::string(row.aspect->name) + "`");
  }
  const std::string start = "mpisim-schedule 1\nprogram p\nranks 2\n";
  EXPECT_EQ(parseSchedule(start + "mode check\nMachine Node-Each\nend\n", "s").job.machine.variation,
            Variation::NodeEach);
  EXPECT_THROW(parseSchedule(start + "mode check\nmachine abacus\nend\n", "s"), Refusal);
  EXPECT_THROW(parseSchedule(start + "mode run\nmachine node-each\nend\n", "s"), Refusal);
}

TEST_F(MachinesTest, ShowsTheMachineInEveryCommand) {
  build("nodes_assumed_equally_full");
  const std::string clause = "the last rank has a node of its own";
  EXPECT_CONTAINS(run("mpisim check -n 3 --json r.json --html r.html ./p").errors, clause);
  const ReportedFinding finding = reportIn("r.json").findings.at(0);
  EXPECT_EQ(rowOf(finding.machine), machineNamed("last-rank-apart"));
  EXPECT_CONTAINS(read("r.html"), clause);
  const CommandResult stepped = run("mpisim step " + finding.replay, "run\nsave again.schedule\n");
  EXPECT_EQ(stepped.status, 1);
  EXPECT_CONTAINS(stepped.errors, clause);
  EXPECT_EQ(run("mpisim replay again.schedule").status, 1);
  ASSERT_EQ(run("mpisim scenario --expect-finding again.schedule example").status, 0);
  EXPECT_EQ(run("mpisim test example").status, 0);
}

TEST_F(MachinesTest, KeepsToTheLayoutThatCoresGives) {
  build("nodes_assumed_equally_full");
  EXPECT_EQ(run("mpisim check -n 4 --cores 2 --json r.json ./p").status, 0);
  EXPECT_EQ(std::ranges::count(reportIn("r.json").sampled, "nodes"), 0);
  EXPECT_EQ(run("mpisim check -n 3 --cores 2 --json r.json ./p").status, 1);
  EXPECT_EQ(run("mpisim replay " + reportIn("r.json").findings.at(0).replay).status, 1);
}

TEST_F(MachinesTest, NamesWhatWasOnlySampled) {
  build("root_decides_by_its_clock");
  EXPECT_CONTAINS(run("mpisim check -n 2 --json r.json ./p").errors, "with only samples of clocks\n");
  EXPECT_EQ(reportIn("r.json").sampled, std::vector<std::string>{"clocks"});
  build("rounded_sums_printed");
  EXPECT_CONTAINS(run("mpisim check -n 5 ./p").errors,
                  "covers every schedule for this input, with only samples of orders of reduction\n");
}

TEST_F(MachinesTest, GivesOneReportForAnyJobsAndShards) {
  build("seed_from_time");
  run("mpisim check -n 2 -j 1 --json one.json ./p; mpisim check -n 2 -j 3 --json three.json ./p");
  run("for k in 1 2; do mpisim check -n 2 --shard $k/2 --json $k.json ./p; done");
  EXPECT_EQ(run("mpisim combine --json both.json 1.json 2.json").status, 1);
  EXPECT_EQ(read("three.json"), read("one.json"));
  EXPECT_EQ(read("both.json"), read("one.json"));
}

TEST_F(MachinesTest, ASeedMovesTheDate) {
  write("p.c",
        "#include <mpi.h>\n#include <stdio.h>\n#include <time.h>\n"
        "int main() { MPI_Init(0, 0); printf(\"%ld\", (long)time(0)); return MPI_Finalize(); }\n");
  ASSERT_EQ(run("mpisim cc p.c -o p").status, 0);
  const auto dateWith = [&](const std::string& options) {
    return run("mpisim run -n 1 " + options + " ./p").output;
  };
  const std::string seeded = dateWith("--seed 1");
  EXPECT_EQ(dateWith("--seed 1 --processes"), seeded);
  EXPECT_NE(dateWith("--seed 2"), seeded);
  EXPECT_NE(dateWith(""), seeded);
}

TEST_F(MachinesTest, SilencesAndSharpensAWarningAboutUnsetMemory) {
  build("unset_local_printed");
  EXPECT_EQ(run("mpisim check -n 1 --strict --json r.json ./p").status, 1);
  EXPECT_CONTAINS(read("r.json"), "the local variable 'sum' is read");
  EXPECT_EQ(run("mpisim replay " + reportIn("r.json").findings.at(0).replay).status, 1);
  EXPECT_EQ(run("mpisim check -n 1 --strict --silence depends-on-unset-memory@p.c ./p").status, 0);
}

}  // namespace
}  // namespace mpisim::test
