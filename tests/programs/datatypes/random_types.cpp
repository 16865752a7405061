/* expect: ok ranks=1 */
// Nests random constructors, and compares each type with its type map written out in full.
#include <mpi.h>

#include <algorithm>
#include <cassert>
#include <cstring>
#include <vector>

namespace {

struct Entry {
  MPI_Datatype basic;
  long offset;
  int size;
};

struct Model {
  MPI_Datatype type;
  std::vector<Entry> entries;

  void place(const Model& part, long offset, int length) {
    MPI_Aint lowerBound, extent;
    MPI_Type_get_extent(part.type, &lowerBound, &extent);
    for (int i = 0; i < length; ++i) {
      for (const Entry& e : part.entries) entries.push_back({e.basic, offset + i * extent + e.offset, e.size});
    }
  }
};

unsigned seed = 1;
int between(int low, int high) { return low + (seed = seed * 1103515245 + 12345) / 65536 % (high - low + 1); }

std::vector<MPI_Datatype> made;

Model randomType(int depth) {
  if (depth == 0) {
    const Entry basics[] = {{MPI_CHAR, 0, 1}, {MPI_SHORT, 0, 2}, {MPI_INT, 0, 4}, {MPI_DOUBLE, 0, 8}};
    const Entry basic = basics[between(0, 3)];
    return {basic.basic, {basic}};
  }
  const Model part = randomType(depth - 1);
  MPI_Aint lowerBound, extent;
  MPI_Type_get_extent(part.type, &lowerBound, &extent);
  const int count = between(1, 3), length = between(0, 2) + (depth > 1), stride = between(-3, 3);
  const int lengths[] = {between(0, 2), between(1, 2), 1};
  const int places[] = {between(-2, 2), between(0, 4), between(2, 5)};
  const MPI_Aint bytes[] = {0, 4 * between(1, 4), between(-20, 40)};
  Model model;
  switch (between(0, 6)) {
    case 0:
      MPI_Type_contiguous(count, part.type, &model.type);
      model.place(part, 0, count);
      break;
    case 1:
      MPI_Type_vector(count, length, stride, part.type, &model.type);
      for (int i = 0; i < count; ++i) model.place(part, i * stride * extent, length);
      break;
    case 2:
      MPI_Type_indexed(count, lengths, places, part.type, &model.type);
      for (int i = 0; i < count; ++i) model.place(part, places[i] * extent, lengths[i]);
      break;
    case 3:
      MPI_Type_create_hindexed_block(count, length, bytes, part.type, &model.type);
      for (int i = 0; i < count; ++i) model.place(part, bytes[i], length);
      break;
    case 4:
      MPI_Type_create_resized(part.type, stride, extent + 4 * length, &model.type);
      model.place(part, 0, 1);
      break;
    case 5: {
      const int sizes[] = {3, 4}, subsizes[] = {2, count}, starts[] = {length % 2, 1};
      MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_C, part.type, &model.type);
      for (int row = 0; row < 2; ++row) model.place(part, ((starts[0] + row) * 4 + 1) * extent, count);
      break;
    }
    default: {
      const Model parts[] = {part, randomType(depth - 1), randomType(0)};
      const MPI_Datatype types[] = {parts[0].type, parts[1].type, parts[2].type};
      MPI_Type_create_struct(3, lengths, bytes, types, &model.type);
      for (int i = 0; i < 3; ++i) model.place(parts[i], bytes[i], lengths[i]);
    }
  }
  made.push_back(model.type);
  return model;
}

// The first `count` entries, one after another.
MPI_Datatype flatType(const std::vector<Entry>& entries, int count) {
  std::vector<MPI_Datatype> types;
  std::vector<MPI_Aint> offsets{0};
  for (int i = 0; i < count; ++i) {
    types.push_back(entries[i].basic);
    offsets.push_back(offsets.back() + entries[i].size);
  }
  made.emplace_back();
  MPI_Type_create_struct(count, std::vector<int>(count, 1).data(), offsets.data(), types.data(), &made.back());
  MPI_Type_commit(&made.back());
  return made.back();
}

void verify(Model model) {
  MPI_Type_commit(&model.type);
  Model two;
  two.place(model, 0, 2);
  if (two.entries.empty()) return;
  long low = 0, high = 0;
  for (const Entry& e : two.entries) low = std::min(low, e.offset), high = std::max(high, e.offset + e.size);
  std::vector<char> memory(high - low), expected;
  for (char& byte : memory) byte = between(1, 127);
  std::vector<int> uses(memory.size());
  for (const Entry& e : two.entries) {
    for (long i = e.offset - low; i < e.offset - low + e.size; ++i) expected.push_back(memory[i]), ++uses[i];
  }

  std::vector<char> packed(expected.size());
  int position = 0, size;
  MPI_Pack(memory.data() - low, 2, model.type, packed.data(), packed.size(), &position, MPI_COMM_SELF);
  MPI_Type_size(model.type, &size);
  assert(packed == expected && position == 2 * size);
  if (*std::max_element(uses.begin(), uses.end()) > 1) return;

  // A message that ends anywhere in the type matches it, and fills no more than its own entries.
  const int sent = between(0, two.entries.size());
  std::vector<char> received(memory.size()), wanted(memory.size());
  MPI_Status status;
  MPI_Sendrecv(packed.data(), 1, flatType(two.entries, sent), 0, 0, received.data() - low, 2, model.type, 0, 0,
               MPI_COMM_SELF, &status);
  for (int i = 0; i < sent; ++i) {
    const Entry& e = two.entries[i];
    std::memcpy(&wanted[e.offset - low], &memory[e.offset - low], e.size);
  }
  int elements;
  MPI_Get_elements(&status, model.type, &elements);
  assert(received == wanted && elements == sent);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (int i = 0; i < 600; ++i) verify(randomType(1 + i % 3));
  for (MPI_Datatype& type : made) MPI_Type_free(&type);
  MPI_Finalize();
}
