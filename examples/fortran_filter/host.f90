! A program that splits its density along phi, and leaves its filter to aligned.fus.
program host
  use, intrinsic :: iso_fortran_env, only: error_unit, real64
  use mpi_f08
  use aligned
  implicit none
  integer, parameter :: ns = 6, nchi = 48, nphi = 16
  real(real64), parameter :: pi = acos(-1.0_real64)
  type(aligned_instance) :: run
  real(real64), allocatable :: rho(:, :, :), kept(:, :, :)
  real(real64) :: chi, phi, error
  integer :: rank, ranks, first, last, i, j, provided

  call MPI_Init_thread(MPI_THREAD_SERIALIZED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  first = rank*nphi/ranks + 1
  last = (rank + 1)*nphi/ranks
  allocate (rho(nchi, ns, first - 1:last + 1), kept(nchi, ns, first:last))
  do j = first, last
    do i = 1, nchi
      chi = 2*pi*(i - 1)/nchi
      phi = 2*pi*(j - 1)/nphi
      kept(i, :, j) = cos(3*chi + 2*phi)
      rho(i, :, j) = kept(i, :, j) + sin(15*chi + phi)
    end do
  end do

  run = aligned_create(MPI_COMM_WORLD)
  call check(aligned_set_param(run, "Ns", ns))
  call check(aligned_set_param(run, "Nchi", nchi))
  call check(aligned_set_param(run, "Nphi", nphi))
  call check(aligned_start(run))

  call check(aligned_put(run, "rho", rho(:, :, first:last), [1, 1, first], "chi,s,phi"))
  call check(aligned_call(run, "smooth"))
  call check(aligned_get(run, "rho", rho(:, :, first:last), [1, 1, first], "chi,s,phi"))

  call MPI_Reduce(maxval(abs(rho(:, :, first:last) - kept)), error, 1, MPI_DOUBLE_PRECISION, &
                  MPI_MAX, 0, MPI_COMM_WORLD)
  if (rank == 0) print '(a, es9.2)', "largest error: ", error
  call check(aligned_destroy(run))
  call MPI_Finalize()

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == 0) return
    write (error_unit, '(a)') aligned_error(run)
    call MPI_Abort(MPI_COMM_WORLD, status)
  end subroutine

end program
