#include "simcore/link/worker_link.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "simcore/link/wire.hpp"

namespace mpisim {
namespace {

using namespace channels;

constexpr int kEventBufferSize = 1 << 20;

bool isReadable(int descriptor) {
  pollfd state{.fd = descriptor, .events = POLLIN};
  return TEMP_FAILURE_RETRY(poll(&state, 1, 0)) > 0;
}

// The whole records, and then whatever is left over.
std::vector<std::string> recordsIn(int descriptor) {
  const std::string bytes = readFrom(descriptor, 0);
  std::vector<std::string> records;
  std::string_view rest = bytes;
  for (std::size_t size = 0; rest.size() >= sizeof size; rest.remove_prefix(sizeof size + size)) {
    std::memcpy(&size, rest.data(), sizeof size);
    if (size > rest.size() - sizeof size) break;
    records.emplace_back(rest.substr(sizeof size, size));
  }
  records.emplace_back(rest);
  return records;
}

}  // namespace

WorkerLink::WorkerLink(const Job& job, std::string_view input) {
  for (const Channel file : {kAssignment, kAnswers, kInput}) {
    inherited_[file] = checked(memfd_create("mpisim", MFD_CLOEXEC));
  }
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends));
  questions_ = ends[0];
  inherited_[kQuestions] = ends[1];
  inherited_[kEvents] = -1;
  if (job.recordsEvents) {
    checked(pipe2(ends, O_CLOEXEC));
    events_ = ends[0];
    inherited_[kEvents] = ends[1];
    fcntl(events_, F_SETPIPE_SZ, kEventBufferSize);
  }
  checked(ftruncate(inherited_[kAssignment], sizeof(SharedWithWorker)));
  shared_ = new (mapShared(inherited_[kAssignment])) SharedWithWorker;
  append(inherited_[kAssignment], wire::encode(job));
  append(inherited_[kInput], input);
}

WorkerLink::~WorkerLink() {
  munmap(shared_, sizeof(SharedWithWorker));
  for (const int descriptor : inherited_) close(descriptor);
  close(questions_);
  close(events_);
}

std::string WorkerLink::environmentEntry() const {
  std::string entry = std::string(kVariable) + "=" + std::to_string(kVersion);
  for (const int descriptor : inherited_) entry += " " + std::to_string(descriptor);
  return entry;
}

void WorkerLink::passToThisProcess() const {
  for (const int descriptor : inherited_) fcntl(descriptor, F_SETFD, 0);
}

void WorkerLink::replyToQuestion(const std::function<std::string(std::string_view)>& reply) const {
  if (!isReadable(questions_)) return;
  const std::string datagram = receiveDatagram(questions_);
  if (datagram.size() < sizeof(pid_t)) return;
  sendDatagram(questions_,
               datagram.substr(0, sizeof(pid_t)) + reply(std::string_view(datagram).substr(sizeof(pid_t))));
}

bool WorkerLink::passEvents(const std::function<void(std::string_view)>& take) const {
  if (!isReadable(events_)) return false;
  std::array<char, kEventBufferSize / 8> buffer;
  const ssize_t size = TEMP_FAILURE_RETRY(read(events_, buffer.data(), buffer.size()));
  if (size > 0) take({buffer.data(), static_cast<std::size_t>(size)});
  return size > 0;
}

std::size_t WorkerLink::answersSize() const { return sizeOf(inherited_[kAnswers]); }

std::vector<Module> WorkerLink::modules() const {
  std::vector<std::string> records = recordsIn(inherited_[kAnswers]);
  records.pop_back();
  std::vector<Module> all;
  for (const std::string_view record : records) {
    if (!record.starts_with(kModulesRecord)) break;
    for (Module& module : wire::decode<Outcome>(record.substr(1)).modules) {
      const auto known = std::ranges::find(all, module.path, &Module::path);
      (known != all.end() ? *known : all.emplace_back()) = std::move(module);
    }
  }
  return all;
}

std::optional<Outcome> WorkerLink::outcome() const {
  const std::vector<std::string> records = recordsIn(inherited_[kAnswers]);
  const auto isOutcome = [](const std::string& record) { return record.starts_with(kOutcomeRecord); };
  const auto found = std::ranges::find_if(records, isOutcome);
  if (records.end() - found != 2 || !records.back().empty()) return std::nullopt;
  return wire::decode<Outcome>(std::string_view(*found).substr(1));
}

std::string WorkerLink::inputRead() const { return readFrom(inherited_[kInput], 0); }

}  // namespace mpisim
