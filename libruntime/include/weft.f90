! Marks of your own in a weft trace, as in weft.h. Compile this file with your program; there is
! nothing to link. In a run without weft each call does nothing. All calls are thread-safe, and
! trailing blanks are not part of a name.
module weft
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: weft_region_begin, weft_region_end, weft_value, weft_task_label
  public :: weft_pause, weft_resume

  ! The value that a quantity has on this thread from now on.
  interface weft_value
    module procedure value_double, value_float, value_int32, value_int64
  end interface

  ! struct weft_interface
  type, bind(c) :: entry_table
    type(c_funptr) :: region_begin, region_end, value, task_label, set_recording
  end type

  abstract interface
    subroutine takes_place(name, file, line) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*), file(*)
      integer(c_int), value :: line
    end subroutine
    subroutine takes_name(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
    subroutine takes_number(name, number) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end subroutine
    subroutine takes_switch(on) bind(c)
      import
      integer(c_int), value :: on
    end subroutine
  end interface

  interface
    type(c_ptr) function dlsym(handle, name) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
    end function
    type(c_ptr) function dlerror() bind(c)
      import
    end function
  end interface

  ! The table's address. One word, so that threads which race to set it do no harm.
  integer(c_intptr_t), parameter :: unknown = -1
  integer(c_intptr_t), volatile :: table_address = unknown

contains

  recursive logical function is_traced(table)
    type(entry_table), pointer, intent(out) :: table
    type(c_ptr) :: found, message
    if (table_address == unknown) then
      found = dlsym(c_null_ptr, "weft_interface_1" // c_null_char)
      if (.not. c_associated(found)) message = dlerror()
      table_address = transfer(found, unknown)
    end if
    is_traced = table_address /= 0
    if (is_traced) call c_f_pointer(transfer(table_address, found), table)
  end function

  ! A named region. It ends in the task in which it began, and regions nest. With the
  ! preprocessor, __FILE__ and __LINE__ give it a place.
  recursive subroutine weft_region_begin(name, file, line)
    character(*), intent(in) :: name
    character(*), intent(in), optional :: file
    integer, intent(in), optional :: line
    type(entry_table), pointer :: table
    procedure(takes_place), pointer :: record
    if (.not. is_traced(table)) return
    call c_f_procpointer(table%region_begin, record)
    if (present(file) .and. present(line)) then
      call record(trim(name) // c_null_char, trim(file) // c_null_char, int(line, c_int))
    else
      call record(trim(name) // c_null_char, c_null_char, 0_c_int)
    end if
  end subroutine

  recursive subroutine pass_name(routine, name)
    type(c_funptr), intent(in) :: routine
    character(*), intent(in) :: name
    procedure(takes_name), pointer :: record
    call c_f_procpointer(routine, record)
    call record(trim(name) // c_null_char)
  end subroutine

  recursive subroutine weft_region_end(name)
    character(*), intent(in) :: name
    type(entry_table), pointer :: table
    if (is_traced(table)) call pass_name(table%region_end, name)
  end subroutine

  ! Names the running task.
  recursive subroutine weft_task_label(label)
    character(*), intent(in) :: label
    type(entry_table), pointer :: table
    if (is_traced(table)) call pass_name(table%task_label, label)
  end subroutine

  recursive subroutine value_double(name, value)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    type(entry_table), pointer :: table
    procedure(takes_number), pointer :: record
    if (.not. is_traced(table)) return
    call c_f_procpointer(table%value, record)
    call record(trim(name) // c_null_char, value)
  end subroutine

  recursive subroutine value_float(name, value)
    character(*), intent(in) :: name
    real(c_float), intent(in) :: value
    call value_double(name, real(value, c_double))
  end subroutine

  recursive subroutine value_int32(name, value)
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: value
    call value_double(name, real(value, c_double))
  end subroutine

  recursive subroutine value_int64(name, value)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: value
    call value_double(name, real(value, c_double))
  end subroutine

  recursive subroutine set_recording(on)
    integer(c_int), intent(in) :: on
    type(entry_table), pointer :: table
    procedure(takes_switch), pointer :: switch
    if (.not. is_traced(table)) return
    call c_f_procpointer(table%set_recording, switch)
    call switch(on)
  end subroutine

  ! These two hold for the whole process. Pauses do not nest.
  recursive subroutine weft_pause()
    call set_recording(0_c_int)
  end subroutine

  recursive subroutine weft_resume()
    call set_recording(1_c_int)
  end subroutine

end module
