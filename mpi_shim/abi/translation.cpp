// One call from code that was built for another binary interface.
#include <fmt/core.h>

#include <map>

#include "mpi_shim/abi/arguments.hpp"
#include "mpi_shim/abi/callbacks.hpp"
#include "mpi_shim/abi/signature_names.hpp"
#include "mpi_shim/core/entry.hpp"
#include "mpi_shim/datatypes/datatype.hpp"
#include "mpi_shim/fortran/arguments.hpp"
#include "mpi_shim/variables/variable_query.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::abi {
namespace {

Address siteOf(const void* frame) {
  const auto& called = *static_cast<const shim::Frame*>(frame);
  return siteInUsersCode(called.returnAddress, reinterpret_cast<Address>(&called + 1));
}

std::optional<Domain> domainOfAttribute(Word keyval) {
  switch (keyval) {
    case MPI_IO:
    case MPI_HOST:
      return Domain::Rank;
    case MPI_LASTUSEDCODE:
      return Domain::Error;
    case MPI_WIN_CREATE_FLAVOR:
      return Domain::Flavor;
    case MPI_WIN_MODEL:
      return Domain::Model;
    default:
      return std::nullopt;
  }
}

// C gets the address of a predefined attribute, which must stay valid.
struct AttributeValues {
  std::map<int, int> byValue;
};

class Translation {
 public:
  Translation(int index, const Word* foreign, const void* frame)
      : index_(index),
        signature_(signatureAt(index)),
        dialect_(signature_.fortran),
        foreign_(foreign),
        native_(signature_, foreign),
        call_{static_cast<const shim::Frame*>(frame), siteOf(frame)} {}

  Word passOn() {
    call_.copies = native_.copies();
    shim::callFrom(call_);
    return native_.passTo(entryPointAt(index_));
  }

  Word translate() {
    const Extra extra = signature_.extra;
    if (extra == Extra::ToInteger)
      return kFortran.toForeign(handleDomain(), kC.toNative(handleDomain(), foreign_[0]));
    if (extra == Extra::FromInteger)
      return kC.toForeign(handleDomain(), kFortran.toNative(handleDomain(), foreign_[0]));
    if (extra == Extra::ReturnsValue) return passOn();
    native_.translate();
    const int code = perform();
    native_.translateResults();
    if (code == MPI_SUCCESS) finish();
    return kC.toForeign(Domain::Error, code);
  }

 private:
  Domain handleDomain() const { return argumentsOf(signature_).front().domain; }

  // Fortran's is the last argument that is listed, and optional in mpi_f08.
  int* fortranErrorCode() { return pointerFrom<int>(native_[argumentsOf(signature_).back().position]); }

  int perform() {
    if (signature_.extra == Extra::MakesRequest) return performRequestStart();
    // A library that is handed the program's own MPI_INFO_NULL does not know it for null.
    if (signature_.extra == Extra::DuplicatesInfo && native_[1] != 0 &&
        static_cast<int>(foreign_[0]) == wordFrom(MPI_INFO_NULL)) {
      *pointerFrom<MPI_Info>(native_[1]) = MPI_INFO_NULL;
      return MPI_SUCCESS;
    }
    const auto code = static_cast<int>(passOn());
    if (!signature_.fortran) return code;
    return fortranErrorCode() != nullptr ? *fortranErrorCode() : MPI_SUCCESS;
  }

  int performRequestStart() {
    const auto function = [this](int position) { return pointerFrom<AnyFunction>(foreign_[position]); };
    MPI_Request request = MPI_REQUEST_NULL;
    shim::callFrom(call_);
    const int code = startRequest(
        {function(0), function(1), function(2), pointerFrom<void>(foreign_[3]), signature_.fortran},
        native_[4] != 0 ? &request : nullptr);
    if (code == MPI_SUCCESS)
      storeWord(pointerFrom<void>(native_[4]), dialect_.nativeSize(Domain::Request), wordFrom(request));
    if (signature_.fortran) fortran::setError(fortranErrorCode(), code);
    return code;
  }

  Word valueBehind(int position, Domain domain) {
    return loadWord(pointerFrom<void>(native_[position]), dialect_.nativeSize(domain));
  }
  Word input(int position, Domain domain) {
    return signature_.fortran ? valueBehind(position, domain) : native_[position];
  }

  void finish() {
    switch (signature_.extra) {
      case Extra::MakesKeyval:
        return adaptKeyval(dialect_, static_cast<int>(valueBehind(2, Domain::Keyval)),
                           signature_.attributeBytes);
      case Extra::MakesErrorHandler:
        return adaptErrorHandler(dialect_,
                                 shim::handleFrom<MPI_Errhandler>(valueBehind(1, Domain::Errhandler)));
      case Extra::MakesOperation:
        return adaptOperation(dialect_, shim::handleFrom<MPI_Op>(valueBehind(2, Domain::Op)));
      case Extra::GetsAttribute:
        return translateAttribute();
      case Extra::GetsContents:
        return translateContents();
      case Extra::GetsVersion:
        return storePair(loadedFacts()->version, loadedFacts()->subversion);
      case Extra::GetsAbiVersion:
        return storePair(-1, -1);
      default:
        return;
    }
  }

