// The processes that `test` and `grade` do their cases in.
#include "cli/workbench/pool.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "cli/process.hpp"

namespace mpisim::test {
namespace {

// Saving the schedule of a Python program asks its interpreter.
void runChildAfterTaskHasEnded() {
  siginfo_t change{};
  waitid(P_ALL, 0, &change, WEXITED | WNOWAIT);
  Child child([] { pause(); });
  child.await(1);
}

[[noreturn]] void takeFirstWhileSecondEnds() {
  constexpr int kSecondsOfAHang = 60;
  alarm(kSecondsOfAHang);
  prepareProcess();
  std::array<int, 2> go{};
  if (pipe(go.data()) != 0) std::abort();
  const auto work = [&go](std::size_t index) {
    char byte = 0;
    return index == 0 || read(go[0], &byte, 1) == 1 ? std::to_string(index) : "";
  };
  std::string taken;
  inParallel(2, 2, work, [&](std::size_t index, const std::optional<std::string>& answer) {
    taken += answer.value_or("");
    if (index == 0 && write(go[1], "!", 1) == 1) runChildAfterTaskHasEnded();
  });
  _exit(taken == "01" ? 0 : 1);
}

TEST(Pool, NoticesATaskThatEndedWhileAnotherChildWasAwaited) {
  EXPECT_EXIT(takeFirstWhileSecondEnds(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace mpisim::test
