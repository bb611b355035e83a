program marks
  use weft
  use, intrinsic :: iso_fortran_env
  implicit none
  character(20) :: padded = "step"
  integer :: i

  call weft_region_begin("solve", "solver.f90", 12)
  !$omp parallel do num_threads(2)
  do i = 1, 4
    call weft_region_begin(padded)
    call weft_value("integer", i)
    call weft_region_end("step")
  end do
  call weft_value("real", 0.5)
  call weft_value("double", 0.1_real64)
  call weft_value("long", 2_int64**40)
  !$omp task
  call weft_task_label("flux")
  !$omp end task
  call weft_pause()
  call weft_value("paused", 1)
  call weft_resume()
  call weft_region_end("solve")
  print '(a)', "done 1"
end program
