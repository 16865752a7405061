// Passes a growing list round a ring. With an argument, every rank receives first.
#include <boost/mpi.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <iostream>

struct Sum {
  int operator()(int a, int b) const { return a + b; }
};

int main(int argc, char** argv) {
  boost::mpi::environment environment(argc, argv);
  boost::mpi::communicator world;
  const int before = (world.rank() + world.size() - 1) % world.size();
  std::vector<std::string> words;
  if (world.rank() != 0 || argc > 1) world.recv(before, 0, words);  // <- here
  words.emplace_back(world.rank() + 1, 'a' + world.rank());
  world.send((world.rank() + 1) % world.size(), 0, words);
  if (world.rank() == 0) world.recv(before, 0, words);
  const int letters = boost::mpi::all_reduce(world, world.rank() + 1, Sum());
  if (world.rank() != 0) return 0;
  for (const std::string& word : words) std::cout << word << ' ';
  std::cout << letters << '\n';
}
