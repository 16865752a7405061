// The first execution of every check, which takes the natural option at each choice. What it prints is kept,
// for comparing other schedules with, and for showing if it fails.
#pragma once

#include "simcore/diagnosis/standstill.hpp"
#include "simcore/explore/single_execution.hpp"

namespace mpisim {

class NaturalSchedule {
 public:
  explicit NaturalSchedule(SearchPath& path) : path_(path) {}

  // Logs its findings, sets the path's reference, and fills in what the outcome says of this execution.
  void play(Outcome& outcome);

  const ExecutionResult& result() const { return result_; }
  // False if it was stopped, or is the only schedule.
  bool leavesMoreToSee() const;
  // How many of the log's first entries are its own.
  std::size_t findingCount() const { return findingCount_; }
  bool keptAllOutput() const { return keptAllOutput_; }
  void print(const Surroundings& surroundings) const;

 private:
  struct Piece {
    RankId rank;
    int stream;
    std::size_t length;
  };

  void playOnce();

  SearchPath& path_;
  ExecutionResult result_;
  std::size_t findingCount_ = 0;
  std::vector<Piece> pieces_;  // of the output, in order
  LastLines lastLines_;
  bool keptAllOutput_ = true;
};

}  // namespace mpisim
