! The constructs and the routines that have names of their own in Fortran.
program constructs
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest
  integer(omp_event_handle_kind) :: event
  integer :: i, total, depth, values(5)

  total = 0
  values = 3
  call omp_init_lock(lock)
  call omp_init_nest_lock(nest)
  !$omp parallel num_threads(2)
  !$omp do schedule(dynamic, 2)
  do i = 10, 1, -1
    call omp_set_lock(lock)
    total = total + i
    call omp_unset_lock(lock)
  end do
  !$omp single
  call omp_set_nest_lock(nest)
  depth = omp_test_nest_lock(nest)
  call omp_unset_nest_lock(nest)
  call omp_unset_nest_lock(nest)
  if (omp_test_lock(lock)) call omp_unset_lock(lock)
  !$omp task detach(event) firstprivate(values) depend(out: total)
  total = total + sum(values)
  call omp_fulfill_event(event)
  !$omp end task
  !$omp task depend(inout: total)
  total = 2 * total
  !$omp end task
  !$omp end single
  !$omp critical (named)
  total = total + 1
  !$omp end critical (named)
  !$omp end parallel
  print '(a, i0)', 'total ', total, 'depth ', depth
end program
