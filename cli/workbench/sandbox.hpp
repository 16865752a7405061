// Compiles and launches untrusted code under bubblewrap.
//
// Each step gets a fresh sandbox that holds the system's compilers and libraries, mpisim, and copies of the
// program's files; nothing else of the host is there, and nothing written there outlasts the step. Inside,
// a second mpisim does the step and renders its findings, so the first never opens a file that a
// submission names.
#pragma once

#include <memory>

#include "course/intake/submission.hpp"
#include "course/workbench.hpp"
#include "support/files.hpp"

namespace mpisim {

// What `mpisim grade` gets as its only argument inside the sandbox.
constexpr const char* kInsideSandbox = "--inside-sandbox";

class Sandbox {
 public:
  // Tries it out with a program in each of the exercise's languages. Throws Refusal if that fails, or if one
  // of `secrets` lies in a folder that the sandbox shows.
  Sandbox(const Scenario& exercise, std::uint64_t mostMemory, const std::vector<std::string>& secrets);

  // The submission must outlive it.
  std::unique_ptr<Workbench> workbench(const Submission& submission) const;

  struct Answer {
    Coverage coverage = Coverage::Complete;  // or the limit that was reached
    std::optional<std::string> bytes;
    std::string complaint;  // if there are no bytes
  };
  Answer ask(const std::string& request, double seconds) const;
  std::uint64_t mostMemory() const { return mostMemory_; }

 private:
  void tryOut(const File& source, bool withMake) const;

  TemporaryFolder copy_;
  std::string root_;  // of the mpisim that goes inside
  std::uint64_t mostMemory_;
};

// The inner mpisim's work: answers one request from standard input.
int serveInsideSandbox();

}  // namespace mpisim
