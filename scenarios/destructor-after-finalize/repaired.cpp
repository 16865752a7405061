/* The object has a block of its own, which ends before MPI_Finalize. */
#include <mpi.h>

class Solver {
    MPI_Comm comm_;
public:
    Solver() { MPI_Comm_dup(MPI_COMM_WORLD, &comm_); }
    void step() { MPI_Barrier(comm_); }
    ~Solver() {
        MPI_Comm_free(&comm_);
    }
};

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    {
        Solver solver;
        solver.step();
    }
    MPI_Finalize();
    return 0;
}
