program host
  use, intrinsic :: iso_c_binding, only: c_double
  use MPI_MODULE
  use plate
  implicit none
  type(plate_instance) :: run
  complex(c_double), pointer :: wave(:, :, :)
  complex(c_double) :: whole(5, 32, 16)
  real :: u(5, 32)
  real(c_double) :: total
  integer :: i, j, k, rank, step, ignored
  logical :: ended

  call MPI_Init(ignored)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ignored)
  run = plate_create(MPI_COMM_WORLD)
  call check(plate_set_param(run, "N", 5))
  call check(plate_set_param(run, "rate", 1.0_c_double))
  call check(plate_set_param(run, "weights", [1.0_c_double, -0.5_c_double]))
  call check(plate_set_param(run, "ends", .false.))
  call check(plate_set_option(run, "--prefer", "x"))
  call check(plate_start(run))
  call check(plate_call(run, "fail"))

  ! Its planes are of a size that is padded.
  if (plate_view(run, "wave", wave, "x,y,z") /= 2) error stop 1
  if (index(plate_error(run), "(z,y,x)") == 0) error stop 2
  call check(plate_view(run, "wave", wave, "z,y,x"))
  do concurrent(k=1:16, j=lbound(wave, 2):ubound(wave, 2), i=lbound(wave, 3):ubound(wave, 3))
    wave(k, j, i) = i + 10*j + 1000*k
  end do
  call check(plate_call(run, "turn"))
  call check(plate_get(run, "wave", whole))
  do concurrent(k=1:16, j=1:32, i=1:5)
    whole(i, j, k) = whole(i, j, k) - (0, 1)*(mod(i, 5) + 1 + 10*j + 1000*k)
  end do
  if (maxval(abs(whole)) > 0) error stop 3

  u = spread([1, 2, 3, 4, 5], 2, 32)
  call check(plate_put(run, "u", u))
  call check(plate_step(run))
  call check(plate_call(run, "scale", [2.0_c_double, 1.0_c_double]))
  call check(plate_get(run, "u", u(2:3, 1:1), first=[4, 9]))
  if (maxval(abs(u(:, 1) - [1, 10, 2, 4, 5])) > 0) error stop 4
  call check(plate_call(run, "add_up"))
  call check(plate_get(run, "total", total))
  if (abs(total + 15*32) > 1e-10) error stop 5
  call check(plate_step(run, 100))
  call check(plate_clock(run, step=step, ended=ended))
  if (step /= 6 .or. .not. ended) error stop 6
  call check(plate_destroy(run))
  call MPI_Finalize(ignored)
  if (rank == 0) print '(a)', "passed"

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= 0) error stop plate_error(run)
  end subroutine

end program
