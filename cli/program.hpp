#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/foreign_mpi.hpp"
#include "simcore/job/job.hpp"

namespace mpisim {

struct Compilation {
  bool succeeded = false;
  std::string messages;
};

// Runs a compiler in `folder`, with its temporary files in `scratch`. Throws Refusal if it is interrupted.
Compilation runCompiler(std::vector<std::string> command, const std::string& folder,
                        const std::string& scratch);

// Throws Refusal if the file's encoding is why it did not compile, which compilers do not say.
void requireReadableSource(const std::string& path, const std::string& name);

// Tells one program's file from another. A source's line ends and byte-order mark do not count.
std::string fingerprintOfProgram(const std::string& path);

class MeasuredWork;

// The user's PROGRAM, ready to launch: an executable, a script, or a source file, compiled into a
// temporary folder that lives as long as this object and its copies.
class Program {
 public:
  // `words` is PROGRAM [ARG...]. It is found, and will run, in `folder`. The compiler's messages go to
  // standard error. Throws Refusal.
  explicit Program(std::vector<std::string> words, std::string folder = ".");
  // For an `executable` that the caller built from the source file words[0], and keeps.
  static Program builtFrom(const std::vector<std::string>& words, std::string folder, std::string executable);

  const std::string& name() const { return name_; }  // as the user gave it
  const std::vector<std::string>& arguments() const { return arguments_; }
  const std::string& folder() const { return folder_; }
  const std::string& executable() const { return executable_; }  // absolute
  // The source file or executable that the user named; absolute.
  const std::string& file() const { return file_; }
  // Of that file, when it was found.
  const std::string& fingerprint() const { return fingerprint_; }
  const MpiLinkage& linkage() const { return linkage_; }
  // The words that the user put before a Python script, such as "python3".
  const std::vector<std::string>& interpreter() const { return interpreter_; }
  // Its ranks cannot be fibers.
  bool needsProcesses() const { return needsProcesses_; }
  // It has code that fibers could not run.
  bool mayNeedProcesses() const { return mayNeedProcesses_; }
  // Its ranks may reach into each other, as fibers of one process can.
  bool mayShareMemory() const { return mayShareMemory_; }
  // All that the executable is started with, from argv[0] on.
  std::vector<std::string> command() const;
  // What the program sees as argv[0]: never a temporary path.
  std::string ownName() const;
  // The paths of all that a run is known or likely to read.
  std::vector<std::string> possibleInputs(const HardwareOptions& hardware) const;
  Program withArguments(std::vector<std::string> arguments) const {
    Program other = *this;
    other.arguments_ = std::move(arguments);
    return other;
  }

  // If set, a Run takes the time of its computing from this.
  std::shared_ptr<MeasuredWork> work;

 private:
  Program() = default;
  void find(const std::vector<std::string>& words, std::string folder);
  void adopt(std::string executable);
  void compile();
  void noteCalls(const std::vector<std::string>& dynamicNames);

  std::vector<std::string> interpreter_;
  std::string name_;
  std::vector<std::string> arguments_;
  std::string folder_;
  std::string file_;
  std::string fingerprint_;
  std::string executable_;
  MpiLinkage linkage_{.linksMpi = true};
  bool needsProcesses_ = false;
  bool mayNeedProcesses_ = false;
  bool mayShareMemory_ = false;
  struct Build;
  std::shared_ptr<Build> build_;
};

}  // namespace mpisim
