#include "course/case_reader.hpp"

#include "course/calls.hpp"
#include "course/languages.hpp"
#include "course/output_line.hpp"
#include "platforms/hardware_factory.hpp"
#include "platforms/presets.hpp"
#include "report/report.hpp"
#include "report/schedule_file.hpp"
#include "support/files.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kLargestText = std::size_t{16} << 20;
constexpr double kDefaultTimeLimit = 120;  // far more than the default budget takes

class CaseReader {
 public:
  CaseReader(const Scenario& scenario, const Vocabulary& vocabulary, Settings settings, std::uint32_t line)
      : scenario_(scenario), vocabulary_(vocabulary), settings_(std::move(settings)), line_(line) {}

  Case read() {
    case_.line = static_cast<int>(line_);
    readProgram();
    readJob();
    readHardware();
    readExpectations();
    readOutputRules();
    readWrittenFile();
    readCalls();
    readLimits();
    if (const Setting* value = find("name")) case_.name = value->text();
    if (const Setting* value = find("points")) case_.points = value->number(0, 1e6);
    if (const Setting* value = find("hidden")) case_.hidden = value->flag();
    return std::move(case_);
  }

 private:
  const Setting* find(const std::string& key) const {
    const auto found = settings_.find(key);
    return found == settings_.end() ? nullptr : &found->second;
  }

  std::vector<Setting> items(const std::string& key) const {
    return find(key) != nullptr ? find(key)->items() : std::vector<Setting>{};
  }

  // An exercise need not come with the files that students write.
  std::string file(const Setting& value) const {
    std::string path = value.text();
    if (!isIn(scenario_.submit, path) && !isRegularFile(scenario_.locate(path))) {
      value.reject("there is no file " + scenario_.locate(path));
    }
    return path;
  }

  std::optional<std::string> textOrFile(const std::string& key, decltype(&plainText) plain) {
    if (const Setting* value = find(key)) return value->anyText();
    const Setting* value = find(key + "_file");
    if (value == nullptr) return std::nullopt;
    const std::string path = scenario_.locate(case_.textFiles.emplace_back(file(*value)));
    return value->blaming([&] { return std::string(plain(readFile(path, kLargestText), path)); });
  }

  Texts words(const std::string& key) const {
    const Setting* value = find(key);
    if (value != nullptr && !value->isList() && value->argument().find(' ') != std::string::npos) {
      value->reject(R"(should be a list with one word in each pair of quotes, as in ["-x", "10"])");
    }
    Texts all;
    for (const Setting& item : items(key)) all.push_back(item.argument());
    return all;
  }

  bool allowsPython() const { return isIn(scenario_.freedoms.languages, kPython); }

  void readProgram() {
    Recipe& recipe = case_.recipe;
    for (const Setting& item : items("sources")) {
      if (!isSource(item.text())) {
        item.reject(item.text() +
                    " is not a C, C++, Fortran or Python source file; headers and data go under 'files'");
      }
      recipe.sources.push_back(file(item));
    }
    if (const Setting* value = find("program")) {
      (isSource(value->text()) ? recipe.sources.emplace_back() : recipe.program) = file(*value);
    } else if (find("sources") == nullptr) {
      for (const std::string& name : scenario_.submit) {
        if (isSource(name)) recipe.sources.push_back(name);
      }
    }
    if (recipe.sources.empty() && recipe.program.empty()) {
      throw Complaint{line_, R"(name the program, as in: sources = ["ring.c"])"};
    }
    const auto scripts = std::ranges::count_if(recipe.sources, isScript);
    const auto isSubmitted = [this](const std::string& name) { return isIn(scenario_.submit, name); };
    if (scripts > 0 && scripts < std::ssize(recipe.sources))
      throw Complaint{line_, "Python cannot be linked with other languages; name only one kind of source"};
    if (scripts == 0 && allowsPython() && !std::ranges::all_of(recipe.sources, isSubmitted))
      find("languages")->reject("Python cannot be linked with the exercise's own sources");
    recipe.flags = words("flags");
    if (!recipe.flags.empty() && recipe.sources.empty())
      find("flags")->reject("there are no sources to compile");
    for (const Setting& item : items("files")) {
      case_.files.push_back(file(item));
      const std::string path = scenario_.locate(item.text());
      const auto isNamedBy = [&](const char* key) {
        return find(key) != nullptr && isSameFile(path, scenario_.locate(find(key)->text()));
      };
      if (isSameFile(path, scenario_.path) || isNamedBy("output_file") || isNamedBy("written_file")) {
        item.reject("the program would see the expected output in " + item.text());
      }
    }
    if (const Setting* value = find("working_folder")) {
      const std::string path = scenario_.locate(case_.workingFolder = value->text());
      if (!pathExists(path + "/.")) value->reject("there is no folder " + path);
    }
    case_.arguments = words("arguments");
    case_.input = textOrFile("stdin", plainInput).value_or("");
    if (const Setting* value = find("stdin_file")) case_.inputFile = value->text();
  }

