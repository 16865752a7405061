// Info objects, and the hints that communicators, windows and files keep.
#pragma once

#include <mpi.h>

#include <string>
#include <string_view>
#include <vector>

namespace mpisim::shim {

// Keys with their values, in the order in which they were first set.
class Hints {
 public:
  struct Entry {
    std::string key;
    std::string value;
  };

  Hints() = default;
  Hints(std::initializer_list<Entry> entries) : entries_(entries) {}

  const std::vector<Entry>& entries() const { return entries_; }
  // Null if the key is not set.
  const std::string* find(std::string_view key) const;
  void set(std::string_view key, std::string_view value);
  bool erase(std::string_view key);
  // Takes the values of those keys that are set here already. MPI drops hints that it does not know.
  void updateFrom(const Hints& given);

 private:
  std::vector<Entry> entries_;
};

// What a checked handle other than MPI_INFO_NULL holds.
Hints& contentsOf(MPI_Info info);
// A copy of what a checked handle holds. Empty for MPI_INFO_NULL.
Hints hintsOf(MPI_Info info);
// A new info object, which the program must free.
MPI_Info publishInfo(Hints hints);

}  // namespace mpisim::shim
