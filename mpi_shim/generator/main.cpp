// Makes mpi.h, the entry points and the page of calls from the table.
#include <cstdio>
#include <stdexcept>

#include "mpi_shim/generator/outputs.hpp"

namespace mpisim::table {
namespace {

void fill(std::string& text, const std::string& placeholder, const std::string& value) {
  text.replace(text.find(placeholder), placeholder.size(), value);
}

std::string definitionOf(const Constant& constant) {
  const std::string value = std::to_string(constant.value);
  const std::string start = "#define " + constant.name + " ";
  if (constant.type != "int") return start + "((" + constant.type + ")" + value + ")\n";
  return start + (constant.value < 0 ? "(" + value + ")" : value) + "\n";
}

std::string constantDefinitions(const Table& table) {
  std::string text;
  for (const Constant& constant : table.constants) text += definitionOf(constant);
  return text;
}

std::string prototypes(const Table& table) {
  std::string text;
  for (const Family& family : table.families) {
    text += "\n/* " + family.title + " */\n";
    for (const Call& call : family.calls) text += call.prototype("") + ";\n" + call.prototype("P") + ";\n";
    for (const RefusedCalls& refused : family.refused) {
      for (const std::string& name : refused.names) text += "MPISIM_REFUSED(MPI_" + name + ");\n";
    }
  }
  return text;
}

// The names that reports use, as the elements of an array.
std::string constantNames(const Table& table) {
  std::string text;
  for (const Constant& constant : table.constants) {
    const bool isErrorClass = constant.name.starts_with("MPI_ERR_") || constant.name == "MPI_SUCCESS";
    const bool isHandle = constant.type.starts_with("MPI_") && constant.value >= 0x20;
    if (!isErrorClass && !isHandle) continue;
    text += "{" + std::to_string(constant.value) + (isHandle ? ", true, \"" : ", false, \"") + constant.name +
            "\"},\n";
  }
  return text;
}

// By Call::id.
std::string callNames(const Table& table) {
  std::string text = "\"\",\n";
  for (const Family& family : table.families) {
    for (const Call& call : family.calls) text += "\"" + call.cName() + "\",\n";
  }
  return text;
}

std::string statusOf(const Call& call) {
  return std::string(call.legacy ? "supported; deprecated or removed from MPI" : "supported") +
         (call.cOnly ? "; C only" : "");
}

std::string callsPage(const Table& table) {
  std::string text =
      "# MPI calls\n\n"
      "Generated from [the table of calls](../mpi_shim/table/README.md) by the target `update_calls_page`.\n"
      "Every supported call also has its `PMPI_` name. A program that uses a refused call fails to link, "
      "with\n"
      "an undefined reference to `mpisim_does_not_support_` and the call's name.\n";
  for (const Family& family : table.families) {
    text += "\n## " + family.title + "\n\n| Call | Status |\n|---|---|\n";
    for (std::size_t i = 0; i < family.calls.size(); ++i) {
      const Call& call = family.calls[i];
      text += "| `" + call.cName() + "`";
      if (i + 1 < family.calls.size() && family.calls[i + 1].name == call.name) {
        text += ", `" + family.calls[++i].cName() + "`";
      }
      text += " | " + statusOf(call) + " |\n";
    }
    for (const RefusedCalls& refused : family.refused) {
      for (const std::string& name : refused.names)
        text += "| `MPI_" + name + "` | refused: " + refused.reason + " |\n";
    }
  }
  return text;
}

void generate(const std::string& tableFolder, const std::string& headerPath, const std::string& output) {
  const Table table = readTable(tableFolder);
  std::string header = readFile(tableFolder + "/mpi.h.in");
  fill(header, "@CONSTANTS@", constantDefinitions(table));
  writeIfChanged(output + "/mpi_shim/api/constant_names.inc", constantNames(table));
  writeIfChanged(output + "/mpi_shim/api/call_names.inc", callNames(table));
  // The shim's own copy has no prototypes, so that a new row rebuilds only its family.
  std::string typesOnly = header;
  fill(typesOnly, "@PROTOTYPES@", "");
  writeIfChanged(output + "/mpi.h", typesOnly);
  fill(header, "@PROTOTYPES@", prototypes(table));
  writeIfChanged(headerPath, header);
  for (const Family& family : table.families) {
    writeIfChanged(output + "/mpi_shim/api/" + family.name + ".hpp", apiHeader(family));
    writeIfChanged(output + "/mpi_shim/api/" + family.name + ".cpp", entryPoints(family));
  }
  writeIfChanged(output + "/calls.md", callsPage(table));
}

}  // namespace
}  // namespace mpisim::table

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: mpisim_generator TABLE-FOLDER MPI.H OUTPUT-FOLDER");
  mpisim::table::generate(argv[1], argv[2], argv[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
