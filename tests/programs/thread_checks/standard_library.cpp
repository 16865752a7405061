/* expect: ok ranks=1 */
/* What the C++ library does for threads is no race. */
#include <mpi.h>

#include <atomic>
#include <cassert>
#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static const std::string& greeting() {
  static const std::string text(40, 'h');
  return text;
}

int main(int argc, char** argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  auto shared = std::make_shared<std::vector<std::string>>();
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<int> finished{0};
  const auto work = [&, shared] {
    std::ostringstream text;
    text << greeting() << 1.5 << std::endl;
    const std::lock_guard<std::mutex> lock(mutex);
    shared->push_back(text.str());
    changed.notify_all();
    finished++;
  };
  for (int round = 1; round <= 2; round++) {
    std::thread(work).detach();
    std::unique_lock<std::mutex> lock(mutex);
    changed.wait(lock, [&] { return finished == round; });
  }
  assert(std::async(std::launch::async, [] { return greeting(); }).get() == greeting());
  try {
    std::async(std::launch::async, [] { throw std::runtime_error("passed on"); }).get();
  } catch (const std::exception& error) {
    assert(error.what()[0] == 'p');
  }
  return MPI_Finalize();
}
