#include "simcore/link/wire.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <cstring>
#include <new>

#include "support/refusal.hpp"

namespace mpisim {
namespace {

constexpr const char* kVariable = "MPISIM_WORKER";
constexpr const char* kVersion = "1";

enum Channel : int {
  kAssignment,  // a SharedWithWorker, then the Job
  kAnswers,     // an Outcome with modules only, then the real one; each behind its size
  kInput,       // what has been read from standard input
  kQuestions,   // datagrams, each behind the asker's process id
  kChannelCount,
};

// Out of the way of the program's own descriptors, and below the lowest limit in common use.
constexpr int descriptorOf(int channel) { return 248 + channel; }

int checked(int result) {
  if (result < 0) throw Refusal(std::string("cannot set up the simulation: ") + std::strerror(errno));
  return result;
}

std::size_t sizeOf(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? status.st_size : 0;
}

std::string readFrom(int descriptor, std::size_t offset) {
  std::string bytes(sizeOf(descriptor) - offset, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got = pread(descriptor, &bytes[done], bytes.size() - done, offset + done);
    if (got <= 0) return bytes.substr(0, done);
    done += got;
  }
  return bytes;
}

void append(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(checked(pwrite(descriptor, bytes.data(), bytes.size(), sizeOf(descriptor))));
  }
}

SharedWithWorker* mapShared(int descriptor) {
  void* memory = mmap(nullptr, sizeof(SharedWithWorker), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  checked(memory == MAP_FAILED ? -1 : 0);
  return static_cast<SharedWithWorker*>(memory);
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

std::vector<Module> loadedModules() {
  std::vector<Module> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* loaded, std::size_t, void* list) {
        char path[PATH_MAX];
        if (realpath(*loaded->dlpi_name != '\0' ? loaded->dlpi_name : "/proc/self/exe", path) != nullptr) {
          static_cast<std::vector<Module>*>(list)->push_back({path, loaded->dlpi_addr});
        }
        return 0;
      },
      &modules);
  return modules;
}

// Keeps the other forked workers out. The kernel lets go if the holder is killed.
class Turn {
 public:
  explicit Turn(Channel file) : descriptor_(descriptorOf(file)) { set(F_WRLCK); }
  ~Turn() { set(F_UNLCK); }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  void set(short type) const {
    struct flock lock {};
    lock.l_type = type;
    TEMP_FAILURE_RETRY(fcntl(descriptor_, F_SETLKW, &lock));
  }

  int descriptor_;
};

std::string receiveDatagram(int descriptor) {
  const ssize_t size = TEMP_FAILURE_RETRY(recv(descriptor, nullptr, 0, MSG_PEEK | MSG_TRUNC));
  if (size <= 0) return {};
  std::string datagram(size, '\0');
  TEMP_FAILURE_RETRY(recv(descriptor, datagram.data(), datagram.size(), 0));
  return datagram;
}

bool sendDatagram(int descriptor, const std::string& datagram) {
  return TEMP_FAILURE_RETRY(send(descriptor, datagram.data(), datagram.size(), MSG_NOSIGNAL)) >= 0;
}

SharedWithWorker* attached = nullptr;

}  // namespace

std::optional<command_link::Assignment> command_link::attach() {
  const char* version = std::getenv(kVariable);
  if (version == nullptr) return std::nullopt;
  if (std::strcmp(version, kVersion) != 0) {
    throw Refusal("this program was built with another version of mpisim; build it again");
  }
  // Programs that a rank starts are not workers.
  unsetenv(kVariable);
  for (int channel = 0; channel < kChannelCount; ++channel) {
    checked(fcntl(descriptorOf(channel), F_SETFD, FD_CLOEXEC));
  }
  // A debugger may start the program again.
  checked(ftruncate(descriptorOf(kAnswers), 0));
  answer({});
  attached = mapShared(descriptorOf(kAssignment));
  return Assignment{decodeJob(readFrom(descriptorOf(kAssignment), sizeof(SharedWithWorker))),
                    &attached->heartbeat};
}

