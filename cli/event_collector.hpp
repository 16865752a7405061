// Takes the events of one execution as they come from the worker, and keeps what a page or a trace needs.
#pragma once

#include <fstream>

#include "cli/launch.hpp"
#include "report/html/recorder.hpp"
#include "simcore/trace/trace_reader.hpp"

namespace mpisim {

class EventCollector {
 public:
  // A page takes `pageLimit` events, and none is wanted if that is 0. A trace leaves none out, so they wait
  // in a nameless file beside `tracePath`, unless that is empty. Throws Refusal.
  EventCollector(int ranks, std::uint64_t pageLimit, std::string tracePath);
  EventCollector(const EventCollector&) = delete;
  EventCollector& operator=(const EventCollector&) = delete;

  void listenTo(LaunchOptions& options);

  // For a page.
  void lowerLimit(std::uint64_t pageLimit) { recorder_.lowerLimit(pageLimit); }
  Recording recording();

  // For a trace. Throws Refusal if not all could be kept.
  std::istream& allEvents();

 private:
  bool forPage_;
  Recorder recorder_;
  TraceReader reader_;
  std::string tracePath_;
  std::fstream spool_;
  int spoolError_ = 0;
};

}  // namespace mpisim
