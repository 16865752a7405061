// Loaded into GCC or Clang by -fplugin, the only kind of option that CMake's FindMPI passes on and that
// can change a compiler's output. It asks the compiler for nothing but its version, so one build serves
// every version of both: it reads the command line, and rewrites the assembly text as the compiler exits.
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support/text.hpp"
#include "toolchain/code_options.hpp"
#include "toolchain/rewriting/rewrite.hpp"

namespace mpisim::rewriting {
namespace {

using toolchain::Family;
using toolchain::has;
using toolchain::Words;

constexpr const char* thisCompiler = "/proc/self/exe";

[[noreturn]] void fail(const char* action) {
  std::fprintf(stderr, "mpisim: cannot %s: %s\n", action, std::strerror(errno));
  _exit(1);
}

// From the kernel, because GCC has edited its argv by now.
Words commandLine(const std::string& process = "self") {
  std::FILE* file = std::fopen(("/proc/" + process + "/cmdline").c_str(), "r");
  if (file == nullptr) fail("read the compiler's arguments");
  Words words;
  char* word = nullptr;
  for (std::size_t room = 0; getdelim(&word, &room, '\0', file) > 0;) words.emplace_back(word);
  std::free(word);
  std::fclose(file);
  return words;
}

std::string_view nameOf(const Words& command) { return basename(command.at(0).c_str()); }

bool optimises(const Words& command) {
  const auto last =
      std::find_if(command.rbegin(), command.rend(), [](const auto& word) { return word.starts_with("-O"); });
  return last != command.rend() && *last != "-O0";
}

// The system's folders would bring all of Boost.
Words includeFolders(const Words& command) {
  Words folders;
  for (auto word = command.begin(); word + 1 < command.end(); ++word) {
    if (isOneOf(*word, {"-I", "-iquote", "-isystem", "-idirafter"}) && !word[1].starts_with("/usr/"))
      folders.push_back(word[1]);
  }
  return folders;
}

[[noreturn]] void restartWith(Words command, const Words& more = {}) {
  command.insert(command.end(), more.begin(), more.end());
  execv(thisCompiler, toolchain::argumentVector(command).data());
  fail("restart the compiler");
}

// A build system that takes its flags from the wrappers leaves out most of them.
void ensureDefaults(const Words& command, bool forFortran) {
  if (const Words options = toolchain::missingDefaults(command, forFortran); !options.empty())
    restartWith(command, options);
}

void ensureOptions(const Words& command, Words options) {
  if (std::all_of(options.begin(), options.end(), [&](const auto& option) { return has(command, option); })) {
    return;
  }
  if (std::none_of(command.begin(), command.end(), [](const auto& word) { return word.starts_with("-g"); })) {
    options.emplace_back("-g");
  }
  restartWith(command, options);
}

// The compiler's output, until it has been rewritten.
struct Output {
  std::string path;
  int realStdout = -1;
  Compilation compilation;
};
Output* output = nullptr;

std::string pathOf(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

void rewriteOutput() {
  std::fflush(nullptr);
  struct stat status = {};
  // There is nothing to rewrite after a compile error, or in /dev/null.
  if (stat(output->path.c_str(), &status) != 0 || status.st_size == 0) return;
  std::string text(status.st_size, '\0');
  std::FILE* in = std::fopen(output->path.c_str(), "r");
  if (in == nullptr || std::fread(text.data(), text.size(), 1, in) != 1) fail("read the compiler's output");
  std::fclose(in);

  text = rewrite(text, output->compilation);
  std::FILE* out =
      output->realStdout < 0 ? std::fopen(output->path.c_str(), "w") : fdopen(output->realStdout, "w");
  if (out == nullptr || std::fwrite(text.data(), text.size(), 1, out) != 1 || std::fclose(out) != 0) {
    fail("write the compiler's output");
  }
}

void rewriteAtExit(const Words& command, bool sharedLibrary) {
  const auto option = std::find(command.begin(), command.end() - 1, "-o");
  if (option == command.end() - 1) return;
  output = new Output{option[1], -1, {sharedLibrary, optimises(command), includeFolders(command)}};
  if (output->path == "-") {
    const int held = memfd_create("assembly", 0);
    output->realStdout = dup(STDOUT_FILENO);
    if (held < 0 || dup2(held, STDOUT_FILENO) < 0) fail("hold the compiler's output");
    output->path = pathOf(held);
  }
  std::atexit(rewriteOutput);
}

void joinGcc(const Words& command, int version) {
  if (nameOf(command) == "lto1") return;
  ensureDefaults(command, nameOf(command) == "f951");
  if (has(command, "-E") || has(command, "-fsyntax-only")) return;
  ensureOptions(command, toolchain::codeOptions(Family::Gcc));
  if (const Words options = toolchain::optionsForGcc(version); !options.empty() && !has(command, options[0]))
    restartWith(command, options);
  rewriteAtExit(command, has(command, "-fPIC") || has(command, "-fpic"));
}

// Clang was about to write an object file directly: has it write text, and then assemble that.
[[noreturn]] void compileInTwoSteps(Words command) {
  const std::string text = pathOf(memfd_create("assembly", 0));
  std::string& outputPath = std::find(command.begin(), command.end(), "-o")[1];
  Words assemble = {command[0], "-cc1as", "-filetype", "obj", text, "-o", outputPath};
  for (auto word = command.begin(); word + 1 != command.end(); ++word) {
    if (*word == "-triple" || *word == "-target-cpu" || *word == "-target-feature" ||
        *word == "-mrelocation-model")
      assemble.insert(assemble.end(), word, word + 2);
    if (word->find("-mrelax-relocations") != std::string::npos) assemble.push_back(*word);
  }
  outputPath = "-";
  *std::find(command.begin(), command.end(), "-emit-obj") = "-S";
  const pid_t child = fork();
  if (child == 0 && std::freopen(text.c_str(), "w", stdout) != nullptr) restartWith(command);
  int status = 0;
  if (child <= 0 || waitpid(child, &status, 0) < 0) fail("restart the compiler");
  if (status != 0) _exit(1);
  restartWith(assemble);
}

void joinClang(const Words& command) {
  if (!has(command, "-cc1")) {
    // The compiler is running inside its driver, where its real arguments cannot be seen.
    ensureDefaults(command, false);
    ensureOptions(command, toolchain::codeOptions(Family::Clang));
    return;
  }
  // A driver with more to do than one compilation does not load the plugin.
  const Words missing = toolchain::missingDefaults(commandLine(std::to_string(getppid())), false);
  if (const Words adapted = toolchain::adaptedForProcessor(command, missing); adapted != command)
    restartWith(adapted);
  if (has(command, "-emit-obj")) {
    compileInTwoSteps(command);
  } else if (has(command, "-S") && !has(command, "-emit-llvm")) {
    rewriteAtExit(command, has(command, "-pic-level") && !has(command, "-pic-is-pie"));
  }
}

// Clang calls nothing in a plugin.
[[gnu::constructor]] void joinUnlessGcc() {
  const Words command = commandLine();
  if (!isOneOf(nameOf(command), {"cc1", "cc1plus", "f951", "lto1"})) joinClang(command);
}

}  // namespace
}  // namespace mpisim::rewriting

// GCC loads only a plugin that has these two.
extern "C" {
[[gnu::visibility("default")]] int plugin_is_GPL_compatible = 1;
[[gnu::visibility("default")]] int plugin_init(void* /*arguments*/, const char* const* version) {
  mpisim::rewriting::joinGcc(mpisim::rewriting::commandLine(), std::atoi(*version));
  return 0;
}
}
