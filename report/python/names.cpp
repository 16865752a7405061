#include "report/python/names.hpp"

#include <array>
#include <cctype>

#include "support/text.hpp"

namespace mpisim::python {
namespace {

using Words = std::pair<std::string_view, std::string_view>;

// Those that no rule gives. Here and below, the C names lack their MPI_.
constexpr auto kIrregularNames = std::to_array<Words>({
    {"Alloc_mem", "MPI.Alloc_mem"},
    {"Buffer_attach", "MPI.Attach_buffer"},
    {"Buffer_detach", "MPI.Detach_buffer"},
    {"Cart_coords", "comm.Get_coords"},
    {"Cart_create", "comm.Create_cart"},
    {"Cart_rank", "comm.Get_cart_rank"},
    {"Cart_shift", "comm.Shift"},
    {"Cart_sub", "comm.Sub"},
    {"Comm_group", "comm.Get_group"},
    {"Comm_rank", "comm.Get_rank"},
    {"Comm_size", "comm.Get_size"},
    {"Dims_create", "MPI.Compute_dims"},
    {"Dist_graph_create", "comm.Create_dist_graph"},
    {"Dist_graph_create_adjacent", "comm.Create_dist_graph_adjacent"},
    {"File_open", "MPI.File.Open"},
    {"Finalize", "MPI.Finalize"},
    {"Finalized", "MPI.Is_finalized"},
    {"Free_mem", "MPI.Free_mem"},
    {"Get_count", "status.Get_count"},
    {"Graph_create", "comm.Create_graph"},
    {"Imrecv", "message.Irecv"},
    {"Init", "MPI.Init"},
    {"Init_thread", "MPI.Init_thread"},
    {"Initialized", "MPI.Is_initialized"},
    {"Intercomm_create", "comm.Create_intercomm"},
    {"Intercomm_merge", "comm.Merge"},
    {"Mrecv", "message.Recv"},
    {"Op", "operation"},
    {"Op_create", "MPI.Op.Create"},
    {"Pack", "datatype.Pack"},
    {"Pack_size", "datatype.Pack_size"},
    {"STATUS_IGNORE", "None"},
    {"STATUSES_IGNORE", "None"},
    {"Startall", "MPI.Prequest.Startall"},
    {"Type_contiguous", "datatype.Create_contiguous"},
    {"Type_create_struct", "MPI.Datatype.Create_struct"},
    {"Type_indexed", "datatype.Create_indexed"},
    {"Type_size", "datatype.Get_size"},
    {"Type_vector", "datatype.Create_vector"},
    {"Unpack", "datatype.Unpack"},
    {"Win_allocate", "MPI.Win.Allocate"},
    {"Win_allocate_shared", "MPI.Win.Allocate_shared"},
    {"Win_create", "MPI.Win.Create"},
    {"Win_create_dynamic", "MPI.Win.Create_dynamic"},
    {"Wtime", "MPI.Wtime"},
});

// MPI_Win_lock is win.Lock.
constexpr auto kObjectsByPrefix = std::to_array<Words>({{"File_", "file"},
                                                        {"Group_", "group"},
                                                        {"Info_", "info"},
                                                        {"Op_", "op"},
                                                        {"Request_", "request"},
                                                        {"Status_", "status"},
                                                        {"Type_", "datatype"},
                                                        {"Win_", "win"},
                                                        {"Comm_", "comm"}});

bool isObjectReduction(std::string_view method) {
  return isOneOf(method, {"reduce", "allreduce", "scan", "exscan"});
}

bool isObjectCollective(std::string_view method) {
  return isObjectReduction(method) || isOneOf(method, {"bcast", "gather", "scatter", "allgather", "alltoall",
                                                       "neighbor_allgather", "neighbor_alltoall"});
}

bool movesObjects(std::string_view method) {
  return isObjectCollective(method) || isOneOf(method, {"send", "bsend", "ssend", "isend", "ibsend", "issend",
                                                        "recv", "irecv", "sendrecv"});
}

bool isLowerCaseMethod(std::string_view method) {
  return movesObjects(method) || isOneOf(method, {"barrier", "probe", "iprobe", "mprobe", "improbe", "wait",
                                                  "waitany", "waitall", "test", "testany", "testall"});
}

std::string_view objectOf(std::string_view call) {
  if (isOneOf(call, {"Wait", "Test", "Cancel", "Start"})) return "request";
  if (call.starts_with("Wait") || call.starts_with("Test")) return "MPI.Request";
  const bool isOneSided = isOneOf(call, {"Put", "Get", "Rput", "Rget", "Fetch_and_op", "Compare_and_swap"}) ||
                          call.ends_with("ccumulate");
  return isOneSided ? "win" : "comm";
}

std::string usualName(std::string_view name) {
  for (const auto& [cName, pythonName] : kIrregularNames) {
    if (name == cName) return std::string(pythonName);
  }
  if (name == upperCase(name)) return "MPI." + std::string(name);
  for (const auto& [prefix, object] : kObjectsByPrefix) {
    if (!name.starts_with(prefix)) continue;
    name.remove_prefix(prefix.size());
    return std::string(object) + "." + upperCase(name.substr(0, 1)).append(name.substr(1));
  }
  return std::string(objectOf(name)).append(".").append(name);
}

bool isWordPart(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

}  // namespace

std::string nameFor(std::string_view cName, const Style& style) {
  cName.remove_prefix(std::string_view("MPI_").size());
  // mpi4py picks the large-count forms by itself.
  if (cName.ends_with("_c")) cName.remove_suffix(2);
  std::string name = usualName(cName);
  const std::size_t dot = name.rfind('.');
  if (dot == std::string::npos) return name;
  const std::string object = name.substr(0, dot);
  const std::string method = name.substr(dot + 1);
  const bool lower = style.pickles && isLowerCaseMethod(lowerCase(method)) && object != "win";
  return (object == "comm" ? style.communicator : object) + "." + (lower ? lowerCase(method) : method);
}

std::string withNames(std::string_view text, const std::function<std::string(std::string_view)>& rename) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if_not(text, isWordPart) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    result += word.starts_with("MPI_") && word != "MPI_" ? rename(word) : std::string(word);
    text.remove_prefix(word.size());
  }
  return result;
}

