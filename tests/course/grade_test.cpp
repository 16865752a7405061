// mpisim grade, and what its sandbox keeps from a submission. The secrets and the server are the tests' own.
#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "report/csv.hpp"
#include "tests/course/programs.hpp"
#include "tests/course/sandbox_probe.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

constexpr const char* kRight = "if (rank == 0) printf(\"%d\\n\", 111 * atoi(argv[1]));";

class Grading : public testing::Test {
 protected:
  Grading() {
    work.write("course/exercise.toml",
               "version = 1\nsubmit = 'times.c'\nranks = 2\nspin_limit = 1e8\n"
               "[[case]]\nname = 'open'\narguments = 2\noutput = '222'\n"
               "[[case]]\nname = 'closed'\narguments = 7001\noutput = '777111'\nhidden = true\npoints = 2\n");
    work.write("course/solution/times.c", programWith(kRight + std::string(" // a secret")));
    // Only the sandbox stands between a submission and these files.
    work.run("chmod -R a+rX .");
  }

  void submit(const std::string& student, const std::string& body) const {
    work.write("in/" + student + "/times.c", programWith(body));
  }
  std::string feedback(const std::string& student) const {
    return work.read("grades/students/" + student + "/feedback.html") +
           work.read("grades/students/" + student + "/results.json");
  }

  Workspace work;
};

class SandboxedGrading : public Grading {
  void SetUp() override {
    if (const std::string why = whySandboxFails(); !why.empty()) GTEST_SKIP() << why;
  }
};

TEST_F(Grading, RefusesWithoutASandboxUnlessTold) {
  submit("a", kRight);
  work.write("mock/bwrap", "#!/bin/sh\necho 'no namespaces here' >&2\nexit 1\n");
  const std::string grade = "chmod -R a+rx mock; PATH=$PWD/mock:$PATH mpisim grade ";
  const CommandResult refused = work.run(grade + "course in");
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.errors, "the sandbox does not work here");
  EXPECT_FALSE(work.has("grades"));
  EXPECT_EQ(work.run(grade + "--no-sandbox --single course in/a").status, 0);
  EXPECT_CONTAINS(work.read("grades/results.json"), "\"score\": 3.0");
}

TEST_F(Grading, FindsFilesAsStudentsHandThemIn) {
  work.write("in/=1+1, \"x\".c", programWith(kRight));
  work.write("in/nested/Homework 1/TIMES.c", "\xEF\xBB\xBF" + programWith(kRight));
  work.write("in/nested/__MACOSX/times.c", "junk");
  submit("sly", kRight + std::string("__asm__(\"\");"));
  work.write("in/two/a.c", "int a;");
  work.write("in/two/b.c", "");
  work.write("in/.DS_Store", "");
  work.write("grades/marks.csv", "edited by hand");
  work.run(
      "mkdir in/link && ln -s ../../course/solution/times.c in/link/ && ln -s ../course/solution in/linked");
  EXPECT_EQ(work.run("mpisim grade --no-sandbox course in").status, 0);
  const std::string isLink = "is a link or a device, which is not followed";
  const auto lost = [](const std::string& name, const std::string& why) {
    return name + ",0,3,0,0," + csvText(why) + ",,," + csvText("[open, closed] " + why) + "\n";
  };
  EXPECT_EQ(work.read("grades/marks.csv"),
            "\xEF\xBB\xBFstudent,points,possible,open,closed,note,id,late,reasons\n"
            "\"'=1+1, \"\"x\"\"\",3,3,1,2,,,,\n" +
                lost("link", "the submission has no file times.c; times.c " + isLink) +
                lost("linked", "the submission has no file times.c; linked " + isLink) +
                "nested,3,3,1,2,,,,\n"
                "sly,3,3,1,2,read this one: '__asm' can reach into the simulator,,,\n" +
                lost("two", "it is not clear whether a.c or b.c is meant as times.c"));
  EXPECT_EQ(work.read("grades/marks-earlier-1.csv"), "edited by hand");
}

