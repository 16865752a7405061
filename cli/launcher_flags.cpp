#include "cli/launcher_flags.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>

#include "support/refusal.hpp"

namespace mpisim {
namespace {

enum class Takes : std::uint8_t {
  Nothing,
  Value,
  Variable,   // NAME VALUE, or NAME=VALUE
  Parameter,  // KEY VALUE
};

// Launchers take their flags with one dash or two.
struct LauncherFlag {
  std::string_view names;  // each between spaces
  Takes takes;
  // An option, with {} for the flag's value. Empty if the flag means nothing in a simulation.
  std::string_view becomes;
};

constexpr std::string_view kUnsupported = "unsupported";

constexpr LauncherFlag kFlags[] = {
    {" n np c ", Takes::Value, "--ranks={}"},
    {" f hostfile machinefile default-hostfile ", Takes::Value, "--hostfile={}"},
    {" host hosts hostlist H ", Takes::Value, "--host={}"},
    {" ppn npernode N perhost npersocket ", Takes::Value, "--ppn={}"},
    {" pernode ", Takes::Nothing, "--ppn=1"},
    {" map-by mapby ", Takes::Value, "--map-by={}"},
    {" ppr ", Takes::Value, "--map-by=ppr:{}"},
    {" bynode ", Takes::Nothing, "--map-by=node"},
    {" nooversubscribe ", Takes::Nothing, "--map-by=:nooversubscribe"},
    {" cpus-per-proc cpus-per-rank ", Takes::Value, "--map-by=:pe={}"},
    {" rank-by rankby ", Takes::Value, "--rank-by={}"},
    {" wdir wd ", Takes::Value, "--wdir={}"},
    {" x ", Takes::Value, "--export={}"},
    {" genv ", Takes::Variable, "--export={}"},
    {" env ", Takes::Variable, "--env={}"},
    {" l prepend-rank ", Takes::Nothing, "--prepend-pattern=[%r] "},
    {" prepend-pattern ", Takes::Value, "--prepend-pattern={}"},
    {" tag-output ", Takes::Nothing, "--tag-output"},
    {" V version info ", Takes::Nothing, "--version"},
    {" h help ", Takes::Nothing, "--help"},
    {" q quiet ", Takes::Nothing, "--quiet"},
    {" strict ", Takes::Nothing, "--strict"},
    {" keep-going ", Takes::Nothing, "--keep-going"},
    {" summary ", Takes::Nothing, "--summary"},
    {" mca gmca omca prtemca pmixmca ", Takes::Parameter, ""},
    {" bind-to bindto membind cpu-set launcher launcher-exec bootstrap rmk demux iface prefix ", Takes::Value,
     ""},
    {" oversubscribe allow-run-as-root use-hwthread-cpus report-bindings byslot bycore bysocket ",
     Takes::Nothing, ""},
    {" bind-to-core bind-to-socket noprefix disable-auto-cleanup disable-hostname-propagation enable-x ",
     Takes::Nothing, ""},
    {" disable-x get-stack-traces report-state-on-timeout v verbose ", Takes::Nothing, ""},
    // Ranks on the launcher's own machine inherit all of its environment, whatever these say.
    {" envall genvall envnone genvnone ", Takes::Nothing, ""},
    {" envlist genvlist ", Takes::Value, ""},
    {" configfile app rankfile rf nolocal skip-launch-node order-nodes outfile outfile-pattern errfile ",
     Takes::Nothing, kUnsupported},
    {" errfile-pattern output-filename merge-stderr-to-stdout timestamp-output xml xml-file xterm path ",
     Takes::Nothing, kUnsupported},
    {" tune am usize print-all-exitcodes display display-map display-allocation do-not-launch ",
     Takes::Nothing, kUnsupported},
};

const LauncherFlag* flagNamed(const std::string& bare) {
  const auto* found = std::ranges::find_if(kFlags, [&bare](const LauncherFlag& flag) {
    return flag.names.find(" " + bare + " ") != std::string_view::npos;
  });
  return found == std::end(kFlags) ? nullptr : found;
}

// Most of Open MPI's parameters tune a real network, but some do the work of flags.
void refuseIfItMatters(const std::string& flag, const std::string& key, const std::string& value) {
  const bool places =
      key.starts_with("rmaps") || key.ends_with("default_hostfile") || key.ends_with("rankfile");
  const bool oversubscribes = key == "rmaps_base_oversubscribe" || value == ":oversubscribe";
  if ((places && !oversubscribes) || key == "mca_base_env_list" || key.ends_with("_output")) {
    throw Refusal("mpisim does not support " + flag + " " + key + "; use the launcher's flag for it");
  }
}

class Translation {
 public:
  explicit Translation(const std::vector<std::string>& arguments)
      : rest_(arguments.rbegin(), arguments.rend()) {}

  std::vector<std::string> result() {
    while (!rest_.empty() && rest_.back().starts_with('-') && rest_.back() != "--") translate(nextWord());
    if (std::ranges::count(rest_, ":") > 0) {
      throw Refusal("mpisim runs one program on all ranks, so it cannot take several separated by ':'");
    }
    options_.insert(options_.end(), rest_.rbegin(), rest_.rend());
    return options_;
  }

 private:
  std::string nextWord() {
    if (rest_.empty()) throw Refusal(name_ + " lacks its value");
    std::string word = std::move(rest_.back());
    rest_.pop_back();
    return word;
  }

  void translate(const std::string& word) {
    const std::size_t equals = word.find('=');
    name_ = word.substr(0, equals);
    const std::string bare = name_.substr(name_.starts_with("--") ? 2 : 1);
    const LauncherFlag* flag = flagNamed(bare);
    if (flag == nullptr) return passOn(word, bare);
    if (flag->becomes == kUnsupported) throw Refusal("mpisim does not support the launcher's flag " + name_);
    if (equals != std::string::npos) {
      if (flag->takes == Takes::Nothing) throw Refusal(name_ + " takes no value");
      rest_.push_back(word.substr(equals + 1));
    }
    const std::string value = valueFor(flag->takes);
    std::string option(flag->becomes);
    if (option.ends_with("{}")) option.replace(option.size() - 2, 2, value);
    if (!option.empty()) options_.push_back(option);
  }

  std::string valueFor(Takes takes) {
    if (takes == Takes::Nothing) return "";
    std::string value = nextWord();
    if (value.empty()) throw Refusal(name_ + " lacks its value");
    if (takes == Takes::Parameter) refuseIfItMatters(name_, value, nextWord());
    if (takes == Takes::Variable && value.find('=') == std::string::npos) value += "=" + nextWord();
    return value;
  }

  // All the other options take one value. A short one may have it attached, as in -n4.
  void passOn(const std::string& word, const std::string& bare) {
    const bool attached = bare.size() > 1 && std::isdigit(static_cast<unsigned char>(bare[1])) != 0;
    const bool lacksADash = !word.starts_with("--") && bare.size() > 1 && !attached;
    options_.push_back(lacksADash ? "-" + word : word);
    if (word == name_ && !attached && !rest_.empty()) options_.push_back(nextWord());
  }

  std::vector<std::string> rest_;  // the next one last
  std::vector<std::string> options_;
  std::string name_;  // of the flag at hand, as it was typed
};

}  // namespace

std::vector<std::string> translateLauncherFlags(const std::vector<std::string>& arguments) {
  return Translation(arguments).result();
}

}  // namespace mpisim