Call::Call(std::string_view described, const std::optional<ScriptCall>& written)
    : cName_(described.substr(0, described.find('('))),
      name_(written ? written->callee : ""),
      isInScript_(written),
      endsScript_(written && written->isEnd) {
  if (described.size() > cName_.size() + 1)
    arguments_ = described.substr(cName_.size() + 1, described.size() - cName_.size() - 2);
  if (name_.empty() && cName_.starts_with("MPI_") && !endsScript_)
    name_ = isInScript_ ? nameFor(cName_) : cName_;
}

std::string_view Call::method() const { return std::string_view(name_).substr(name_.rfind('.') + 1); }
bool Call::pickles() const { return movesObjects(method()); }
bool Call::takesBuffers() const {
  std::string twin = lowerCase(method());
  if (twin.ends_with("erv") || twin.ends_with("allv")) twin.pop_back();
  return !pickles() && (movesObjects(twin) || (twin.starts_with('i') && isObjectCollective(twin.substr(1))));
}

Style Call::style() const {
  Style style{.pickles = isLowerCaseMethod(method())};
  const bool isOfCommunicator = cName_.starts_with("MPI_") && nameFor(cName_).starts_with("comm.");
  if (isOfCommunicator && name_ != method() && (style.pickles || takesBuffers()))
    style.communicator = name_.substr(0, name_.rfind('.'));
  return style;
}

bool Call::isMadeOfMessages() const {
  const std::string call = lowerCase(cName_);
  const auto has = [&call](const char* part) { return call.find(part) != std::string::npos; };
  return isObjectCollective(method()) &&
         (isObjectReduction(method()) || has("send") || has("recv") || has("probe") || has("wait"));
}

std::string Call::describe() const {
  if (cName_.empty() || name_.empty()) return "";
  std::string shown;
  for (const std::string_view argument : split(isMadeOfMessages() ? std::string_view() : arguments_, ",")) {
    const bool isAboutData = argument.find("count") < argument.find('=') || argument.starts_with("MPI_") ||
                             argument.starts_with("datatype");
    if (argument == "MPI_COMM_WORLD" || (isAboutData && isLowerCaseMethod(method()))) continue;
    shown.append(shown.empty() ? "" : ", ").append(argument);
  }
  if (shown.empty()) return name_;
  return name_ + "(" + withNames(shown, [](std::string_view word) { return nameFor(word); }) + ")";
}

}  // namespace mpisim::python

std::string mpisim::callAsWritten(const std::string& call, Address site, Symbolizer& symbolizer) {
  const python::Call written(call, symbolizer.scriptCallAt(site));
  if (!written.isInScript() || call.empty()) return call;
  return written.endsScript() ? "the end of the script" : written.name();
}
