#include "mpi_shim/misuse/fortran_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "simcore/base/engine_scope.hpp"
#include "simcore/link/command_link.hpp"
#include "simcore/ranks/this_rank.hpp"
#include "support/text.hpp"

namespace mpisim::shim {
namespace {

constexpr const char* kFortranArgument = "fortran-argument";

struct Formal {
  char role;  // as in FortranRoutine
  std::string_view name;
};

std::vector<Formal> formalsOf(const FortranRoutine& routine) {
  std::vector<Formal> formals;
  for (std::string_view rest = routine.parameters; !rest.empty(); rest.remove_prefix(rest.find(',') + 1))
    formals.push_back({rest[0], rest.substr(1, rest.find(',') - 1)});
  return formals;
}

std::optional<WrittenCall> writtenCallAt(Address site, const FortranRoutine& routine) {
  const std::string reply =
      command_link::ask(wire::encode(Question{Topic::FortranCalls, this_rank::siteFor(site)}));
  if (reply.empty()) return std::nullopt;
  auto calls = wire::decode<std::vector<WrittenCall>>(reply);
  std::erase_if(calls, [&](const WrittenCall& call) { return call.routine != lowerCase(routine.name); });
  return calls.size() == 1 ? std::optional(std::move(calls.front())) : std::nullopt;
}

class SiteReview {
 public:
  SiteReview(const FortranRoutine& routine, FortranSite& site)
      : routine_(routine), formals_(formalsOf(routine)), site_(site) {}

  void perform() {
    const std::vector<WrittenArgument>& arguments = site_.arguments;
    if (!routine_.hasInterface && arguments.size() != formals_.size()) return objectToCount();
    std::size_t buffers = 0;
    for (std::size_t i = 0; i < formals_.size(); ++i) {
      const Formal& formal = formals_[i];
      auto given = std::ranges::find(arguments, formal.name, &WrittenArgument::keyword);
      if (i < arguments.size() && arguments[i].keyword.empty())
        given = arguments.begin() + static_cast<std::ptrdiff_t>(i);
      const WrittenArgument argument = given != arguments.end() ? *given : WrittenArgument{};
      if (formal.role == 'b') {
        site_.buffers.at(buffers++) = argument;
      } else if (formal.role != '-' && argument.size != 0 && !routine_.hasInterface) {
        reviewType(formal, argument);
        if (formal.role == 's' || formal.role == 'S') reviewStatus(formal, argument);
      }
    }
  }

 private:
  void object(std::string message, std::string fix, bool harmless = false) {
    site_.isHarmless = site_.isHarmless && harmless;
    if (site_.mistake) return site_.mistake->notes.push_back(fmt::format("Also, {}.", message));
    site_.mistake = {.code = kFortranArgument, .message = std::move(message), .fix = std::move(fix)};
  }

  void objectToCount() {
    const std::vector<WrittenArgument>& arguments = site_.arguments;
    const bool endsWithError = !arguments.empty() && arguments.back().text.find("er") != std::string::npos &&
                               !arguments.back().text.starts_with("mpi_");
    std::vector<std::string_view> names;
    std::ranges::transform(formals_, std::back_inserter(names), &Formal::name);
    const std::string form = fmt::format("{}({})", routine_.name, fmt::join(names, ", "));
    if (arguments.size() + 1 == formals_.size() && !endsWithError) {
      object(
          fmt::format("{} is called with an argument too few, and without ierror at the end", routine_.name),
          fmt::format("Add an integer variable for ierror as the last argument: {}.", form));
    } else {
      object(fmt::format("{} takes {} arguments, but is given {}", routine_.name, formals_.size(),
                         arguments.size()),
             fmt::format("Pass exactly these: {}.", form));
    }
    site_.mistake->notes.emplace_back(
        "With mpif.h the compiler cannot check a call, and MPI writes through whatever it finds in the place "
        "of a missing argument. With `use mpi` this is a compile error.");
  }

  void reviewType(const Formal& formal, const WrittenArgument& argument) {
    const bool isWide = formal.role == 'A';
    const std::size_t size = isWide ? sizeof(MPI_Aint) : sizeof(int);
    const bool isNumber = argument.kind == ScalarKind::Floating || argument.kind == ScalarKind::Complex;
    if (argument.size == size && !isNumber) return;
    const char* wanted = formal.role == 'l' ? "a default logical"
                         : isWide           ? "an integer of kind 8"
                                            : "a default integer, of kind 4,";
    const char* declaration = formal.role == 'l' ? "plain logical"
                              : !isWide          ? "plain integer"
                              : std::string_view(routine_.name).starts_with("MPI_File_")
                                  ? "integer(kind=MPI_OFFSET_KIND)"
                                  : "integer(kind=MPI_ADDRESS_KIND)";
    // The low half of a wide integer comes first. A real variable can carry a handle, but not a number.
    const bool harmless = isNumber ? argument.size == size && formal.role != 'i'
                                   : (formal.role == 'i' || formal.role == 'h') && argument.size > size;
    object(fmt::format("'{}' is {}, but {} takes {} for {}", argument.text, argument.typeName, routine_.name,
                       wanted, formal.name),
           fmt::format("Pass a variable that is declared as {}.{}", declaration,
                       isNumber ? " With `implicit none`, no name becomes real by accident." : ""),
           harmless);
  }

  // An array that is a dummy argument may be longer than it says.
  void reviewStatus(const Formal& formal, const WrittenArgument& argument) {
    const bool isScalar = argument.shape == WrittenArgument::Shape::Scalar;
    if (!isScalar && (argument.isDummy || argument.bytes == 0 || argument.bytes >= sizeof(MPI_Status)))
      return;
    object(fmt::format("'{}' {}, but a status of {} is an array of MPI_STATUS_SIZE integers", argument.text,
                       isScalar ? "is a single number"
                                : fmt::format("has only {} elements", argument.bytes / argument.size),
                       routine_.name),
           fmt::format("Declare it as integer :: {}(MPI_STATUS_SIZE{}), or pass {}.", argument.text,
                       formal.role == 'S' ? ", count" : "",
                       formal.role == 'S' ? "MPI_STATUSES_IGNORE" : "MPI_STATUS_IGNORE"));
  }

  const FortranRoutine& routine_;
  const std::vector<Formal> formals_;
  FortranSite& site_;
};

}  // namespace

const FortranSite& fortranSiteAt(Address site, const FortranRoutine& routine) {
  const EngineScope engine;
  // A call through a pointer may reach several routines.
  static auto& known = *new std::map<std::pair<Address, const FortranRoutine*>, FortranSite>;
  const auto [entry, isNew] = known.try_emplace({site, &routine});
  if (std::optional<WrittenCall> call = isNew ? writtenCallAt(site, routine) : std::nullopt) {
    entry->second.arguments = std::move(call->arguments);
    SiteReview(routine, entry->second).perform();
  }
  return entry->second;
}

}  // namespace mpisim::shim
