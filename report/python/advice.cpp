#include "report/python/advice.hpp"

#include <array>

namespace mpisim::python {
namespace {

struct Row {
  std::string_view code;
  std::string_view saying;  // empty for every finding with the code
  Advice advice;
  bool onlyInBufferCall = false;
};

constexpr Advice kNeedsBuffer{
    "Pass a numpy array or an array.array, or use the method in lower case, which takes any object.",
    "Methods with a capital work on memory, which a list, a number, a string or None does not offer."};
constexpr Advice kNeedsContiguous{
    "Send numpy.ascontiguousarray(part), and receive into an array of its own that you then assign to the "
    "part.",
    "A column or a slice with a step has gaps in memory, and MPI needs one block."};
constexpr Advice kKeepArray{
    "Keep the array in a variable, and do not resize it, until MPI has finished with it. Python frees an "
    "array as "
    "soon as nothing refers to it."};
constexpr Advice kSameDtype{
    "Give the arrays on both sides the same dtype: MPI converts nothing. numpy.arange(8) holds integers, "
    "while "
    "numpy.empty(8) and numpy.zeros(8) hold floats unless they get a dtype."};
constexpr Advice kOutsidePython{
    "Python code alone cannot do this. Check the arrays, counts and datatypes that this line passes to MPI "
    "or to "
    "another compiled library."};
constexpr Advice kCountOfArray{
    "Pass the array alone, so that mpi4py takes the count and the datatype from it, or make it as large as "
    "they say."};

// The first row that fits counts.
constexpr auto kRows = std::to_array<Row>({
    {"uncaught-exception",
     "EOFError: EOF when reading a line",
     {"Read on rank 0 alone, and pass the value on: n = comm.bcast(int(input()) if comm.rank == 0 else "
      "None). On "
      "rank 0, check that the input is long enough.",
      "Standard input reaches only rank 0."}},
    {"uncaught-exception", "contiguous", kNeedsContiguous, true},
    {"uncaught-exception", "bytes-like object", kNeedsBuffer, true},
    {"uncaught-exception", "expecting buffer or list/tuple", kNeedsBuffer, true},
    {"uncaught-exception", "TypeError: message: expecting", kNeedsBuffer, true},
    {"uncaught-exception", "ValueError: message: expecting", kNeedsBuffer, true},
    {"uncaught-exception",
     "not writable",
     {"Receive into an array or a bytearray that can be changed."},
     true},
    {"uncaught-exception", "read-only", {"Receive into an array or a bytearray that can be changed."}, true},
    {"uncaught-exception",
     "is not a multiple of",
     {"Give the array the same number of elements for each rank, or use MPI_Scatterv or MPI_Gatherv with a "
      "count "
      "for each."},
     true},
    {"uncaught-exception",
     " items, got ",
     {"Pass a list with exactly one item for each rank. numpy.array_split(data, comm.size) makes one."}},
    {"uncaught-exception",
     "UnpicklingError",
     {"If this is a receive in lower case, check that its message was sent in lower case too."}},
    {"uncaught-exception",
     "'NoneType'",
     {"Check that this rank has the value. Each rank has its own variables; gather and reduce return None on "
      "all "
      "but the root, and bcast and scatter return their result and leave their argument alone."}},
    {"uncaught-exception",
     "NameError",
     {"Check the spelling, and that this rank sets the name too. What one rank assigns does not exist on the "
      "others."}},
    {"uncaught-exception", "SyntaxError", {"Correct the script at this line."}},
    {"uncaught-exception", "IndentationError", {"Correct the script at this line."}},
    {"nonzero-exit",
     "",
     {"Look at the program's output for the reason. To stop all ranks after an error, call MPI_Abort: "
      "sys.exit ends "
      "only its own, and the others may wait for ever."}},
    {"missing-finalize",
     "",
     {"Call MPI.Finalize() on every rank, or leave it to mpi4py. os._exit skips it."}},
    {"mpi-not-running",
     "before MPI_Init",
     {"Call MPI.Init() first, or leave mpi4py.rc.initialize alone, so that the import starts MPI."}},
    {"mpi-not-running",
     "after MPI_Finalize",
     {"Leave MPI.Finalize() out: mpi4py calls it at the end of the script."}},
    {"mpi-not-running", "a second time", {"Leave MPI.Init() out: importing MPI from mpi4py starts it."}},
    {"request-not-completed",
     "is still pending",
     {"Keep the request that the call returns, and complete it with MPI_Wait(). If its message may never "
      "come, call "
      "MPI_Cancel() first."}},
    {"request-overwritten",
     "",
     {"Collect the requests in a list, and complete them with MPI_Waitall(requests)."}},
    {"type-mismatch", "", kSameDtype},
    {"collective-data-mismatch", "same datatype and count", kSameDtype},
    {"collective-data-mismatch",
     "from each rank, not the total",
     {"Give the arrays the same length on every rank. Only the one that is gathered into holds the parts of "
      "all."}},
    {"collective-data-mismatch",
     "for each rank, not the total",
     {"Give the arrays the same length on every rank. Only the one that is scattered holds the parts of "
      "all."}},
    {"collective-data-mismatch",
     "the same count",
     {"Give the arrays the same dtype on every rank, and lengths that match exactly."}},
    {"message-truncated",
     "",
     {"Receive into an array at least as long as the sender's, with the same dtype. If the length varies, "
      "ask for "
      "it first with MPI_Probe and MPI_Get_count."}},
    {"misplaced-in-place",
     "? MPI_IN_PLACE",
     {"On the other ranks, pass the data itself: MPI_IN_PLACE if comm.rank == root else data."}},
    {"buffer-released", "", kKeepArray},
    {"window-memory-gone",
     "",
     {"Keep the array in a variable until after MPI_Win_free, or use MPI_Win_allocate."}},
    {"rma-buffer-in-use", "was freed", kKeepArray},
    {"buffer-too-small", "", kCountOfArray},
    {"invalid-buffer",
     "",
     {"Pass an array of the right size on this rank too, where it now has None or a freed one."}},
    {"invalid-argument",
     "sizeof(int)",
     {"Pass the size of one element, array.itemsize, or 1 to count in bytes."}},
    {"rma-outside-window",
     "sizeof(int)",
     {"Check the target's displacement and count against its window. Its size is in bytes, as array.nbytes "
      "is, and "
      "a displacement is in units of its disp_unit."}},
    {"invalid-memory-access", "", kOutsidePython},
    {"heap-misuse", "", kOutsidePython},
    {"arithmetic-fault", "", kOutsidePython},
    {"stack-overflow", "", {"Check that recursion ends, and do not raise sys.setrecursionlimit so far."}},
});

}  // namespace

std::optional<Advice> adviceOn(std::string_view code, std::string_view words, const Call& blamed) {
  for (const Row& row : kRows) {
    if (row.code == code && words.find(row.saying) != std::string_view::npos &&
        (!row.onlyInBufferCall || blamed.takesBuffers()))
      return row.advice;
  }
  return std::nullopt;
}

}  // namespace mpisim::python
