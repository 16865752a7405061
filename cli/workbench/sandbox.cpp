#include "cli/workbench/sandbox.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <ctime>
#include <set>

#include "cli/process.hpp"
#include "cli/workbench/folder_workbench.hpp"
#include "course/languages.hpp"
#include "report/words.hpp"
#include "simcore/link/wire_codec.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

using toolchain::Words;

constexpr uid_t kNobody = 65534;
constexpr rlim_t kMostProcesses = 32;
// Each rank of a script is a process with a parent, and a search keeps copies of them.
constexpr rlim_t kMostCopiesOfRanks = 1100;
constexpr rlim_t kMostOpenFiles = 1024;
constexpr rlim_t kLargestFile = rlim_t{64} << 20;  // standard output counts as one
constexpr std::size_t kDiskSize = std::size_t{128} << 20;
// Of processor time for each tool, so that a busy machine changes no mark, and of real time for all.
constexpr rlim_t kCompileSeconds = 60;
constexpr double kRealCompileSeconds = 300;
// The inner mpisim allows itself 10 s to stop a program, and then reports.
constexpr double kGraceSeconds = 15;
constexpr int kTickMilliseconds = 20;

// /usr/share and /usr/local stay out: an installed mpisim keeps its lessons' solutions there.
constexpr std::array kShownFolders = {
    "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec",      "/usr/include",
    "/bin",     "/lib",     "/lib64",     "/etc/alternatives", "/etc/ld.so.cache"};
constexpr std::array kOwnParts = {"/bin/mpisim", "/lib/mpisim"};
constexpr const char* kExecutable = "/tmp/program";

struct Request {
  Files files;
  Recipe recipe;
  std::string executable;  // with a trial, this is launched; without, the recipe is built
  std::optional<Trial> trial;
};

Words bubblewrapCommand(const std::string& root) {
  Words words = {"bwrap",
                 "--unshare-all",
                 "--unshare-user",
                 "--disable-userns",
                 "--cap-drop",
                 "ALL",
                 "--new-session",
                 "--die-with-parent",
                 "--as-pid-1",
                 "--hostname",
                 "sandbox",
                 "--clearenv",
                 "--setenv",
                 "PATH",
                 "/usr/bin",
                 "--proc",
                 "/proc",
                 "--dev",
                 "/dev"};
  const auto add = [&words](const Words& more) { words.insert(words.end(), more.begin(), more.end()); };
  for (const char* folder : kShownFolders) add({"--ro-bind-try", folder, folder});
  for (const std::string part : kOwnParts) add({"--ro-bind", root + part, "/mpisim" + part});
  for (const char* folder : {"/submission", "/tmp"})
    add({"--size", std::to_string(kDiskSize), "--tmpfs", folder});
  add({"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/submission", "/mpisim/bin/mpisim", "grade",
       kInsideSandbox});
  return words;
}

void copyTree(const std::string& from, const std::string& to) {
  if (isRegularFile(from)) {
    writeFile(to, readFile(from));
  } else {
    makeFolders(to);
    for (const std::string& name : listFolder(from)) copyTree(joinPaths(from, name), joinPaths(to, name));
  }
  chmod(to.c_str(), 0755);
}

std::uint64_t residentBytes(const std::string& folder) {
  std::uint64_t pages = 0;
  std::sscanf(readFile(folder + "/statm").c_str(), "%*u %lu", &pages);
  return pages * getpagesize();
}

// A page that forked processes share is divided among them. This takes far longer to find out.
std::uint64_t shareOfBytes(const std::string& folder) {
  try {
    const std::string sizes = readFile(folder + "/smaps_rollup");
    if (const std::size_t start = sizes.find("\nPss:"); start != std::string::npos)
      return 1024 * std::strtoull(sizes.c_str() + sizes.find(':', start) + 1, nullptr, 10);
  } catch (const Refusal&) {
    // It shields its memory.
  }
  return residentBytes(folder);
}

// Of a process and all below it.
std::uint64_t bytesOfTree(int process, std::uint64_t (*measure)(const std::string&)) {
  const std::string folder = "/proc/" + std::to_string(process);
  std::uint64_t bytes = 0;
  try {
    bytes = measure(folder);
    for (const std::string& thread : listFolder(folder + "/task")) {
      const std::string children = readFile(folder + "/task/" + thread + "/children");
      char* next = nullptr;
      for (long child = std::strtol(children.c_str(), &next, 10); child > 0;
           child = std::strtol(next, &next, 10)) {
        bytes += bytesOfTree(static_cast<int>(child), measure);
      }
    }
  } catch (const std::exception&) {
    // It has just ended.
  }
  return bytes;
}

