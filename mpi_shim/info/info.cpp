#include "mpi_shim/info/info.hpp"

#include <fmt/core.h>

#include <cstring>

#include "mpi_shim/api/info.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

struct Info final : Object {
  explicit Info(Hints contents) : Object(HandleKind::Info), hints(std::move(contents)) {}
  Hints hints;
};

// What MPI_INFO_ENV holds.
struct Environment {
  Hints hints{{"maxprocs", std::to_string(port::worldSize())}};
};

std::string_view checkedKey(const char* key) {
  const std::size_t length = std::strlen(key);
  if (length == 0 || length >= MPI_MAX_INFO_KEY) {
    rejectArgument(MPI_ERR_INFO_KEY,
                   fmt::format("{} was given a key of {} characters", currentCallName(), length),
                   fmt::format("Use a key of 1 to {} characters.", MPI_MAX_INFO_KEY - 1));
  }
  return {key, length};
}

const std::string* lookUp(MPI_Info info, const char* key, int& flag) {
  const std::string* value = contentsOf(info).find(checkedKey(key));
  flag = value != nullptr;
  return value;
}

}  // namespace

const std::string* Hints::find(std::string_view key) const {
  for (const Entry& entry : entries_) {
    if (entry.key == key) return &entry.value;
  }
  return nullptr;
}

void Hints::set(std::string_view key, std::string_view value) {
  for (Entry& entry : entries_) {
    if (entry.key != key) continue;
    entry.value = value;
    return;
  }
  entries_.push_back({std::string(key), std::string(value)});
}

bool Hints::erase(std::string_view key) {
  return std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; }) > 0;
}

void Hints::updateFrom(const Hints& given) {
  for (Entry& entry : entries_) {
    if (const std::string* value = given.find(entry.key)) entry.value = *value;
  }
}

Hints& contentsOf(MPI_Info info) {
  return info == MPI_INFO_ENV ? rankLocal<Environment>().hints : objectOf<Info>(info).hints;
}

Hints hintsOf(MPI_Info info) { return info == MPI_INFO_NULL ? Hints{} : contentsOf(info); }

MPI_Info publishInfo(Hints hints) { return publish<MPI_Info>(*new Info(std::move(hints))); }

void api::Info_create(MPI_Info& info) { info = publishInfo({}); }

void api::Info_dup(MPI_Info info, MPI_Info& newinfo) { newinfo = publishInfo(hintsOf(info)); }

void api::Info_free(MPI_Info& info) {
  if (isPredefined(info)) {
    rejectArgument(MPI_ERR_INFO, "MPI_INFO_ENV is predefined, and cannot be freed", "Remove this call.");
  }
  retire(objectOf<Info>(info));
  info = MPI_INFO_NULL;
}

void api::Info_set(MPI_Info info, const char* key, const char* value) {
  if (std::strlen(value) > MPI_MAX_INFO_VAL) {
    rejectArgument(MPI_ERR_INFO_VALUE,
                   fmt::format("MPI_Info_set was given a value of {} characters", std::strlen(value)),
                   fmt::format("Use a value of at most {} characters.", int{MPI_MAX_INFO_VAL}));
  }
  contentsOf(info).set(checkedKey(key), value);
}

void api::Info_delete(MPI_Info info, const char* key) {
  if (contentsOf(info).erase(checkedKey(key))) return;
  rejectArgument(MPI_ERR_INFO_NOKEY, fmt::format("the info object has no key \"{}\" to delete", key),
                 "Look for the key with MPI_Info_get_string first.");
}

void api::Info_get_string(MPI_Info info, const char* key, int& buflen, char* value, int& flag) {
  check::notNegative(buflen, "buflen");
  const std::string* found = lookUp(info, key, flag);
  if (found == nullptr) return;
  if (buflen > 0) {
    check::notNull(value, "value");
    copyString(*found, value, buflen);
  }
  buflen = static_cast<int>(found->size()) + 1;
}

void api::Info_get(MPI_Info info, const char* key, int valuelen, char* value, int& flag) {
  if (const std::string* found = lookUp(info, key, flag))
    copyString(*found, value, std::size_t{1} + valuelen);
}

void api::Info_get_valuelen(MPI_Info info, const char* key, int& valuelen, int& flag) {
  if (const std::string* found = lookUp(info, key, flag)) valuelen = static_cast<int>(found->size());
}

void api::Info_get_nkeys(MPI_Info info, int& nkeys) {
  nkeys = static_cast<int>(contentsOf(info).entries().size());
}

void api::Info_get_nthkey(MPI_Info info, int n, char* key) {
  const std::vector<Hints::Entry>& entries = contentsOf(info).entries();
  if (n < 0 || n >= std::ssize(entries)) {
    rejectArgument(MPI_ERR_ARG,
                   fmt::format("MPI_Info_get_nthkey asks for key {}, but there are {}", n, entries.size()),
                   "Keys are numbered from 0 to one less than MPI_Info_get_nkeys gives.");
  }
  copyString(entries[n].key, key, MPI_MAX_INFO_KEY);
}

void api::Info_create_env(int argc, char** argv, MPI_Info& info) {
  Hints hints = hintsOf(MPI_INFO_ENV);
  if (argc > 0 && argv != nullptr) {
    std::string arguments;
    for (int i = 1; i < argc; ++i) arguments.append(i > 1 ? " " : "").append(argv[i]);
    hints.set("command", std::string_view(argv[0]).substr(0, MPI_MAX_INFO_VAL - 1));
    if (argc > 1) hints.set("argv", arguments.substr(0, MPI_MAX_INFO_VAL - 1));
  }
  info = publishInfo(std::move(hints));
}

}  // namespace mpisim::shim
