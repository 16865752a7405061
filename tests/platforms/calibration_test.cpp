// The messages of `mpisim calibrate`, with scripts in place of a real MPI.
#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

// Rises as shared memory does, with a step where the library changes its protocol.
double oneWayOf(double bytes) { return (bytes > 8192 ? 3e-6 : 0.5e-6) + bytes / 12e9; }
double inStreamOf(double bytes) { return (bytes > 8192 ? 3e-6 : 0.15e-6) + bytes / 18e9; }

class MessageCalibration : public testing::Test {
 protected:
  void install(const std::string& mpiexec) {
    work.write("an mpi/mpicc", "#!/bin/sh\n");
    work.write("an mpi/mpiexec", "#!/bin/sh\n" + mpiexec);
    work.run("chmod +x an?mpi/*");
  }
  // `slowed` takes a thousand times as long.
  void installTable(int slowed = 0) {
    std::ostringstream script;
    for (int bytes = 8; bytes <= 8 << 20; bytes *= 2) {
      script << "echo measured " << bytes << ' ' << oneWayOf(bytes) * (bytes == slowed ? 1000 : 1) << ' '
             << inStreamOf(bytes) << ' ' << inStreamOf(bytes) << ' ' << inStreamOf(bytes) << '\n';
    }
    install(script.str());
  }

  Workspace work;
};

TEST_F(MessageCalibration, ThePlatformRepeatsWhatWasMeasured) {
  installTable();
  const CommandResult calibrated = work.run("mpisim calibrate --mpiexec 'an mpi/mpiexec'");
  ASSERT_EQ(calibrated.status, 0) << calibrated.errors;
  const CommandResult probed =
      work.run("mpisim run -q -n 2 --cores 2 --speed 1Ef --platform calibrated.xml " +
               buildPath("share/mpisim/message_probe.c") + " 0");
  std::istringstream lines(probed.output);
  std::string word;
  int sizes = 0;
  for (double bytes = 0, oneWay = 0, inStream = 0;
       lines >> word >> bytes >> oneWay >> inStream >> word >> word; ++sizes) {
    EXPECT_NEAR(oneWay / oneWayOf(bytes), 1, 0.05) << bytes;
    // The probe's streams are of 4 MiB or two messages, and it counts their start.
    EXPECT_NEAR(inStream / inStreamOf(bytes), 1, 0.07 + 0.5 * std::min(bytes / 0x1p22, 0.5)) << bytes;
  }
  EXPECT_EQ(sizes, 21) << probed.errors;
}

TEST_F(MessageCalibration, SaysWhyAnMpiCannotBeMeasured) {
  const auto refusal = [this](const std::string& mpiexec = "'an mpi/mpiexec'") {
    const CommandResult result = work.run("mpisim calibrate --mpiexec " + mpiexec);
    EXPECT_EQ(result.status, 2);
    EXPECT_FALSE(work.has("calibrated.xml"));
    return result.errors;
  };
  install("echo not enough slots >&2; exit 1");
  EXPECT_CONTAINS(refusal(), "not enough slots");
  install("echo hello");
  EXPECT_CONTAINS(refusal(), "gave no measurements");
  installTable(4096);
  EXPECT_CONTAINS(refusal(), "when the machine is quiet");
  EXPECT_CONTAINS(refusal("./launch"), "give --mpicc");
  EXPECT_CONTAINS(refusal("./mpiexec"), "./mpicc: No such file");
}

}  // namespace
}  // namespace mpisim::test