  std::vector<Silence> codes(const std::string& key) const {
    std::vector<Silence> named;
    for (const Setting& item : items(key)) {
      const std::string code =
          named.emplace_back(item.blaming([&] { return parseSilence(item.text()); })).code;
      if (vocabulary_.codes.empty() || isIn(vocabulary_.codes, code)) continue;
      item.reject("there is no finding '" + code + "'" +
                  suggestion(code, vocabulary_.codes, "; `mpisim explain` lists them"));
    }
    return named;
  }

  void readJob() {
    for (const Setting& item : items("ranks")) {
      const int ranks = static_cast<int>(item.whole(1, kMostRanks));
      if (std::count(case_.ranks.begin(), case_.ranks.end(), ranks) > 0) {
        item.reject(fmt::format("{} is given twice", ranks));
      }
      case_.ranks.push_back(ranks);
    }
    if (case_.ranks.empty()) throw Complaint{line_, "give the number of ranks, as in: ranks = [2, 4]"};
    Job& job = case_.job;
    const Setting* mode = find("mode");
    job.mode = mode != nullptr && mode->oneOf({"check", "run"}) == "run" ? Mode::Run : Mode::Check;
    if (const Setting* value = find("seed")) job.seed = value->whole(0, 0x1p63);
    if (const Setting* value = find("strict")) job.strict = value->flag();
    job.silenced = codes("silence");
    if (const Setting* value = find("assume_buffering")) job.assumesBuffering = value->flag();
    if (const Setting* value = find("budget")) job.search.budget = budgetTimes(value->number(1e-6));
    job.search.acceptsBounded = !scenario_.submit.empty();
    if (const Setting* value = find("accept_bounded")) job.search.acceptsBounded = value->flag();
    job.search.timeLimit = kDefaultTimeLimit;
    if (const Setting* value = find("time_limit")) job.search.timeLimit = value->number(0.001, 1e6);
    if (const Setting* value = find("spin_limit")) job.spinLimit = value->whole(1);
  }

  void readHardware() {
    HardwareOptions& hardware = case_.job.hardware;
    for (const auto& [key, member] : kHardwareTexts) {
      const Setting* value = find(key);
      if (value == nullptr || isOneOf(key, {"platform", "hostfile"})) continue;
      HardwareOptions alone;
      hardware.*member = alone.*member = value->text();
      value->blaming([&alone] { validateHardware(alone); });
    }
    if (const Setting* value = find("cores")) hardware.cores = static_cast<int>(value->whole(1, kMostRanks));
    if (const Setting* value = find("ranks_per_node"))
      hardware.ranksPerNode = static_cast<int>(value->whole(1, kMostRanks));
    if (const Setting* value = find("hostfile")) case_.files.push_back(hardware.hostfile = file(*value));
    const Setting* platform = find("platform");
    if (platform == nullptr) return;
    hardware.platform = platform->text();
    if (isRegularFile(scenario_.locate(hardware.platform))) {
      case_.files.push_back(hardware.platform);
    } else if (findPreset(hardware.platform) == nullptr) {
      platform->reject("'" + hardware.platform + "' is neither a file nor a preset from `mpisim platforms`");
    }
  }

  Texts calls(const std::string& key) const {
    Texts patterns;
    for (const Setting& item : items(key)) {
      std::string pattern = item.text();
      if (const std::string call = callNamedBy(pattern); !call.empty() && !pattern.ends_with('_'))
        pattern = call;
      const Texts& known = vocabulary_.calls;
      const auto matches = [&pattern](const std::string& call) { return callMatches(pattern, call); };
      if (!known.empty() && std::none_of(known.begin(), known.end(), matches)) {
        item.reject("there is no MPI call '" + item.text() + "'" +
                    suggestion(pattern.starts_with("MPI_") ? pattern : "MPI_" + pattern, known, ""));
      }
      patterns.push_back(pattern);
    }
    return patterns;
  }