void limit(int resource, rlim_t most) {
  rlimit now{};
  getrlimit(resource, &now);
  now.rlim_cur = now.rlim_max = std::min(now.rlim_max, most);
  if (setrlimit(resource, &now) != 0) throw Refusal("cannot set the sandbox's limits");
}

class SandboxWorkbench : public Workbench {
 public:
  SandboxWorkbench(const Sandbox& sandbox, const Submission& submission)
      : sandbox_(sandbox), submission_(submission) {}

  // Its `executable` is the file's content.
  Built build(const Case& tested) override {
    const Sandbox::Answer answer = sandbox_.ask(wire::encode(requestFor(tested)), kRealCompileSeconds);
    return answer.bytes ? wire::decode<Built>(*answer.bytes) : Built{.messages = answer.complaint};
  }

  Observation observe(const Case& tested, const Built& built, const Trial& trial) override {
    Request request = requestFor(tested);
    request.executable = built.executable;
    request.trial = trial;
    request.trial->job.hosting = Hosting::Walled;
    // A search then keeps no more copies of ranks than fit.
    if (isScript(tested.recipe.mainFile())) request.trial->job.memoryLimit = sandbox_.mostMemory();
    const Sandbox::Answer answer = sandbox_.ask(wire::encode(request), realTimeLimit(trial) + kGraceSeconds);
    if (answer.bytes) return wire::decode<Observation>(*answer.bytes);
    if (answer.coverage == Coverage::Complete) throw Refusal(answer.complaint);
    return {.verdict = "incomplete", .outcome = {.coverage = answer.coverage}};
  }

 private:
  Request requestFor(const Case& tested) const {
    return {filesFor(submission_.exercise, tested, submission_.files), tested.recipe};
  }

  const Sandbox& sandbox_;
  const Submission& submission_;
};

File correctProgramIn(const std::string& language) {
  if (language == kPython) return {"trial.py", "from mpi4py import MPI\n"};
  if (language == "fortran") return {"trial.f90", "use mpi\ncall MPI_Init(i)\ncall MPI_Finalize(i)\nend\n"};
  return {language == "c" ? "trial.c" : "trial.cpp",
          "#include <mpi.h>\nint main() { MPI_Init(0, 0); return MPI_Finalize(); }\n"};
}

}  // namespace

Sandbox::Sandbox(const Scenario& exercise, std::uint64_t mostMemory, const std::vector<std::string>& secrets)
    : root_(toolchain::Layout::ofRunningProgram().root), mostMemory_(mostMemory) {
  Words shown(kShownFolders.begin(), kShownFolders.end());
  shown.push_back(root_ + kOwnParts[1]);
  for (const std::string& secret : secrets) {
    for (const std::string& folder : shown) {
      if (!(absolutePath(secret) + "/").starts_with(absolutePath(folder) + "/")) continue;
      throw Refusal(secret + " lies in " + folder + ", which submissions can read; move it elsewhere");
    }
  }
  // Root is exempt from the limit on processes, so it works as nobody, who may not reach the original.
  if (geteuid() == 0) {
    for (const std::string part : kOwnParts) {
      const std::string parent = folderOf(copy_.path() + part);
      makeFolders(parent);
      chmod(parent.c_str(), 0755);
      copyTree(root_ + part, copy_.path() + part);
    }
    root_ = copy_.path();
    chmod(root_.c_str(), 0755);
  }
  std::set<std::string> languages(exercise.freedoms.languages.begin(), exercise.freedoms.languages.end());
  languages.insert(languageNameOf(exercise.cases[0].recipe.mainFile()));
  for (const std::string& language : languages) tryOut(correctProgramIn(language), false);
  if (exercise.freedoms.makefile) tryOut(correctProgramIn("c"), true);
}

void Sandbox::tryOut(const File& source, bool withMake) const {
  const Submission submission{.files = {source, {"Makefile", "trial:\n"}}};
  const Case tested{.recipe = withMake ? Recipe{.makefile = "Makefile"} : Recipe{.sources = {source.name}}};
  SandboxWorkbench trial(*this, submission);
  const Built built = trial.build(tested);
  std::string complaint = built.messages;
  if (!built.executable.empty()) {
    const Observation seen =
        trial.observe(tested, built, {.name = source.name, .job = {.mode = Mode::Check}});
    if (seen.verdict == "ok") return;
    complaint = seen.refusal.empty() ? "a correct program got the verdict " + seen.verdict : seen.refusal;
  }
  throw Refusal("the sandbox does not work here, so nothing was graded: " + source.name + ": " +
                std::string(trimmed(complaint)) +
                "\nIt needs bubblewrap 0.8 or later, and user namespaces, which a default container forbids. "
                "If this machine is itself disposable "
                "and holds no secrets, --no-sandbox grades without it.");
}

