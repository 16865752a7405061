#pragma once

#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <string_view>
#include <utility>

#include "simcore/link/command_link.hpp"

namespace mpisim {

// Gathers the ranks' output into few writes, keeping the order between stdout and stderr.
class OutputBuffer {
 public:
  void print(int stream, std::string_view text) {
    const std::uint64_t earlier = std::exchange(given_, given_ + text.size());
    if (earlier < skipped_) text.remove_prefix(std::min(skipped_ - earlier, text.size()));
    setBusy(true);
    if (stream != stream_ || text.size() > buffer_.size() - size_) drain();
    stream_ = stream;
    if (text.size() > buffer_.size()) {
      writeAll(text);
    } else {
      size_ += text.copy(&buffer_[0] + size_, text.size());
    }
    // Only a prompt comes without its line end, and the user must see it before the rank waits for input.
    if (!text.ends_with('\n')) drain();
    setBusy(false);
  }

  // Leaves out the first so many bytes.
  void skip(std::uint64_t bytes) { skipped_ = bytes; }
  std::uint64_t bytesGiven() const { return given_; }
  void endWithReader() { endsWithReader_ = true; }

  // Safe in a signal handler.
  void flush() {
    if (busy_) return;
    setBusy(true);
    drain();
    setBusy(false);
  }

 private:
  void setBusy(bool busy) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    busy_ = busy;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  void drain() {
    writeAll({buffer_.data(), size_});
    size_ = 0;
  }

  // After a failure the stream gets no more, so that what it has got has no hole.
  void writeAll(std::string_view text) {
    if (text.empty()) return;
    const int callersError = errno;
    int& error = errors_.at(stream_);
    command_link::aboutToPrint(text);
    while (!text.empty() && error == 0) {
      const ssize_t written = write(stream_, text.data(), text.size());
      if (written >= 0) {
        text.remove_prefix(written);
      } else if (errno == EAGAIN) {
        pollfd room{.fd = stream_, .events = POLLOUT};
        poll(&room, 1, -1);
      } else if (errno != EINTR) {
        error = errno;
      }
    }
    if (error != 0) command_link::reportLostOutput(stream_, error, text.size());
    if (error == EPIPE && endsWithReader_) _exit(0);
    errno = callersError;
  }

  std::uint64_t given_ = 0;
  std::uint64_t skipped_ = 0;
  bool endsWithReader_ = false;
  std::array<int, 3> errors_{};
  bool busy_ = false;
  int stream_ = 0;
  std::size_t size_ = 0;
  std::array<char, 65536> buffer_{};
};

}  // namespace mpisim
