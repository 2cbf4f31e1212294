! Each refusal comes back as a status and a message that names the argument. With an argument, it gives no status.
program refusals
    use expected
    use kernels
    implicit none
    real(dp) :: u(12, 12, 9), out(8, 8, 9), wide(12, 12, 9, 2)
    real(dp), pointer :: nothing(:, :, :) => null()
    character(300) :: message
    character(12) :: short(2)
    integer :: stat

    u = 1
    wide = 1
    out = 5
    if (command_argument_count() > 0) then
        call diffuse(out=out, in=u(2:, :, :), coeff=1d0)
        stop
    end if

    call diffuse(out=out, in=wide, coeff=1d0, stat=stat, errmsg=message)
    call check_refused(stat, message, "'in' has 4 dimensions")
    call diffuse(out=out, in=u, coeff=out(:, :, 1) + 1, stat=stat, errmsg=message)
    call check_refused(stat, message, "'coeff' has 2 of the axes")
    call diffuse(out=out, in=u(:, 2:, :), coeff=1d0, stat=stat, errmsg=message)
    call check_refused(stat, message, "'in' has 11 points in j")
    call diffuse(out=out, in=u, coeff=1d0, in_origin=[2, 3, 1], stat=stat, errmsg=message)
    call check_refused(stat, message, "'in' needs a halo of 2 below in i, but has 1")
    call diffuse(out=out, in=u, coeff=1d0, origin=[0, 0, 0], stat=stat, errmsg=message)
    call check_refused(stat, message, "'origin' has a 0, but counts from 1")
    call diffuse(out=out, in=u, coeff=1d0, domain=[8, 8, 9, 1], stat=stat, errmsg=message)
    call check_refused(stat, message, "'domain' has more than three numbers")
    call diffuse(out=wide(:8, 5:, 9:1:-1, 1), in=wide(:, :, :, 1), coeff=1d0, stat=stat, errmsg=message)
    call check_refused(stat, message, "'out' is written, and overlaps 'in'")
    call diffuse(out=out, in=nothing, coeff=1d0, stat=stat, errmsg=message)
    call check_refused(stat, message, "'in' is not allocated")
    call of_assumed_size(u)
    call fail(out=out, stat=stat, errmsg=message)
    call check_refused(stat, message, 'an unknown exception')

    short = 'untouched'
    call diffuse(out=out, in=wide, coeff=1d0, stat=stat, errmsg=short(1))
    call check(all(short == [character(12) :: "stencil: 'in", 'untouched']), 'a message is cut to fit')
    call check(all(abs(out - 5) <= 0) .and. all(abs(wide - 1) <= 0), 'nothing is written')
    call diffuse(out=out, in=u, coeff=1d0, stat=stat, errmsg=short(2))
    call check(stat == 0 .and. short(2) == 'untouched', 'success leaves the message')

contains

    subroutine of_assumed_size(in)
        real(dp), intent(in) :: in(12, 12, *)
        call diffuse(out=out, in=in, coeff=1d0, stat=stat, errmsg=message)
        call check_refused(stat, message, "'in' is of assumed size")
    end subroutine

end program
