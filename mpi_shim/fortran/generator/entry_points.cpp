// The functions that Fortran code calls: one for mpif.h and the module mpi, and one for mpi_f08, whose
// handles are one INTEGER in memory too.
#include "mpi_shim/fortran/generator/routine.hpp"

#include "support/text.hpp"

namespace mpisim::fortran {
namespace {

using table::Parameter;

class EntryPoint {
 public:
  EntryPoint(const Routine& routine, bool f08) : routine_(routine), f08_(f08) {
    for (const Parameter& parameter : routine.parameters) add(parameter);
    if (routine.hasErrorArgument()) declared_.emplace_back("int* ierror");
    declared_.insert(declared_.end(), stringLengths_.begin(), stringLengths_.end());
  }

  std::string definition(const std::string& symbol) const {
    const std::string& name = routine_.name;
    const bool hasStandIn = name == "Grequest_start" || name == "Info_get_string";
    const std::string call = (hasStandIn ? name : "P" + routine_.call->cName()) + "(" + joined(passed_) + ")";
    std::string text = (routine_.isFunction() ? routine_.call->returns : "void") + " " + symbol + "(" +
                       joined(declared_) + ") {\n" + opening() + before_;
    if (routine_.isFunction()) {
      text += "  return " + call + ";\n";
    } else {
      text += "  [[maybe_unused]] const int code = " + call + ";\n";
      if (!after_.empty()) text += "  if (code == MPI_SUCCESS) " + after_ + ";\n";
      if (routine_.hasErrorArgument()) text += "  setError(ierror, code);\n";
    }
    return text + "}\n";
  }

 private:
  std::string opening() const {
    if (!routine_.hasErrorArgument()) return "  mpisim_call_from(__builtin_frame_address(0));\n";
    std::string parameters;
    std::vector<std::string> buffers;
    for (const Parameter& p : routine_.parameters) {
      if (isCommandLine(p)) continue;
      parameters += roleOf(p) + p.name + ",";
      if (p.is("buffer")) buffers.push_back(p.name);
    }
    const auto truth = [](bool value) { return value ? "true" : "false"; };
    return "  static constexpr shim::FortranRoutine routine{\"MPI_" + routine_.name + "\", \"" + parameters +
           "Iierror,\", " + truth(!buffers.empty() && keepsBuffers()) + ", " + truth(f08_) +
           "};\n  const shim::FortranCall call(routine, __builtin_frame_address(0), {" + joined(buffers) +
           "});\n";
  }

  // As shim::FortranRoutine has them.
  char roleOf(const Parameter& p) const {
    if (p.is("buffer")) return 'b';
    if (p.is("status")) return p.isArray() ? 'S' : 's';
    if (p.is("flag")) return 'l';
    if (p.is("string") || p.is("callback") || p.is("memory")) return '-';
    const bool isOnlyRead = p.isInput() && !p.isArray() && !p.is("ranges");
    if (p.kind->isHandle) return isOnlyRead ? 'h' : 'I';
    // Old programs are loose about the kinds of MPI-1's addresses.
    if (routine_.integerType(p) != p.valueType(routine_.large) && routine_.mpi1) return '-';
    if (routine_.integerType(p) == "int") return isOnlyRead ? 'i' : 'I';
    return 'A';
  }

  bool keepsBuffers() const {
    const std::string& name = routine_.name;
    const bool isAccess = routine_.takes("target_rank");
    const bool attaches =
        name == "Win_create" || name.ends_with("_attach") || name.ends_with("_attach_buffer");
    return routine_.takes("request") || isAccess || attaches || name.ends_with("_begin");
  }

  void add(const Parameter& p) {
    if (isCommandLine(p)) {
      passed_.emplace_back("{}");
    } else if (p.kind->isHandle) {
      add("int*", p, handles(p));
    } else if (p.is("buffer")) {
      add("void*", p, "fortran::buffer(" + p.name + ")");
    } else if (p.is("status")) {
      add("int*", p, "fortran::status(" + p.name + ")");
    } else if (p.is("string")) {
      stringLengths_.push_back("std::size_t " + p.name + "_length");
      add("char*", p, string(p));
    } else if (p.is("callback")) {
      add("Procedure", p, callback(p));
    } else if (p.is("pointer")) {
      add(routine_.integerType(p) + "*", p, attribute(p));
    } else if (p.is("memory")) {
      // Before mpi_f08, the calls that detach a buffer take the buffer itself and leave it alone.
      const bool ignored = !f08_ && p.name == "buffer_addr";
      if (ignored) before_ += "  void* address = buffer_addr;\n";
      add("void*", p, ignored ? "&address" : p.name);
    } else {
      add(routine_.integerType(p) + "*", p, integers(p));
    }
  }

  void add(const std::string& type, const Parameter& parameter, const std::string& passed) {
    declared_.push_back(type + " " + parameter.name);
    passed_.push_back(passed);
  }

