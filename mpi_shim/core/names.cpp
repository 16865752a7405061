// The words by which reports know handles and calls.
#include "mpi_shim/core/names.hpp"

#include <fmt/core.h>

#include <limits>
#include <map>

#include "mpi_shim/core/handles.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/link/source_lines.hpp"

namespace mpisim::shim {
namespace {

struct NamedConstant {
  std::uintptr_t value;
  bool isHandle;
  const char* name;
};

constexpr NamedConstant kConstants[] = {
#include "mpi_shim/api/constant_names.inc"
#include "mpi_shim/misuse/checks.hpp"
};

// Where each value's first name is in kConstants, counting from 1.
template <bool kOfHandles>
constexpr auto kPositions = [] {
  std::array<std::uint8_t, 0x400> positions{};
  static_assert(std::size(kConstants) <= std::numeric_limits<std::uint8_t>::max());
  for (std::size_t i = std::size(kConstants); i > 0; --i) {
    const NamedConstant& constant = kConstants[i - 1];
    if (constant.isHandle == kOfHandles && constant.value < positions.size()) positions[constant.value] = i;
  }
  return positions;
}();

template <bool kOfHandles>
const char* constantName(std::uintptr_t value) {
  const auto& positions = kPositions<kOfHandles>;
  return value < positions.size() && positions[value] != 0 ? kConstants[positions[value] - 1].name : nullptr;
}

struct GivenNames {
  std::map<std::uintptr_t, std::string> byHandle;
};

int lineAt(Address site) {
  const EngineScope engine;
  return sourceLineOf(site).line;
}

// With as much as tells it from the rank's other objects: the line that made it, and its number among those
// from that line.
std::string describeByOrigin(const Object& object) {
  std::string plain = fmt::format("{} from {}", nounFor(object.kind), object.created.call());
  std::vector<const Object*> alike;
  std::ranges::copy_if(rankState().objects.items(), std::back_inserter(alike), [&](const Object* other) {
    return other != nullptr && other->kind == object.kind &&
           std::string_view(other->created.call()) == object.created.call();
  });
  if (alike.size() < 2) return plain;
  const int line = lineAt(object.created.site);
  std::erase_if(alike, [&](const Object* other) { return lineAt(other->created.site) != line; });
  const std::string where = line == 0 ? "" : fmt::format(" at line {}", line);
  if (alike.size() < 2) return plain + where;
  return fmt::format("{} {} from {}{}", nounFor(object.kind),
                     std::ranges::find(alike, &object) - alike.begin() + 1, object.created.call(), where);
}

std::string describeRank(int rank) {
  switch (rank) {
    case MPI_ANY_SOURCE:
      return "MPI_ANY_SOURCE";
    case MPI_PROC_NULL:
      return "MPI_PROC_NULL";
    case MPI_ROOT:
      return "MPI_ROOT";
    default:
      return std::to_string(rank);
  }
}

std::string describeArgument(char letter, std::string_view name, std::int32_t value) {
  const auto handle = static_cast<std::uint32_t>(value);
  switch (letter) {
    case 'C':
      return describeHandle(HandleKind::Comm, handle);
    case 'D':
      return describeHandle(HandleKind::Datatype, handle);
    case 'O':
      return describeHandle(HandleKind::Op, handle);
    case 'W':
      return describeHandle(HandleKind::Win, handle);
    case 'F':
      return describeHandle(HandleKind::File, handle);
    case 'r':
      return fmt::format("{}={}", name, describeRank(value));
    case 't':
      return fmt::format("{}={}", name, value == MPI_ANY_TAG ? "MPI_ANY_TAG" : std::to_string(value));
    default:
      return fmt::format("{}{}={}", name, value == std::numeric_limits<std::int32_t>::max() ? ">" : "",
                         value);
  }
}

}  // namespace

const char* predefinedHandleName(std::uintptr_t handle) { return constantName<true>(handle); }
const char* predefinedErrorName(int errorClass) { return constantName<false>(errorClass); }

void setName(std::uintptr_t handle, const char* name) {
  std::string kept = std::string(name).substr(0, MPI_MAX_OBJECT_NAME - 1);
  // The standard keeps leading spaces only.
  kept.erase(kept.find_last_not_of(' ') + 1);
  rankLocal<GivenNames>().byHandle[handle] = kept;
}

void forgetName(std::uintptr_t handle) {
  if (auto* names = findRankLocal<GivenNames>()) names->byHandle.erase(handle);
}

std::string nameOf(std::uintptr_t handle) {
  if (const auto* names = findRankLocal<GivenNames>()) {
    if (const auto found = names->byHandle.find(handle); found != names->byHandle.end()) return found->second;
  }
  const char* predefined = predefinedHandleName(handle);
  return predefined != nullptr ? predefined : "";
}

std::string describeHandle(HandleKind kind, std::uintptr_t handle) {
  if (const char* predefined = predefinedHandleName(handle)) return predefined;
  if (const std::string name = nameOf(handle); !name.empty())
    return fmt::format("{} \"{}\"", nounFor(kind), name);
  if (const Object* object = findObject(kind, handle)) return describeByOrigin(*object);
  return fmt::format("{} {}", idOf(kind, handle) < kIdsPerKind ? "freed" : "invalid", nounFor(kind));
}

const char* nounFor(HandleKind kind) {
  constexpr std::array kNouns = {"communicator", "datatype", "operation", "group",         "info object",
                                 "window",       "file",     "message",   "error handler", "request"};
  return kNouns[static_cast<std::size_t>(kind)];
}

std::uintptr_t nullHandle(HandleKind kind) {
  static const std::array kNulls = {valueOf(MPI_COMM_NULL),       valueOf(MPI_DATATYPE_NULL),
                                    valueOf(MPI_OP_NULL),         valueOf(MPI_GROUP_NULL),
                                    valueOf(MPI_INFO_NULL),       valueOf(MPI_WIN_NULL),
                                    valueOf(MPI_FILE_NULL),       valueOf(MPI_MESSAGE_NULL),
                                    valueOf(MPI_ERRHANDLER_NULL), valueOf(MPI_REQUEST_NULL)};
  return kNulls[static_cast<std::size_t>(kind)];
}

std::string CallRecord::describe() const {
  std::string arguments;
  const std::int32_t* value = shown.data();
  for (std::string_view rest = info->shown; !rest.empty(); rest.remove_prefix(rest.find(',') + 1)) {
    if (!arguments.empty()) arguments += ", ";
    arguments += describeArgument(rest[0], rest.substr(1, rest.find(',') - 1), *value++);
  }
  return arguments.empty() ? info->name : fmt::format("{}({})", info->name, arguments);
}

int copyString(std::string_view text, char* destination, std::size_t room) {
  const std::size_t length = std::min(text.size(), room - 1);
  check::array(destination, static_cast<MPI_Count>(length) + 1, 1, "the string for the result");
  text.copy(destination, length);
  destination[length] = '\0';
  return static_cast<int>(length);
}

}  // namespace mpisim::shim