  void readExpectations() {
    case_.findings = codes("finding");
    const Setting* verdict = find("verdict");
    case_.verdict = verdict != nullptr       ? verdict->oneOf({"ok", "deadlock", "error", "crash", "warning"})
                    : case_.findings.empty() ? "ok"
                                             : "";
    case_.output = textOrFile("output", plainText);
    // They need not exist yet: --update-schedules writes them.
    for (const Setting& item : items("schedules")) case_.schedules.push_back(item.text());
  }

  // For the text that `key` or its file gives.
  void requireComparable(const std::string& key, const std::string& text) const {
    const Setting* value = find(find(key) != nullptr ? key : key + "_file");
    if (case_.verdict != "ok" && case_.verdict != "warning")
      value->reject("is compared only where the verdict is ok or warning");
    if (case_.outputRules.patterns) value->blaming([&text] { requireValidPatternsIn(text); });
  }

  void readOutputRules() {
    OutputRules& rules = case_.outputRules;
    if (const Setting* value = find("order")) rules.anyOrder = value->oneOf({"per-rank", "any"}) == "any";
    if (const Setting* value = find("tolerance")) rules.tolerance = value->number(0);
    if (const Setting* value = find("relative_tolerance")) rules.relativeTolerance = value->number(0);
    if (const Setting* value = find("patterns")) rules.patterns = value->flag();
    if (const Setting* value = find("ignore_other_lines")) rules.ignoresOthers = value->flag();
    for (const Setting& item : items("ignore_lines"))
      item.blaming([&] { compilePattern(rules.ignored.emplace_back(item.text())); });
    if (case_.output) requireComparable("output", *case_.output);
  }

  void readWrittenFile() {
    const std::optional<std::string> content = textOrFile("written", plainInput);
    const Setting* name = find("writes");
    if (name == nullptr && content)
      throw Complaint{line_, R"(name the file that the program writes, as in: writes = "result.txt")"};
    if (name == nullptr) return;
    if (!content) name->reject("give what the file should hold as written or written_file");
    requireComparable("written", *content);
    case_.written = {name->text(), *content};
    if (case_.workingFolder != ".")
      name->reject("the program runs in a fresh folder, so leave working_folder out");
    Texts paths = case_.programFiles();
    paths.push_back(name->text());
    for (const std::string& path : paths) {
      if (leavesFolder(path)) name->reject(path + " must be a relative path within this file's folder");
    }
  }

  void readCalls() {
    case_.forbidden = calls("forbidden");
    case_.required = calls("required");
    for (const char* key : {"forbidden", "required"}) {
      if (!items(key).empty() && (allowsPython() || isScript(case_.recipe.mainFile())))
        find(key)->reject("calls are read from compiled code, so they cannot be judged in Python");
    }
  }

  Limit limit(const std::string& key) const {
    const Setting* value = find(key);
    if (value == nullptr) return {};
    if (case_.verdict != "ok" && case_.verdict != "warning") {
      value->reject("is measured only where the verdict is ok or warning");
    }
    Limit limits;
    for (const Setting& item : value->items()) limits.push_back(item.number(0));
    if (!value->isList()) limits.resize(case_.ranks.size(), limits[0]);
    if (limits.size() != case_.ranks.size()) {
      value->reject(fmt::format("should be one number, or a list of {}: one for each number of ranks",
                                case_.ranks.size()));
    }
    return limits;
  }

  void readLimits() {
    case_.mostMessages = limit("max_messages");
    case_.mostBytes = limit("max_bytes");
    case_.mostSeconds = limit("max_simulated_seconds");
    case_.leastSpeedup = limit("min_speedup");
    if (const Setting* value = find("speedup_from")) {
      case_.speedupFrom = static_cast<int>(value->whole(1, kMostRanks));
    }
  }

  const Scenario& scenario_;
  const Vocabulary& vocabulary_;
  Settings settings_;
  std::uint32_t line_;
  Case case_;
};

}  // namespace

Case readCase(const Scenario& scenario, const Vocabulary& vocabulary, Settings settings, std::uint32_t line) {
  return CaseReader(scenario, vocabulary, std::move(settings), line).read();
}

}  // namespace mpisim
