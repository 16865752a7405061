// Rank 1 prints half a line and then does what the argument names.
#include <alloca.h>
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>

volatile int never = 0;
int* volatile pointer = nullptr;
void (*volatile function)() = nullptr;

int recurse(int depth) { return never ? 0 : recurse(depth + 1) + 1; }
void ignore(int) {}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto asked = [&](const char* name) { return rank == 1 && strcmp(argv[1], name) == 0; };
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  if (rank == 1) printf("last words");

  if (asked("null")) *pointer = 1;
  if (asked("call")) function();
  if (asked("wild")) (function = reinterpret_cast<void (*)()>(0x7e7e7e7e7e7e7e7e))();
  if (asked("division")) never = rank / never;
  if (asked("trap")) __builtin_trap();
  if (asked("literal")) *const_cast<volatile char*>("text") = 0;
  if (asked("recursion")) recurse(0);
  if (asked("array")) memset(alloca(never + 400000000), 1, 8);
  if (asked("abort")) abort();
  if (asked("signal")) raise(SIGTERM);
  if (asked("exception")) throw std::out_of_range("row 12");
  if (asked("integer")) throw 3;
  if (asked("stack-free")) free(pointer = &rank);
  if (asked("inner-free")) free(pointer = static_cast<int*>(malloc(40)) + 1);
  if (asked("lock")) pthread_mutex_lock(&mutex), pthread_mutex_lock(&mutex);
  if (asked("spin")) while (!never) continue;
  if (asked("calls")) while (!__atomic_fetch_or(&never, 0, __ATOMIC_SEQ_CST) && strlen(argv[1]) * 0.5 > 1) ignore(0);
  if (asked("count")) for (long i = 0; !never; ++i) pointer = pointer + 1;
  if (asked("fork")) fork();
  if (asked("socket")) socket(AF_UNIX, SOCK_STREAM, 0);
  if (asked("alarm")) signal(SIGALRM, ignore), alarm(1);
  if (asked("dlopen")) dlopen("libresolv.so.2", RTLD_NOW);
  if (asked("system") && system("echo ' and more'; exit 3") != 3 << 8) abort();
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}
