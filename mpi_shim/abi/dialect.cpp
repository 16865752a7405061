#include "mpi_shim/abi/dialect.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "mpi_shim/core/object.hpp"
#include "mpi_shim/core/status.hpp"

namespace mpisim::abi {
namespace {

// The same for all ranks.
struct Loaded {
  const Facts* facts = nullptr;
  const Facts* rival = nullptr;
  std::array<std::span<const Value>, kDomains> values;
};
constinit Loaded loaded;

// No mode or assertion has it, so that a bit which one side does not know stays a mistake.
constexpr Word kUnknownBit = 1 << 30;

std::span<const Value> valuesOf(Domain domain) { return loaded.values[static_cast<std::size_t>(domain)]; }
bool isHandle(Domain domain) { return domain <= Domain::Request; }
bool isSetOfBits(Domain domain) { return domain == Domain::AccessMode || domain == Domain::Assertion; }

const Value* findNative(Domain domain, Word native) {
  for (const Value& value : valuesOf(domain)) {
    if (value.native == native && value.unsupported == nullptr) return &value;
  }
  return nullptr;
}

Word translateBits(Domain domain, Word bits, Word Value::*from, Word Value::*to) {
  Word translated = 0;
  for (const Value& value : valuesOf(domain)) {
    if ((bits & value.*from) != 0) translated |= value.*to;
    bits &= ~(value.*from);
  }
  return bits == 0 ? translated : translated | kUnknownBit;
}

int* envelopeOf(const void* status) {
  return pointerFrom<int>(wordFrom(status) + loaded.facts->status.source);
}

}  // namespace

const Facts* loadedFacts() { return loaded.facts; }
const Facts* rivalFacts() { return loaded.rival; }
int bsendOverhead() { return loaded.facts != nullptr ? loaded.facts->bsendOverhead : MPI_BSEND_OVERHEAD; }

std::size_t Dialect::foreignSize(Domain domain) const {
  if (domain == Domain::Status) return loaded.facts->status.size;
  return isHandle(domain) && domain != Domain::File && !fortran_ ? loaded.facts->handleSize
                                                                 : nativeSize(domain);
}

std::size_t Dialect::nativeSize(Domain domain) const {
  if (domain == Domain::Status) return sizeof(MPI_Status);
  const bool isWide = isHandle(domain) ? !fortran_ : domain <= Domain::Displacement;
  return isWide ? sizeof(Word) : sizeof(int);
}

Word Dialect::toNative(Domain domain, Word foreign) const {
  if (foreignSize(domain) == sizeof(int)) foreign = static_cast<int>(foreign);
  if (isSetOfBits(domain)) return translateBits(domain, foreign, &Value::inC, &Value::native);
  for (const Value& value : valuesOf(domain)) {
    if (foreignOf(value) != foreign) continue;
    if (value.unsupported != nullptr) throw UnsupportedConstant{value.unsupported};
    return value.native;
  }
  // mpisim's own handles pass, as a program from its compilers may hand them to a library.
  if (domain < Domain::Displacement) return foreign;
  if (domain == Domain::Error) {
    const Word added = foreign - loaded.facts->lastErrorCode;
    return added >= 0 ? MPI_ERR_LASTCODE + added : foreign;
  }
  if (domain == Domain::BlockSize && foreign == MPI_DISTRIBUTE_DFLT_DARG) return kBlocksOfNineteen;
  // A number that means nothing there must not mean something here, so it takes one that was left free.
  while (const Value* taken = findNative(domain, foreign)) foreign = taken->inC;
  return foreign;
}

Word Dialect::toForeign(Domain domain, Word native) const {
  if (isSetOfBits(domain)) return translateBits(domain, native, &Value::native, &Value::inC);
  if (isHandle(domain) && !shim::isPredefined(pointerFrom<void>(native))) return native;
  if (const Value* value = findNative(domain, native)) return foreignOf(*value);
  if (domain == Domain::Error && native >= MPI_ERR_LASTCODE)
    return loaded.facts->lastErrorCode + (native - MPI_ERR_LASTCODE);
  if (domain == Domain::BlockSize && native == kBlocksOfNineteen) return MPI_DISTRIBUTE_DFLT_DARG;
  return native;
}

Word Dialect::handleToForeign(Word native) const {
  for (int kind = 0; isHandle(static_cast<Domain>(kind)); ++kind) {
    if (const Value* value = findNative(static_cast<Domain>(kind), native)) return foreignOf(*value);
  }
  return native;
}

MPI_Status Dialect::loadStatus(const void* foreign) const {
  const int* envelope = envelopeOf(foreign);
  MPI_Status status = {static_cast<int>(toNative(Domain::Rank, envelope[0])),
                       static_cast<int>(toNative(Domain::Tag, envelope[1])),
                       static_cast<int>(toNative(Domain::Error, envelope[2]))};
  std::int64_t bytes = 0;
  int cancelled = 0;
  loaded.facts->status.load(foreign, bytes, cancelled);
  shim::setStatusBytes(status, bytes);
  shim::setStatusCancelled(status, cancelled != 0);
  return status;
}

void Dialect::storeStatus(const MPI_Status& status, const MPI_Status& before, void* foreign) const {
  int* envelope = envelopeOf(foreign);
  const auto store = [&](int& field, Domain domain, int MPI_Status::*member) {
    if (status.*member != before.*member) field = static_cast<int>(toForeign(domain, status.*member));
  };
  store(envelope[0], Domain::Rank, &MPI_Status::MPI_SOURCE);
  store(envelope[1], Domain::Tag, &MPI_Status::MPI_TAG);
  store(envelope[2], Domain::Error, &MPI_Status::MPI_ERROR);
  if (!std::ranges::equal(status.MPI_internal, before.MPI_internal))
    loaded.facts->status.store(foreign, shim::statusBytes(status), status.MPI_internal[2] == 1 ? 1 : 0);
}

}  // namespace mpisim::abi

void mpisim_abi_load(const mpisim::abi::Facts* facts, const mpisim::abi::Value* values, std::size_t count) {
  using namespace mpisim::abi;
  if (loaded.facts != nullptr) {
    loaded.rival = facts;
    return;
  }
  loaded.facts = facts;
  for (const Value& value : std::span(values, count)) {
    std::span<const Value>& group = loaded.values[static_cast<std::size_t>(value.domain)];
    group = {group.empty() ? &value : group.data(), &value + 1};
  }
}