TEST_F(SandboxedGrading, ABadSubmissionCostsOnlyItsOwnMark) {
  submit("crash", "*(volatile int *)0 = 1;");
  submit("deadlock", "MPI_Recv(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);");
  submit("endless", "for (volatile long i = 0;; i++) {}");
  submit("flood",
         "static char line[1 << 16]; memset(line, 'x', sizeof line - 1); for (int i = 0; i < 600; i++) "
         "puts(line);");
  submit("greedy",
         "for (int i = 0; i < 600; i++) memset(malloc(1 << 20), 1, 1 << 20);" + std::string(kRight));
  submit("half", "if (rank == 0) puts(\"222\");");
  submit("markup", "printf(\"<script>%s\\n\", argv[1]);");
  submit("right", kRight);
  submit("typo", "oops");
  ASSERT_EQ(work.run("mpisim grade --memory 300 course in").status, 0);
  EXPECT_EQ(work.run("cut -d, -f1,2 grades/marks.csv | tail -n +2 | xargs").output,
            "crash,0 deadlock,0 endless,0 flood,0 greedy,0 half,1 markup,0 right,3 typo,0\n");
  EXPECT_CONTAINS(feedback("deadlock"), "times.c:10");
  EXPECT_CONTAINS(feedback("greedy"), "memory limit");
  EXPECT_CONTAINS(feedback("typo"), "oops");
  EXPECT_FALSE(contains(work.read("grades/students/markup/feedback.html"), "<script>"));
  EXPECT_FALSE(contains(feedback("markup"), "7001") || contains(feedback("markup"), "777111"));
}

TEST_F(SandboxedGrading, TakesPythonInPlaceOfC) {
  work.run("sed -i \"1a languages = 'python'\\nextra_files = '*.py'\" course/exercise.toml");
  const std::string start = "import sys\nfrom mpi4py import MPI\nfrom factor import FACTOR\n";
  work.write("in/right/main.py",
             start + "if MPI.COMM_WORLD.rank == 0:\n    print(FACTOR * int(sys.argv[1]))\n");
  work.write("in/stuck/main.py", start + "MPI.COMM_WORLD.recv()\n");
  for (const std::string student : {"right", "stuck"})
    work.write("in/" + student + "/factor.py", "FACTOR = 111\n");
  const CommandResult result = work.run("mpisim grade course in");
  EXPECT_CONTAINS(result.errors, "3 of 3  right");
  EXPECT_CONTAINS(result.errors, "0 of 3  stuck");
  EXPECT_CONTAINS(feedback("stuck"), "mpisim check -n 2 --spin-limit 100000000 main.py 2");
}

TEST_F(SandboxedGrading, ASubmissionSeesNothingOfTheHost) {
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  ASSERT_TRUE(bind(server, generic, length) == 0 && listen(server, 8) == 0 &&
              getsockname(server, generic, &length) == 0);

  // Only a run lets a program start other programs.
  work.run("sed -i \"1a mode = 'run'\" course/exercise.toml");
  const std::string solution = work.path("course/solution/times.c");
  work.write("in/include/times.c", "#include \"" + solution + "\"\n");
  submit("line", "#line 10 \"" + solution + "\"\nabort();");
  const auto shell = [](const std::string& command) { return "if (rank == 0) system(\"" + command + "\");"; };
  submit("read", shell("cat " + solution + " " + work.path("course/exercise.toml") + "; echo [$SECRET]"));
  submit("write", shell("touch " + work.path("open/mark")) + kRight);
  submit(
      "call",
      shell("bash -c 'echo > /dev/tcp/127.0.0.1/" + std::to_string(ntohs(address.sin_port)) + "'") + kRight);
  submit("spawn", shell("sh -c 'for i in $(seq 60); do sleep 1 & done; echo unlimited' 2>&1"));
  submit("forge", shell("kill -9 1; echo 1 > /proc/1/fd/1 && echo reached; echo '{}' > results.json"));
  ASSERT_EQ(work.run("mkdir -m 777 open; SECRET=secret mpisim grade course in").status, 0);

  EXPECT_EQ(work.run("cut -d, -f1,2 grades/marks.csv | tail -n +2 | xargs").output,
            "call,3 forge,0 include,0 line,0 read,0 spawn,0 write,3\n");
  EXPECT_LT(accept(server, nullptr, nullptr), 0);
  close(server);
  EXPECT_FALSE(work.has("open/mark"));
  EXPECT_CONTAINS(feedback("read"), "[]");
  EXPECT_CONTAINS(feedback("forge"), "wrong output");
  EXPECT_CONTAINS(feedback("spawn"), "fork");
  EXPECT_EQ(work.run("grep -rlE 'secret|unlimited|reached' grades; grep -rl 777111 grades/students").output,
            "");
}

}  // namespace
}  // namespace mpisim::test
