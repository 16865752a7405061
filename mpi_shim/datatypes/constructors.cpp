// Datatypes that are lists of blocks.
#include <fmt/core.h>

#include "mpi_shim/api/datatypes.hpp"
#include "mpi_shim/core/families.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/datatypes/builder.hpp"
#include "mpi_shim/datatypes/layout.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"

namespace mpisim::shim {
namespace {

[[noreturn]] void rejectHugeType() {
  rejectArgument(MPI_ERR_VALUE_TOO_LARGE, "the new datatype's size or extent does not fit in 64 bits",
                 "Check the counts, strides and displacements.");
}

// `blockAt` gives each block by its index.
template <class BlockAt>
Ref<Datatype> listOf(MPI_Count count, BlockAt blockAt) {
  std::vector<Block> blocks;
  blocks.reserve(count);
  for (MPI_Count i = 0; i < count; ++i) {
    blocks.push_back(blockAt(i));
    if (blocks.back().length < 0) {
      check::notNegative(blocks.back().length, fmt::format("array_of_blocklengths[{}]", i).c_str());
    }
  }
  return typeOf(std::move(blocks));
}

void checkLength(Numbers values, MPI_Count count, const char* name) {
  check::array(values.data(), count, values.elementSize(), name);
}

Ref<Datatype> indexed(MPI_Count count, Numbers lengths, Numbers displacements, MPI_Aint unit,
                      const Datatype& type) {
  checkLength(lengths, count, "array_of_blocklengths");
  checkLength(displacements, count, "array_of_displacements");
  return listOf(count, [&](MPI_Count i) { return Block{&type, scaled(displacements[i], unit), lengths[i]}; });
}

Ref<Datatype> indexedBlock(MPI_Count count, MPI_Count length, Numbers displacements, MPI_Aint unit,
                           const Datatype& type) {
  checkLength(displacements, count, "array_of_displacements");
  return listOf(count, [&](MPI_Count i) { return Block{&type, scaled(displacements[i], unit), length}; });
}

Ref<Datatype> byAddress(Ref<Datatype> type) {
  type->placedByAddress = true;
  return type;
}

Ref<Datatype> copyOf(const Datatype& original) {
  Ref<Datatype> copy = typeOf({{&original}});
  copy->lowerBound = original.lowerBound;
  copy->extent = original.extent;
  if (original.committed) commit(*copy);
  return copy;
}

// The types that stand for Fortran's kinds: predefined in effect, and made once for each precision and range.
struct KindTypes {
  std::vector<Ref<Datatype>> made;
};

bool standsForKind(const Datatype& type) {
  const int combiner = type.recipe ? type.recipe->combiner : MPI_COMBINER_NAMED;
  return combiner == MPI_COMBINER_F90_INTEGER || combiner == MPI_COMBINER_F90_REAL ||
         combiner == MPI_COMBINER_F90_COMPLEX;
}

MPI_Datatype kindType(int combiner, const std::vector<int>& arguments, MPI_Datatype basic) {
  if (basic == MPI_DATATYPE_NULL) {
    rejectArgument(MPI_ERR_ARG, "no Fortran kind has this precision and range",
                   "Pass the arguments of a SELECTED_REAL_KIND or SELECTED_INT_KIND that succeeds.");
  }
  auto& made = rankLocal<KindTypes>().made;
  for (const Ref<Datatype>& type : made) {
    if (type->recipe->combiner == combiner && type->recipe->integers == arguments) return type->mpiHandle();
  }
  made.push_back(copyOf(predefinedType(basic)));
  made.back()->mustBeFreed = false;
  return TypeBuilder(combiner)
      .integers(arguments.data(), static_cast<int>(arguments.size()))
      .finish(made.back());
}

// Picks among types for gfortran's kinds 4, 8, 10 and 16.
MPI_Datatype realKind(int precision, int range, const std::array<MPI_Datatype, 4>& types) {
  constexpr std::array<std::pair<int, int>, 4> kLimits = {{{6, 37}, {15, 307}, {18, 4931}, {33, 4931}}};
  for (std::size_t i = 0; i < kLimits.size() && (precision != MPI_UNDEFINED || range != MPI_UNDEFINED); ++i) {
    if (precision <= kLimits[i].first && range <= kLimits[i].second) return types[i];
  }
  return MPI_DATATYPE_NULL;
}

}  // namespace

Ref<Datatype> typeOf(std::vector<Block> blocks) {
  Ref<Datatype> type = new Datatype();
  type->blocks = std::move(blocks);
  if (!measure(*type)) rejectHugeType();
  return type;
}

MPI_Aint scaled(MPI_Count count, MPI_Aint extent) {
  MPI_Aint product = 0;
  if (__builtin_mul_overflow(count, extent, &product)) rejectHugeType();
  return product;
}

TypeBuilder::TypeBuilder(int combiner)
    : recipe_(std::make_unique<Recipe>(Recipe{.combiner = combiner})),
      large_(std::string_view(currentCallName()).ends_with("_c")) {}

TypeBuilder& TypeBuilder::integer(int value) { return integers(&value, 1); }

TypeBuilder& TypeBuilder::integers(const int* values, int count) {
  recipe_->integers.insert(recipe_->integers.end(), values, values + count);
  return *this;
}

TypeBuilder& TypeBuilder::number(MPI_Count value) {
  return large_ ? address(value) : integer(static_cast<int>(value));
}

TypeBuilder& TypeBuilder::numbers(Numbers values, MPI_Count count) {
  return large_ ? addresses(values, count)
                : integers(static_cast<const int*>(values.data()), static_cast<int>(count));
}

TypeBuilder& TypeBuilder::address(MPI_Count value) { return addresses(&value, 1); }

TypeBuilder& TypeBuilder::addresses(Numbers values, MPI_Count count) {
  const auto* first = static_cast<const MPI_Count*>(values.data());
  auto& list = large_ ? recipe_->largeCounts : recipe_->addresses;
  list.insert(list.end(), first, first + count);
  return *this;
}

TypeBuilder& TypeBuilder::type(const Datatype& value) {
  recipe_->types.emplace_back(&value);
  return *this;
}

MPI_Datatype TypeBuilder::finish(const Ref<Datatype>& result) {
  result->recipe = std::move(recipe_);
  return publish<MPI_Datatype>(*result);
}

MPI_Datatype publishCopy(const Datatype& type) {
  if (type.category != Category::Derived || standsForKind(type)) return type.mpiHandle();
  const Ref<Datatype> copy = copyOf(type);
  if (type.recipe) copy->recipe = std::make_unique<Recipe>(*type.recipe);
  return publish<MPI_Datatype>(*copy);
}

namespace api {

void Type_contiguous(MPI_Count count, const Datatype& oldtype, MPI_Datatype& newtype) {
  newtype =
      TypeBuilder(MPI_COMBINER_CONTIGUOUS).number(count).type(oldtype).finish(typeOf({{&oldtype, 0, count}}));
}

void Type_vector(MPI_Count count, MPI_Count blocklength, MPI_Count stride, const Datatype& oldtype,
                 MPI_Datatype& newtype) {
  const auto type = typeOf({{&oldtype, 0, blocklength, count, scaled(stride, oldtype.extent)}});
  newtype = TypeBuilder(MPI_COMBINER_VECTOR)
                .number(count)
                .number(blocklength)
                .number(stride)
                .type(oldtype)
                .finish(type);
}

void Type_create_hvector(MPI_Count count, MPI_Count blocklength, MPI_Count stride, const Datatype& oldtype,
                         MPI_Datatype& newtype) {
  const auto type = byAddress(typeOf({{&oldtype, 0, blocklength, count, stride}}));
  newtype = TypeBuilder(MPI_COMBINER_HVECTOR)
                .number(count)
                .number(blocklength)
                .address(stride)
                .type(oldtype)
                .finish(type);
}

void Type_indexed(MPI_Count count, Numbers lengths, Numbers displacements, const Datatype& oldtype,
                  MPI_Datatype& newtype) {
  const auto type = indexed(count, lengths, displacements, oldtype.extent, oldtype);
  TypeBuilder builder(MPI_COMBINER_INDEXED);
  newtype =
      builder.number(count).numbers(lengths, count).numbers(displacements, count).type(oldtype).finish(type);
}

void Type_create_hindexed(MPI_Count count, Numbers lengths, Numbers displacements, const Datatype& oldtype,
                          MPI_Datatype& newtype) {
  const auto type = byAddress(indexed(count, lengths, displacements, 1, oldtype));
  TypeBuilder builder(MPI_COMBINER_HINDEXED);
  newtype = builder.number(count)
                .numbers(lengths, count)
                .addresses(displacements, count)
                .type(oldtype)
                .finish(type);
}

void Type_create_indexed_block(MPI_Count count, MPI_Count blocklength, Numbers displacements,
                               const Datatype& oldtype, MPI_Datatype& newtype) {
  const auto type = indexedBlock(count, blocklength, displacements, oldtype.extent, oldtype);
  TypeBuilder builder(MPI_COMBINER_INDEXED_BLOCK);
  newtype =
      builder.number(count).number(blocklength).numbers(displacements, count).type(oldtype).finish(type);
}

void Type_create_hindexed_block(MPI_Count count, MPI_Count blocklength, Numbers displacements,
                                const Datatype& oldtype, MPI_Datatype& newtype) {
  const auto type = byAddress(indexedBlock(count, blocklength, displacements, 1, oldtype));
  TypeBuilder builder(MPI_COMBINER_HINDEXED_BLOCK);
  newtype =
      builder.number(count).number(blocklength).addresses(displacements, count).type(oldtype).finish(type);
}

void Type_create_struct(MPI_Count count, Numbers lengths, Numbers displacements, const MPI_Datatype types[],
                        MPI_Datatype& newtype) {
  checkLength(lengths, count, "array_of_blocklengths");
  checkLength(displacements, count, "array_of_displacements");
  check::array(types, count, sizeof *types, "array_of_types");
  const auto type = byAddress(listOf(count, [&](MPI_Count i) {
    return Block{&check::anyDatatype(types[i], "an element of array_of_types"), displacements[i], lengths[i]};
  }));
  padToAlignment(*type);
  TypeBuilder builder(MPI_COMBINER_STRUCT);
  for (const Block& block : type->blocks) builder.type(*block.type);
  newtype = builder.number(count).numbers(lengths, count).addresses(displacements, count).finish(type);
}

void Type_create_resized(const Datatype& oldtype, MPI_Count lb, MPI_Count extent, MPI_Datatype& newtype) {
  const auto type = typeOf({{&oldtype}});
  resize(*type, lb, extent);
  newtype = TypeBuilder(MPI_COMBINER_RESIZED).address(lb).address(extent).type(oldtype).finish(type);
}

void Type_dup(const Datatype& oldtype, MPI_Datatype& newtype) {
  const Ref<Datatype> copy = copyOf(oldtype);
  TypeBuilder(MPI_COMBINER_DUP).type(oldtype).finish(copy);
  newtype = MPI_DATATYPE_NULL;
  try {
    copyAttributes(HandleKind::Datatype, oldtype.handle, copy->handle);
  } catch (const CallFailed&) {
    retire(*copy);
    throw;
  }
  newtype = copy->mpiHandle();
}

void Type_create_f90_integer(int r, MPI_Datatype& newtype) {
  MPI_Datatype basic = r <= 2    ? MPI_INTEGER1
                       : r <= 4  ? MPI_INTEGER2
                       : r <= 9  ? MPI_INTEGER4
                       : r <= 18 ? MPI_INTEGER8
                       : r <= 38 ? MPI_INTEGER16
                                 : MPI_DATATYPE_NULL;
  newtype = kindType(MPI_COMBINER_F90_INTEGER, {r}, basic);
}

void Type_create_f90_real(int p, int r, MPI_Datatype& newtype) {
  newtype = kindType(MPI_COMBINER_F90_REAL, {p, r},
                     realKind(p, r, {MPI_REAL4, MPI_REAL8, MPI_LONG_DOUBLE, MPI_REAL16}));
}

void Type_create_f90_complex(int p, int r, MPI_Datatype& newtype) {
  newtype = kindType(MPI_COMBINER_F90_COMPLEX, {p, r},
                     realKind(p, r, {MPI_COMPLEX8, MPI_COMPLEX16, MPI_C_LONG_DOUBLE_COMPLEX, MPI_COMPLEX32}));
}

void Type_commit(MPI_Datatype& datatype) {
  if (!isPredefined(datatype)) commit(objectOf<Datatype>(datatype));
}

void Type_free(MPI_Datatype& datatype) {
  if (isPredefined(datatype) || standsForKind(objectOf<Datatype>(datatype))) {
    rejectArgument(MPI_ERR_TYPE,
                   fmt::format("{} is predefined and cannot be freed",
                               describeHandle(HandleKind::Datatype, valueOf(datatype))),
                   "Free only the datatypes that the program has constructed.");
  }
  deleteAttributes(HandleKind::Datatype, valueOf(datatype));
  retire(objectOf<Datatype>(datatype));
  datatype = MPI_DATATYPE_NULL;
}

}  // namespace api
}  // namespace mpisim::shim