  void storePair(int first, int second) {
    *pointerFrom<int>(foreign_[0]) = first;
    *pointerFrom<int>(foreign_[1]) = second;
  }

  void translateAttribute() {
    const std::optional<Domain> domain = domainOfAttribute(input(1, Domain::Keyval));
    if (!domain || *pointerFrom<int>(foreign_[3]) == 0) return;
    void* result = pointerFrom<void>(foreign_[2]);
    if (signature_.fortran) {
      const std::size_t size = signature_.attributeBytes;
      return storeWord(result, size, kC.toForeign(*domain, loadWord(result, size)));
    }
    int*& address = *static_cast<int**>(result);
    const auto value = static_cast<int>(kC.toForeign(*domain, *address));
    address = &(shim::rankLocal<AttributeValues>().byValue[value] = value);
  }

  // The integers of an array's type end in its order. Those of a distributed one have three lists before
  // that.
  void translateContents() {
    const auto* type = static_cast<const shim::Datatype*>(
        shim::findObject(shim::HandleKind::Datatype, input(0, Domain::Datatype)));
    const shim::Recipe& recipe = *type->recipe;
    if (recipe.combiner != MPI_COMBINER_SUBARRAY && recipe.combiner != MPI_COMBINER_DARRAY) return;
    const bool isLarge = !signature_.fortran && signature_.arity > 7;
    const std::span integers(pointerFrom<int>(foreign_[isLarge ? 5 : 4]), recipe.integers.size());
    const auto translateAll = [](std::span<int> values, Domain domain) {
      for (int& value : values) value = static_cast<int>(kC.toForeign(domain, value));
    };
    translateAll(integers.last(1), Domain::Order);
    if (recipe.combiner != MPI_COMBINER_DARRAY) return;
    const std::size_t dimensions = integers[2];
    translateAll(integers.last(3 * dimensions + 1).first(dimensions), Domain::Distribution);
    translateAll(integers.last(2 * dimensions + 1).first(dimensions), Domain::BlockSize);
  }

  int index_;
  const Signature& signature_;
  Dialect dialect_;
  const Word* foreign_;
  NativeArguments native_;
  shim::ForeignCall call_;
};

[[gnu::noinline]] Word callOnce(int index, const Word* arguments, const void* frame, bool translates) try {
  if (!translates) {
    const Extra extra = signatureAt(index).extra;
    if (extra == Extra::ToInteger || extra == Extra::FromInteger) return static_cast<unsigned>(arguments[0]);
    return Translation(index, arguments, frame).passOn();
  }
  if (rivalFacts() != nullptr) {
    port::refuse(
        fmt::format("the program loads both code that was built for {} and code that was built for {}, "
                    "which cannot work together",
                    loadedFacts()->name, rivalFacts()->name),
        {siteOf(frame), 0});
  }
  return Translation(index, arguments, frame).translate();
} catch (const UnsupportedConstant& constant) {
  // Libraries ask for the size to learn whether a datatype exists.
  if (index == kType_size || index == kType_size_c || index == kType_size_x)
    return kC.toForeign(Domain::Error, MPI_ERR_TYPE);
  mpisim_abi_refuse(constant.name, "it is no part of standard MPI", frame);
}

}  // namespace
}  // namespace mpisim::abi

using mpisim::abi::Word;

Word mpisim_abi_call(int signature, const Word* arguments, const void* frame, bool translates) {
  using namespace mpisim::abi;
  // The constructors of the C++ bindings ask, before there is any rank.
  if (signatureAt(signature).extra == Extra::AsksPhase && !mpisim::runningAsRank) {
    *pointerFrom<int>(arguments[0]) = 0;
    return MPI_SUCCESS;
  }
  return mpisim::shim::entry::leave(callOnce(signature, arguments, frame, translates));
}

double mpisim_abi_call_for_time(int signature, const void* frame) {
  using namespace mpisim::abi;
  const mpisim::shim::ForeignCall call{static_cast<const mpisim::shim::Frame*>(frame), siteOf(frame)};
  mpisim::shim::callFrom(call);
  return invoke<double>(entryPointAt(signature));
}

void mpisim_abi_refuse(const char* name, const char* reason, const void* frame) {
  mpisim::port::refuse(fmt::format("{} is not supported: {}", name, reason), {mpisim::abi::siteOf(frame), 0});
}
