// Child processes, and the signals that ask the command to stop. Nothing outlives the command.
#pragma once

#include <ctime>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace mpisim {

// Call first in main.
void prepareProcess();
[[noreturn]] void endBySignal(int signal);

// While it exists, a signal that ends the command removes this file or empty folder first, newest first.
class RemovedOnSignal {
 public:
  explicit RemovedOnSignal(std::string path);
  ~RemovedOnSignal();
  RemovedOnSignal(const RemovedOnSignal&) = delete;
  RemovedOnSignal& operator=(const RemovedOnSignal&) = delete;

 private:
  std::string path_;
};

// While a Child exists, Ctrl-C and its relatives are only noted, for its owner to act on.
class Child {
 public:
  // Forks. `start` runs in the child, and returns only if its exec failed.
  explicit Child(const std::function<void()>& start);
  // Kills the child and all that it started.
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  enum class Event { Ended, Readable, Nothing };
  // Returns when the child has ended, a descriptor is readable, a signal came or the time has passed.
  Event await(int milliseconds, std::span<const int> descriptors = {});
  void kill();

  int id() const { return id_; }
  // As waitpid gives it, once the child has ended.
  int status() const { return status_; }
  // How many signals have asked the command to stop since the child began.
  int stopRequests() const;
  // Without those of its own children.
  double processorSeconds() const;

 private:
  void reap();

  std::vector<int> otherChildren_;
  int id_ = 0;
  int status_ = 0;
  double finalProcessorSeconds_ = 0;
  bool ended_ = false;
};

// The executable files of that name in the folders of PATH, in their order.
std::vector<std::string> programsAlongPath(const std::string& name);

double secondsOn(clockid_t clock);

// An unnamed file with this content, positioned at its start.
int memoryFile(const std::string& content = "");
// Closes the descriptor too.
std::string takeContent(int memoryFile);

}  // namespace mpisim
