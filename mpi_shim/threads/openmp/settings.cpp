#include "mpi_shim/threads/openmp/settings.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <string>

#include "mpi_shim/threads/posix.hpp"
#include "mpi_shim/threads/process_threads.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::threads {
namespace openmp {
namespace {

// In lower case and without spaces; empty if it is not set.
std::string variable(const char* name) {
  std::string text;
  for (const char* next = std::getenv(name); next != nullptr && *next != '\0'; ++next) {
    if (std::isspace(static_cast<unsigned char>(*next)) == 0) text += static_cast<char>(std::tolower(*next));
  }
  return text;
}

// Takes the digits off the front of `text`. 0 if there are none.
int takeNumber(std::string_view& text) {
  int number = 0;
  text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
  return std::max(number, 0);
}

int numberIn(std::string_view text) { return takeNumber(text); }

bool takeWord(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::vector<int> numbersIn(std::string_view text) {
  std::vector<int> numbers;
  for (int number = takeNumber(text); number > 0; number = takeWord(text, ",") ? takeNumber(text) : 0)
    numbers.push_back(number);
  return numbers;
}

void readSchedule(std::string_view text, Schedule& schedule) {
  using enum Schedule::Kind;
  if (!takeWord(text, "monotonic:")) takeWord(text, "nonmonotonic:");
  for (const auto& [name, kind] :
       {std::pair{"static", Static}, {"dynamic", Dynamic}, {"guided", Guided}, {"auto", Auto}}) {
    if (takeWord(text, name)) schedule = {kind, 0, takeWord(text, ",") ? numberIn(text) + 0ULL : 0};
  }
}

std::size_t bytesIn(std::string_view text) {
  const std::size_t number = takeNumber(text);
  return number * (text == "b" ? 1 : text == "m" ? kMiB : text == "g" ? kGiB : kKiB);
}

}  // namespace

int threadsAskedFor() { return numberIn(variable("OMP_NUM_THREADS")); }

Environment::Environment()
    : threadsByLevel(numbersIn(variable("OMP_NUM_THREADS"))),
      stackSize(std::max(kUsualStackSize, bytesIn(variable("OMP_STACKSIZE")))),
      cancels(variable("OMP_CANCELLATION") == "true") {
  settings.threads = !threadsByLevel.empty() ? threadsByLevel.front() : processors();
  if (threadsByLevel.size() > 1 || variable("OMP_NESTED") == "true")
    settings.maxActiveLevels = kMostActiveLevels;
  if (const std::string levels = variable("OMP_MAX_ACTIVE_LEVELS"); !levels.empty())
    settings.maxActiveLevels = std::min(numberIn(levels), kMostActiveLevels);
  if (const int limit = numberIn(variable("OMP_THREAD_LIMIT"))) settings.threadLimit = limit;
  settings.dynamic = variable("OMP_DYNAMIC") == "true" ? 1 : 0;
  readSchedule(variable("OMP_SCHEDULE"), settings.schedule);
}

}  // namespace openmp

int processors() {
  const int cores = runningAsRank ? static_cast<int>(port::coresOfRank()) : 1;
  return std::max(cores, openmp::threadsAskedFor());
}

}  // namespace mpisim::threads
