#include "mpi_shim/abi/arguments.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "mpi_shim/fortran/arguments.hpp"

namespace mpisim::abi {
namespace {

// No text that MPI writes starts with this.
constexpr char kUnwrittenText = '\1';

void* elementOf(void* array, std::size_t index, std::size_t size) {
  return static_cast<std::byte*>(array) + index * size;
}

}  // namespace

NativeArguments::NativeArguments(const Signature& signature, const Word* foreign)
    : signature_(signature), dialect_(signature.fortran), foreign_(foreign) {
  std::copy_n(foreign, signature.arity, words_.begin());
  // Some callers pass a string's length as an int.
  for (Word& length : std::span(words_).first(signature.arity).last(signature.stringLengths))
    length = static_cast<int>(length);
}

Word NativeArguments::passTo(AnyFunction* function) const {
  // The caller clears up after a call, so arguments that a function does not take do no harm.
  return std::apply(
      [function](auto... words) {
        return reinterpret_cast<Word (*)(decltype(words)...)>(function)(words...);
      },
      words_);
}

Word NativeArguments::valueAt(std::size_t position, std::size_t size) const {
  return loadWord(dialect_.isFortran() ? pointerFrom<const void>(foreign_[position]) : &foreign_[position],
                  size);
}

std::size_t NativeArguments::lengthOf(const Argument& argument) const {
  if (argument.length == Length::One) return 1;
  if (argument.length == Length::Int || argument.length == Length::LargeCount) {
    const std::size_t size = argument.length == Length::Int ? sizeof(int) : sizeof(MPI_Count);
    return std::max<Word>(valueAt(argument.counter, size), 0);
  }
  if (argument.absentInPlace && words_[0] == wordFrom(MPI_IN_PLACE)) return 0;
  const auto comm = static_cast<int>(
      dialect_.toNative(Domain::Comm, valueAt(argument.counter, dialect_.foreignSize(Domain::Comm))));
  if (argument.length == Length::Peers) return fortran::peersOf(&comm);
  return argument.length == Length::Sources ? fortran::sourcesOf(&comm) : fortran::destinationsOf(&comm);
}

void* NativeArguments::allocate(std::size_t bytes) {
  const std::size_t words = std::max<std::size_t>((bytes + sizeof(Word) - 1) / sizeof(Word), 1);
  if (fewUsed_ + words > few_.size()) return spilled_.emplace_back(words).data();
  return &few_[std::exchange(fewUsed_, fewUsed_ + words)];
}

NativeArguments::Copy& NativeArguments::substitute(const Argument& argument, std::size_t count,
                                                   std::size_t foreignSize, std::size_t bytes) {
  Copy& copy = copies_.at(copyCount_++);
  copy = {pointerFrom<void>(foreign_[argument.position]), allocate(bytes), count, foreignSize};
  words_[argument.position] = wordFrom(copy.translated);
  return copy;
}

void NativeArguments::translateArray(const Argument& argument) {
  const Domain domain = argument.domain;
  Word& address = words_[argument.position];
  if (domain == Domain::Status) address = dialect_.toNative(domain, address);
  if (address == 0) return;
  const std::size_t count = lengthOf(argument);
  const std::size_t size = dialect_.nativeSize(domain);
  const Copy& copy = substitute(argument, count, dialect_.foreignSize(domain), count * size);
  const bool isRead = argument.passing != Passing::Out;
  for (std::size_t i = 0; i < count; ++i) {
    const void* from = elementOf(copy.original, i, copy.originalElementSize);
    void* to = elementOf(copy.translated, i, size);
    if (domain == Domain::Status) {
      *static_cast<MPI_Status*>(to) = isRead ? dialect_.loadStatus(from) : kUnwrittenStatus;
    } else {
      storeWord(to, size,
                isRead ? dialect_.toNative(domain, loadWord(from, copy.originalElementSize)) : kUnwritten);
    }
  }
}

void NativeArguments::storeArray(const Argument& argument, const Copy& copy) const {
  const Domain domain = argument.domain;
  const std::size_t size = dialect_.nativeSize(domain);
  const bool wasRead = argument.passing != Passing::Out;
  for (std::size_t i = 0; i < copy.count; ++i) {
    const void* from = elementOf(copy.translated, i, size);
    void* to = elementOf(copy.original, i, copy.originalElementSize);
    if (domain == Domain::Status) {
      dialect_.storeStatus(*static_cast<const MPI_Status*>(from),
                           wasRead ? dialect_.loadStatus(to) : kUnwrittenStatus, to);
      continue;
    }
    const Word result = loadWord(from, size);
    const Word before =
        wasRead ? dialect_.toNative(domain, loadWord(to, copy.originalElementSize)) : kUnwritten;
    if (result != before) storeWord(to, copy.originalElementSize, dialect_.toForeign(domain, result));
  }
}

// The caller may have less room than mpisim's own constant gives.
void NativeArguments::translateText(const Argument& argument) {
  const Word room = dialect_.toForeign(Domain::Room, argument.room);
  if (words_[argument.position] == 0) return;
  const Copy& copy = substitute(argument, room, 1, MPI_MAX_LIBRARY_VERSION_STRING);
  *static_cast<char*>(copy.translated) = kUnwrittenText;
}

void NativeArguments::storeText(const Argument& argument, const Copy& copy) const {
  const std::string_view text = static_cast<const char*>(copy.translated);
  if (text.starts_with(kUnwrittenText)) return;
  auto* destination = static_cast<char*>(copy.original);
  const std::size_t length = text.copy(destination, copy.count - 1);
  destination[length] = '\0';
  if (argument.counter != 0) *pointerFrom<int>(foreign_[argument.counter]) = static_cast<int>(length);
}

void NativeArguments::translate() {
  for (const Argument& argument : argumentsOf(signature_)) {
    if (argument.passing == Passing::ByValue) {
      words_[argument.position] = dialect_.toNative(argument.domain, foreign_[argument.position]);
    } else if (argument.passing == Passing::Text) {
      translateText(argument);
    } else {
      translateArray(argument);
    }
  }
}

void NativeArguments::translateResults() const {
  const Copy* copy = copies_.data();
  for (const Argument& argument : argumentsOf(signature_)) {
    if (argument.passing == Passing::ByValue || words_[argument.position] == 0) continue;
    if (argument.passing == Passing::Text) {
      storeText(argument, *copy);
    } else if (argument.passing != Passing::In) {
      storeArray(argument, *copy);
    }
    ++copy;
  }
}

}  // namespace mpisim::abi
