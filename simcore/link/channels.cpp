#include "simcore/link/channels.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "support/limits.hpp"
#include "support/refusal.hpp"

namespace mpisim::channels {

int checked(int result) {
  if (result < 0) throw Refusal(std::string("cannot set up the simulation: ") + errorText(errno));
  return result;
}

std::size_t sizeOf(int file) {
  struct stat status {};
  return fstat(file, &status) == 0 ? status.st_size : 0;
}

std::string readFrom(int file, std::size_t offset) {
  std::string bytes(sizeOf(file) - offset, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got = pread(file, &bytes[done], bytes.size() - done, offset + done);
    if (got <= 0) return bytes.substr(0, done);
    done += got;
  }
  return bytes;
}

void append(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(checked(pwrite(file, bytes.data(), bytes.size(), sizeOf(file))));
  }
}

SharedWithWorker* mapShared(int file) {
  void* memory = mmap(nullptr, sizeof(SharedWithWorker), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  checked(memory == MAP_FAILED ? -1 : 0);
  return static_cast<SharedWithWorker*>(memory);
}

std::string receiveDatagram(int socket) {
  const ssize_t size = TEMP_FAILURE_RETRY(recv(socket, nullptr, 0, MSG_PEEK | MSG_TRUNC));
  if (size <= 0) return {};
  std::string datagram(size, '\0');
  TEMP_FAILURE_RETRY(recv(socket, datagram.data(), datagram.size(), 0));
  return datagram;
}

bool sendDatagram(int socket, const std::string& datagram) {
  return TEMP_FAILURE_RETRY(send(socket, datagram.data(), datagram.size(), MSG_NOSIGNAL)) >= 0;
}

}  // namespace mpisim::channels
