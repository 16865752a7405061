#include "cli/event_collector.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "support/files.hpp"

namespace mpisim {
namespace {

// Where there is room for the trace, there is room for its events, which take about a tenth of that.
std::string spoolFolderFor(const std::string& tracePath) {
  std::string folder = folderOf(absolutePath(tracePath));
  const bool isFile = isRegularFile(tracePath) || !pathExists(tracePath);
  return isFile && access(folder.c_str(), W_OK) == 0 ? folder
                                                     : std::filesystem::temp_directory_path().string();
}

}  // namespace

EventCollector::EventCollector(int ranks, std::uint64_t pageLimit, std::string tracePath)
    : forPage_(pageLimit > 0),
      recorder_(ranks, pageLimit),
      reader_(ranks, recorder_),
      tracePath_(std::move(tracePath)) {
  if (tracePath_.empty()) return;
  std::string path = joinPaths(spoolFolderFor(tracePath_), ".mpisim-XXXXXX");
  if (close(mkstemp(path.data())) == 0) spool_.open(path, std::ios::in | std::ios::out | std::ios::binary);
  const int error = errno;
  unlink(path.c_str());
  if (!spool_.is_open()) refuseFile("keep the events for", tracePath_, error);
}

void EventCollector::listenTo(LaunchOptions& options) {
  options.takeEvents = [this](std::string_view piece) {
    if (forPage_) reader_.read(piece);
    if (spool_.is_open() && spoolError_ == 0 && !(spool_ << piece << std::flush)) spoolError_ = errno;
  };
}

Recording EventCollector::recording() {
  Recording recording = recorder_.finish();
  recording.complete = reader_.complete();
  return recording;
}

std::istream& EventCollector::allEvents() {
  if (spoolError_ != 0) refuseFile("keep the events for", tracePath_, spoolError_);
  spool_.clear();
  return spool_.seekg(0);
}

}  // namespace mpisim
