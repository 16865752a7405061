// Error classes, codes and their strings. Each of MPI's own codes is its class.
#include <fmt/core.h>

#include <map>

#include "mpi_shim/api/errors.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/handlers.hpp"
#include "mpi_shim/errors/mistake.hpp"

namespace mpisim::shim {
namespace {

// By class.
// clang-format off
constexpr std::array kMeanings = {
    "no error", "invalid buffer pointer", "invalid count", "invalid datatype", "invalid tag",
    "invalid communicator", "invalid rank", "invalid request", "invalid root", "invalid group",
    "invalid operation", "invalid topology", "invalid dimensions", "invalid argument", "unknown error",
    "message truncated", "other error", "internal error", "request still pending", "the error is in a status",
    "permission denied", "invalid access mode", "invalid assertion", "invalid file name", "invalid base address",
    "data conversion failed", "invalid displacement", "data representation already defined", "file exists",
    "file in use", "invalid file", "invalid info key", "no such info key", "invalid info value",
    "invalid info object", "input or output failed", "invalid attribute key", "invalid lock type",
    "no such service name", "out of memory", "arguments differ between ranks", "no space left", "no such file",
    "invalid port", "quota exceeded", "read-only file", "memory cannot be attached",
    "conflicting accesses to a window", "access outside the window", "memory cannot be shared",
    "wrong synchronisation of one-sided calls", "invalid service name", "invalid size", "spawning failed",
    "unsupported data representation", "unsupported operation", "invalid window", "wrong kind of window",
    "a process has aborted", "value too large", "invalid session", "invalid error handler", "ABI error"};
// clang-format on
static_assert(kMeanings.size() == MPI_ERR_ABI + 1);

struct AddedCode {
  int errorClass = 0;
  std::string text;
};

struct AddedCodes {
  std::map<int, AddedCode> byCode;
  int lastUsed = MPI_ERR_LASTCODE;

  int add(int errorClass) {
    byCode[++lastUsed].errorClass = errorClass;
    return lastUsed;
  }
  void remove(int code) {
    byCode.erase(code);
    lastUsed = byCode.empty() ? MPI_ERR_LASTCODE : byCode.rbegin()->first;
  }
};

bool isStandard(int code) { return code >= 0 && code <= MPI_ERR_ABI; }

AddedCode& addedCode(int code) {
  auto& byCode = rankLocal<AddedCodes>().byCode;
  const auto found = byCode.find(code);
  if (found == byCode.end()) {
    rejectArgument(MPI_ERR_ARG,
                   fmt::format("{} is {}", code,
                               isStandard(code) ? "one of MPI's own error codes" : "not an error code"),
                   "Pass a code from MPI_Add_error_class or MPI_Add_error_code.");
  }
  return found->second;
}

}  // namespace

const int& lastUsedErrorCode() { return rankLocal<AddedCodes>().lastUsed; }

int errorClassOf(int errorCode) {
  if (isStandard(errorCode)) return errorCode;
  const auto& byCode = rankLocal<AddedCodes>().byCode;
  const auto found = byCode.find(errorCode);
  return found != byCode.end() ? found->second.errorClass : MPI_ERR_UNKNOWN;
}

std::string errorClassName(int errorCode) {
  return isStandard(errorCode) ? predefinedErrorName(errorCode) : fmt::format("error {}", errorCode);
}

namespace api {

void Error_class(int errorcode, int& errorclass) {
  errorclass =
      isStandard(errorcode) || errorcode == MPI_ERR_LASTCODE ? errorcode : addedCode(errorcode).errorClass;
}

void Error_string(int errorcode, char* string, int& resultlen) {
  const std::string text = isStandard(errorcode)
                               ? fmt::format("{}: {}", errorClassName(errorcode), kMeanings[errorcode])
                               : addedCode(errorcode).text;
  resultlen = copyString(text, string, MPI_MAX_ERROR_STRING);
}

void Add_error_class(int& errorclass) {
  auto& codes = rankLocal<AddedCodes>();
  errorclass = codes.lastUsed + 1;
  codes.add(errorclass);
}

void Add_error_code(int errorclass, int& errorcode) {
  if (!isStandard(errorclass)) addedCode(errorclass);
  errorcode = rankLocal<AddedCodes>().add(errorclass);
}

void Add_error_string(int errorcode, const char* string) { addedCode(errorcode).text = string; }
void Remove_error_string(int errorcode) { addedCode(errorcode).text.clear(); }

void Remove_error_code(int errorcode) {
  if (!addedCode(errorcode).text.empty()) {
    rejectArgument(MPI_ERR_ARG, fmt::format("error {} still has its string", errorcode),
                   "Remove the string first, with MPI_Remove_error_string.");
  }
  rankLocal<AddedCodes>().remove(errorcode);
}

void Remove_error_class(int errorclass) {
  for (const auto& [code, added] : rankLocal<AddedCodes>().byCode) {
    if (code == errorclass || added.errorClass != errorclass) continue;
    rejectArgument(MPI_ERR_ARG, fmt::format("error class {} still has the code {}", errorclass, code),
                   "Remove its codes first, with MPI_Remove_error_code.");
  }
  Remove_error_code(errorclass);
}

}  // namespace api
}  // namespace mpisim::shim
