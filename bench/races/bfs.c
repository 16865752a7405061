/* Breadth-first search without levels, on a ring of vertices with a few chords. A shorter path corrects a
   distance. Dijkstra and Scholten's acknowledgements tell the root when it is over. */
#include "classroom.h"

enum { VERTICES = 64, FAR = 1000, VISIT = 0, ACK, STOP, NOBODY = -1 };

static int owner(int vertex) { return scramble(vertex) % size; }

/* Edges have a direction. */
static int successors(int vertex, int *to) {
  to[0] = (vertex + 1) % VERTICES;
  to[1] = (vertex + 12) % VERTICES;
  return vertex % 16 == 2 ? 2 : 1;
}

static void relax(int vertex, int distance, int *distances) {
  int to[2];
  if (distance >= distances[vertex]) return;
  distances[vertex] = distance;
  for (int i = successors(vertex, to); i-- > 0;) relax(to[i], distance + 1, distances);
}

int main(int argc, char **argv) {
  begin(argc, argv);
  int distances[VERTICES], expected[VERTICES], updates[VERTICES] = {0}, to[2], parent = NOBODY, owed = 0;
  for (int vertex = 0; vertex < VERTICES; vertex++) distances[vertex] = expected[vertex] = FAR;
  if (rank == 0) post(owner(0), VISIT, (Note){0, 0}), owed++;
  for (;;) {
    MPI_Status status;
    const Note note = hear(MPI_ANY_SOURCE, MPI_ANY_TAG, &status);
    if (status.MPI_TAG == STOP) break;
    if (status.MPI_TAG == ACK) {
      owed--;
    } else {
      const int is_new = distances[note.a] == FAR;
      if (note.b < distances[note.a] && (is_new || !planted("first-visit-wins"))) {
        distances[note.a] = note.b;
        assert(++updates[note.a] <= 2 || !planted("two-updates"));
        const int spreads = updates[note.a] <= 2 || !planted("one-correction");
        for (int i = spreads ? successors(note.a, to) : 0; i-- > 0; owed++)
          post(owner(to[i]), VISIT, (Note){to[i], note.b + 1});
      }
      if (rank > 0 && parent == NOBODY) parent = status.MPI_SOURCE;
      else post(status.MPI_SOURCE, ACK, (Note){0});
    }
    if (owed > 0) continue;
    if (rank > 0) post(parent, ACK, (Note){0}), parent = NOBODY;
    for (int other = 0; rank == 0 && other < size; other++) post(other, STOP, (Note){0});
  }
  relax(0, 0, expected);
  for (int vertex = 0; vertex < VERTICES; vertex++) assert(owner(vertex) != rank || distances[vertex] == expected[vertex]);
  return end();
}