std::unique_ptr<Workbench> Sandbox::workbench(const Submission& submission) const {
  return std::make_unique<SandboxWorkbench>(*this, submission);
}

Sandbox::Answer Sandbox::ask(const std::string& request, double seconds) const {
  const std::array streams = {memoryFile(request), memoryFile(), memoryFile()};
  Words command = bubblewrapCommand(root_);
  Answer answer;
  int status = 0;
  {
    Child child([&] {
      for (int stream = 0; stream <= STDERR_FILENO; ++stream) dup2(streams.at(stream), stream);
      closefrom(STDERR_FILENO + 1);
      if (geteuid() != 0 || (setgroups(0, nullptr) == 0 && setgid(kNobody) == 0 && setuid(kNobody) == 0)) {
        execvp(command[0].c_str(), toolchain::argumentVector(command).data());
      }
      std::perror("cannot run bwrap");
    });
    const std::time_t start = std::time(nullptr);
    while (answer.coverage == Coverage::Complete && child.await(kTickMilliseconds) != Child::Event::Ended) {
      if (bytesOfTree(child.id(), residentBytes) > mostMemory_ &&
          bytesOfTree(child.id(), shareOfBytes) > mostMemory_)
        answer.coverage = Coverage::OutOfMemory;
      if (std::difftime(std::time(nullptr), start) > seconds) answer.coverage = Coverage::OutOfTime;
      if (child.stopRequests() > 0) throw Refusal("interrupted");
    }
    child.kill();
    status = child.status();
  }
  close(streams[0]);
  std::string bytes = takeContent(streams[1]);
  answer.complaint = takeContent(streams[2]);
  if (answer.coverage == Coverage::OutOfMemory) answer.complaint = "stopped at the memory limit";
  if (answer.coverage == Coverage::OutOfTime) answer.complaint = "stopped at the time limit";
  if (answer.complaint.empty()) answer.complaint = "the sandbox ended without an answer";
  if (answer.coverage == Coverage::Complete && status == 0) answer.bytes = std::move(bytes);
  return answer;
}

int serveInsideSandbox() {
  if (getpid() != 1) throw Refusal(std::string(kInsideSandbox) + " is for mpisim's own use");
  writeFile("/proc/self/oom_score_adj", "1000");
  // The program can neither kill the sandbox's first process nor, after this, reach its memory and
  // descriptors.
  if (prctl(PR_SET_DUMPABLE, 0) != 0) throw Refusal("cannot shield the sandbox's first process");
  limit(RLIMIT_FSIZE, kLargestFile);
  limit(RLIMIT_CORE, 0);

  const auto request = wire::decode<Request>(readFile("/proc/self/fd/0"));
  const rlim_t forCopies = request.trial && request.trial->job.mode != Mode::Run ? kMostCopiesOfRanks : 0;
  const rlim_t forRanks = request.trial ? 2 * static_cast<rlim_t>(request.trial->job.ranks) + forCopies : 0;
  limit(RLIMIT_NPROC, kMostProcesses + forRanks);
  limit(RLIMIT_NOFILE, kMostOpenFiles + 4 * forRanks);
  writeFiles(request.files, ".");
  FolderWorkbench workbench(".", "/tmp", FolderWorkbench::Names::FromOwnFolder);
  Case tested{.recipe = request.recipe};
  for (const File& file : request.files) tested.files.push_back(file.name);
  std::string answer;
  if (request.trial) {
    writeFile(kExecutable, request.executable);
    chmod(kExecutable, 0555);
    answer = wire::encode(workbench.observe(tested, {.executable = kExecutable}, *request.trial));
  } else {
    limit(RLIMIT_CPU, kCompileSeconds);
    Built built = workbench.build(tested);
    if (!built.executable.empty()) built.executable = readFile(built.executable);
    answer = wire::encode(built);
  }
  if (answer.size() > kLargestFile)
    throw Refusal("the program printed more than the limit of " + sizeInWords(kLargestFile));
  writeFile("/proc/self/fd/1", answer);
  return 0;
}

}  // namespace mpisim
