! The main kernels of overhead.c in Fortran, with the same arguments and output.
program overhead
  use mpi_f08
  implicit none
  character(32) :: kernel, argument
  integer :: operations, provided, rank, ranks
  double precision :: start, seconds

  call get_command_argument(1, kernel)
  call get_command_argument(2, argument)
  read (argument, *) operations
  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call run(10)
  call MPI_Barrier(MPI_COMM_WORLD)

  start = MPI_Wtime()
  call run(operations)
  seconds = MPI_Wtime() - start
  if (rank == 0) print '(a, f0.1, 1x, i0)', 'result ', 1d9 * seconds / operations, peak_kibibytes()
  call MPI_Finalize()

contains

  subroutine run(count)
    integer, intent(in) :: count
    select case (kernel)
    case ('tasks')
      call tasks(count)
    case ('pingpong')
      call pingpong(count)
    case ('halo')
      call halo(count)
    case default
      error stop 'usage: overhead tasks|pingpong|halo OPERATIONS'
    end select
  end subroutine

  subroutine tasks(count)
    integer, intent(in) :: count
    integer :: done
    integer, volatile :: sink
    !$omp parallel private(done, sink)
    do done = 1, count
      !$omp task private(sink)
      sink = 0
      !$omp end task
      if (mod(done, 64) == 0) then
        !$omp taskwait
      end if
    end do
    !$omp end parallel
  end subroutine

  subroutine pingpong(count)
    integer, intent(in) :: count
    integer :: turn
    double precision :: ball
    ball = 0
    do turn = rank, count + rank - 1
      if (mod(turn, 2) == 1) then
        call MPI_Recv(ball, 1, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
      else
        call MPI_Send(ball, 1, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD)
      end if
    end do
  end subroutine

  subroutine halo(count)
    integer, intent(in) :: count
    integer :: step, side, neighbours(2)
    double precision, asynchronous :: sent(2), received(2)
    double precision :: total
    type(MPI_Request) :: requests(4)
    neighbours = modulo([rank - 1, rank + 1], ranks)
    sent = 0
    do step = 1, count
      do side = 1, 2
        call MPI_Irecv(received(side), 1, MPI_DOUBLE_PRECISION, neighbours(side), side, &
                       MPI_COMM_WORLD, requests(side))
      end do
      do side = 1, 2
        call MPI_Isend(sent(side), 1, MPI_DOUBLE_PRECISION, neighbours(3 - side), side, &
                       MPI_COMM_WORLD, requests(2 + side))
      end do
      call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE)
      call MPI_Allreduce(received, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    end do
  end subroutine

  integer function peak_kibibytes()
    character(256) :: line
    integer :: unit
    open (newunit=unit, file='/proc/self/status', action='read')
    do
      read (unit, '(a)') line
      if (line(1:6) == 'VmHWM:') exit
    end do
    close (unit)
    read (line(7:), *) peak_kibibytes
  end function

end program