void command_link::answer(Outcome outcome) {
  outcome.modules = loadedModules();
  const std::string bytes = encodeOutcome(outcome);
  const std::size_t size = bytes.size();
  append(descriptorOf(kAnswers), std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes);
}

std::size_t command_link::readStandardInput(std::uint64_t offset, std::span<std::byte> into) {
  const int kept = descriptorOf(kInput);
  const Turn turn(kInput);
  while (!into.empty() && sizeOf(kept) <= offset) {
    attached->awaitingInput = true;
    const ssize_t got = TEMP_FAILURE_RETRY(read(STDIN_FILENO, into.data(), into.size()));
    attached->awaitingInput = false;
    if (got <= 0) return 0;
    append(kept, {reinterpret_cast<const char*>(into.data()), static_cast<std::size_t>(got)});
  }
  return checked(pread(kept, into.data(), into.size(), offset));
}

void command_link::aboutToPrint(std::string_view text) {
  if (attached == nullptr || text.empty()) return;
  attached->outputMidLine = text.back() != '\n';
  if (!attached->progressShown) return;
  attached->progressShown = false;
  constexpr std::string_view kEraseLine = "\r\x1b[K";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kEraseLine.data(), kEraseLine.size());
}

std::string command_link::ask(std::string_view question) {
  if (attached == nullptr) return {};
  const pid_t self = getpid();
  const std::string asker(reinterpret_cast<const char*>(&self), sizeof self);
  const Turn turn(kAssignment);
  if (!sendDatagram(descriptorOf(kQuestions), asker + std::string(question))) return {};
  // A worker that was killed while it waited leaves its reply behind.
  for (std::string reply; !(reply = receiveDatagram(descriptorOf(kQuestions))).empty();) {
    if (reply.starts_with(asker)) return reply.substr(asker.size());
  }
  return {};
}

WorkerLink::WorkerLink(const Job& job, std::string_view input) {
  for (const Channel file : {kAssignment, kAnswers, kInput}) {
    inherited_[file] = checked(memfd_create("mpisim", MFD_CLOEXEC));
  }
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends));
  questions_ = ends[0];
  inherited_[kQuestions] = ends[1];
  checked(ftruncate(inherited_[kAssignment], sizeof(SharedWithWorker)));
  shared_ = new (mapShared(inherited_[kAssignment])) SharedWithWorker;
  append(inherited_[kAssignment], encodeJob(job));
  append(inherited_[kInput], input);
}

WorkerLink::~WorkerLink() {
  munmap(shared_, sizeof(SharedWithWorker));
  for (const int descriptor : inherited_) close(descriptor);
  close(questions_);
}

std::string WorkerLink::environmentEntry() { return std::string(kVariable) + "=" + kVersion; }

void WorkerLink::passToThisProcess() const {
  for (int channel = 0; channel < kChannelCount; ++channel) dup2(inherited_[channel], descriptorOf(channel));
}

void WorkerLink::replyToQuestion(const std::function<std::string(std::string_view)>& reply) const {
  const std::string datagram = receiveDatagram(questions_);
  if (datagram.size() < sizeof(pid_t)) return;
  sendDatagram(questions_,
               datagram.substr(0, sizeof(pid_t)) + reply(std::string_view(datagram).substr(sizeof(pid_t))));
}

std::vector<Module> WorkerLink::modulesAtStart() const {
  const std::vector<std::string> records = recordsIn(inherited_[kAnswers]);
  return records.size() > 1 ? decodeOutcome(records[0]).modules : std::vector<Module>{};
}

std::optional<Outcome> WorkerLink::outcome() const {
  const std::vector<std::string> records = recordsIn(inherited_[kAnswers]);
  if (records.size() != 3 || !records[2].empty()) return std::nullopt;
  return decodeOutcome(records[1]);
}

std::string WorkerLink::inputRead() const { return readFrom(inherited_[kInput], 0); }

}  // namespace mpisim
