#include <hdf5.h>

int main(int argc, char** argv) {
  MPI_Comm comm;
  MPI_Info info;
  MPI_Init(&argc, &argv);
  H5Pget_fapl_mpio(H5P_DEFAULT, &comm, &info);
  return MPI_Finalize();
}