  std::string lengthOf(const Parameter& p) const {
    if (p.length.empty()) return "1";
    if (routine_.takes(p.length)) return "*" + p.length;
    if (p.length.starts_with("MPI_")) return p.length;
    const std::string length = p.length + "Of(comm)";
    return p.name == "sendtypes" ? "fortran::buffer(sendbuf) == MPI_IN_PLACE ? 0 : " + length : length;
  }

  std::string handles(const Parameter& p) const {
    if (p.isInput() && !p.isArray()) return "fortran::handle<" + p.valueType(false) + ">(" + p.name + ")";
    return "Handles(" + p.name + ", " + lengthOf(p) + (p.isInput() ? ", false)" : ", true)");
  }

  std::string string(const Parameter& p) const {
    const std::string text = p.name + ", " + p.name + "_length, ";
    if (!p.isInput()) return "StringOut(" + text + lengthOf(p) + ")";
    const bool keepsLeadingBlanks =
        routine_.name.ends_with("_set_name") || routine_.name == "Add_error_string";
    return "StringIn(" + text + (keepsLeadingBlanks ? "false)" : "true)");
  }

  std::string callback(const Parameter& p) {
    if (routine_.name == "Grequest_start") return p.name;
    for (const Parameter& result : routine_.parameters) {
      if (result.is("errhandler")) after_ = "adaptErrorHandler(" + result.name + ")";
      if (result.is("keyval")) after_ = "adaptKeyval(" + result.name + ", sizeof *extra_state)";
    }
    return "reinterpret_cast<" + p.callbackType + "*>(" + p.name + ")";
  }

  std::string attribute(const Parameter& p) {
    if (routine_.name == "Grequest_start") return p.name;
    if (p.name == "extra_state") return "asPointer(extra_state)";
    const std::string place = routine_.parameters[0].name + ", " + routine_.parameters[1].name;
    if (p.isInput()) {
      after_ = "noteIntegerAttribute(" + place + ", sizeof *" + p.name + ")";
      return "asPointer(" + p.name + ")";
    }
    before_ += "  void* value = nullptr;\n";
    after_ = "if (*flag) *" + p.name + " = integerAttribute(" + place + ", value)";
    return "&value";
  }

  std::string integers(const Parameter& p) const {
    if (p.is("ranges")) return "reinterpret_cast<int (*)[3]>(" + p.name + ")";
    if (p.is("index") && !p.isInput())
      return "Indices(" + p.name + (p.isArray() ? ", outcount)" : ", nullptr)");
    if (p.name.ends_with("weights")) return "fortran::weights(" + p.name + ")";
    if (p.isInput() && !p.isArray()) return "*" + p.name;
    if (routine_.integerType(p) == p.valueType(routine_.large)) return p.name;
    return "NarrowAddresses(" + p.name + ", " + lengthOf(p) + (p.isInput() ? ", false)" : ", true)");
  }

  const Routine& routine_;
  bool f08_;
  std::vector<std::string> declared_;
  std::vector<std::string> stringLengths_;
  std::vector<std::string> passed_;
  std::string before_;
  std::string after_;
};

std::string symbolOf(const std::string& name) { return "mpi_" + lowerCase(name) + "_"; }

std::string alias(const std::string& symbol, const std::string& target) {
  return "[[gnu::alias(\"" + target + "\")]] decltype(" + target + ") " + symbol + ";\n";
}

std::string entryPointsOf(const Routine& routine) {
  const std::string plain = symbolOf(routine.name);
  const std::string f08 = symbolOf(routine.f08Name());
  std::string text;
  if (!routine.large) text = EntryPoint(routine, false).definition(plain);
  if (!routine.large) text += alias("p" + plain, plain);
  if (routine.mpi1) return text;
  return text + EntryPoint(routine, true).definition(f08) + alias("p" + f08, f08);
}

}  // namespace

std::string entryPoints(const table::Table& table) {
  std::string text =
      "// Generated from the table of calls.\n"
      "#include \"mpi_shim/fortran/arguments.hpp\"\n"
      "#include \"mpi_shim/misuse/fortran_call.hpp\"\n\n"
      "using namespace mpisim;\nusing namespace mpisim::fortran;\nusing Procedure = void (*)();\n\n"
      "#pragma GCC visibility push(default)\nextern \"C\" {\n";
  for (const Routine& routine : routinesOf(table)) text += "\n" + entryPointsOf(routine);
  for (const SizedType& type : sizedTypes()) {
    text += "void " + type.procedure +
            "_(void*, int* size, int* ierror) { *size = " + std::to_string(type.bytes) +
            "; setError(ierror, MPI_SUCCESS); }\n";
  }
  for (const std::string& type : handleTypes(table)) {
    text += "int mpisim_same_" + lowerCase(type) + "_(int* a, int* b) { return *a == *b; }\n";
    text += "int mpisim_other_" + lowerCase(type) + "_(int* a, int* b) { return *a != *b; }\n";
  }
  return text + "}\n#pragma GCC visibility pop\n";
}

}  // namespace mpisim::fortran
