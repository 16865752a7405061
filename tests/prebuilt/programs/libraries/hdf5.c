/* Each rank writes a row of one data set, and reads its neighbour's. With an argument, rank 0 skips a
   collective call. */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank, size, row[4], sum = 0, total = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
  hsize_t all[2] = {size, 4}, mine[2] = {1, 4}, start[2] = {rank, 0};
  hid_t space = H5Screate_simple(2, all, NULL), memory = H5Screate_simple(2, mine, NULL);

  hid_t file = H5Fcreate("rows.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
  hid_t set = H5Dcreate2(file, "rows", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  for (int i = 0; i < 4; i++) row[i] = 10 * rank + i;
  H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, mine, NULL);
  if (argc == 1 || rank != 0) H5Dwrite(set, H5T_NATIVE_INT, memory, space, transfer, row); /* <- here */
  H5Dclose(set);
  H5Fclose(file);

  file = H5Fopen("rows.h5", H5F_ACC_RDONLY, access);
  set = H5Dopen2(file, "rows", H5P_DEFAULT);
  start[0] = (rank + 1) % size;
  H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, mine, NULL);
  H5Dread(set, H5T_NATIVE_INT, memory, space, transfer, row);
  for (int i = 0; i < 4; i++) sum += (rank + 1) * row[i];
  MPI_Reduce(&sum, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("weighted sum %d\n", total);
  H5Dclose(set);
  H5Fclose(file);
  H5Sclose(memory);
  H5Sclose(space);
  H5Pclose(transfer);
  H5Pclose(access);
  MPI_Finalize();
}
