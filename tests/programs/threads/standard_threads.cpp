// expect: ok ranks=2
#include <mpi.h>
#include <pthread.h>

#include <cassert>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>

struct Counts {
  int* counter = nullptr;
  ~Counts() { ++*counter; }
};

int main(int argc, char** argv) {
  int provided, rank, destroyed = 0, received = -1;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  assert(provided == MPI_THREAD_MULTIPLE && std::thread::hardware_concurrency() >= 1);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  std::mutex mutex;
  std::condition_variable arrived;
  std::thread listener([&] {
    thread_local Counts atEnd{&destroyed};
    Counts onUnwinding{&destroyed};
    int value, isMain;
    MPI_Is_thread_main(&isMain);
    assert(!isMain);
    MPI_Probe(1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const std::lock_guard<std::mutex> lock(mutex);
    received = value;
    arrived.notify_one();
    pthread_exit(nullptr);
  });
  MPI_Ssend(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  {
    std::unique_lock<std::mutex> lock(mutex);
    arrived.wait(lock, [&] { return received >= 0; });
  }
  listener.join();
  assert(received == 1 - rank && destroyed == 2);

  std::future<int> failing = std::async(std::launch::async, []() -> int {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    throw std::runtime_error("late");
  });
  try {
    failing.get();
    assert(false);
  } catch (const std::runtime_error& error) {
    assert(error.what()[0] == 'l');
  }
  MPI_Finalize();
}
