! A model that swaps its own loops for horizontal diffusion for the library's, and compares their results and times.
program model
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use dynamics, only: diffuse
    implicit none
    integer, parameter :: ni = 512, nj = 512, nk = 80, rounds = 9
    real(real64), allocatable, dimension(:, :, :) :: u, coeff, own, new
    real(real64) :: start, own_time(rounds), new_time(rounds), difference
    integer :: round

    allocate (u(-1:ni + 2, -1:nj + 2, nk), coeff(ni, nj, nk))
    allocate (own(ni, nj, nk), new(ni, nj, nk), source=0.0_real64)
    call random_number(u)
    coeff = 0.025_real64

    do round = 1, rounds
        start = now()
        call diffuse_by_loops(own, u, coeff)
        own_time(round) = now() - start
        start = now()
        call diffuse(out=new, in=u, coeff=coeff)
        new_time(round) = now() - start
    end do

    difference = maxval(abs(new - own))
    print '(a, f7.1, a)', 'Its own loops:', 1000*minval(own_time), ' ms'
    print '(a, f7.1, a)', 'The library:  ', 1000*minval(new_time), ' ms'
    print '(a, es8.1)', 'The results differ by', difference
    if (.not. difference < 1e-12_real64) error stop 'That is too much.'

contains

    subroutine diffuse_by_loops(out, in, weight)
        real(real64), intent(out) :: out(ni, nj, nk)
        real(real64), intent(in) :: in(-1:ni + 2, -1:nj + 2, nk), weight(ni, nj, nk)
        real(real64), allocatable :: lap(:, :), fx(:, :), fy(:, :)
        integer :: i, j, k

        !$omp parallel private(lap, fx, fy)
        allocate (lap(0:ni + 1, 0:nj + 1), fx(0:ni, 0:nj), fy(0:ni, 0:nj))
        !$omp do
        do k = 1, nk
            do j = 0, nj + 1
                do i = 0, ni + 1
                    lap(i, j) = 4*in(i, j, k) - (in(i + 1, j, k) + in(i - 1, j, k) + in(i, j + 1, k) + in(i, j - 1, k))
                end do
            end do
            do j = 0, nj
                do i = 0, ni
                    fx(i, j) = limited(lap(i + 1, j) - lap(i, j), in(i + 1, j, k) - in(i, j, k))
                    fy(i, j) = limited(lap(i, j + 1) - lap(i, j), in(i, j + 1, k) - in(i, j, k))
                end do
            end do
            do j = 1, nj
                do i = 1, ni
                    out(i, j, k) = in(i, j, k) - weight(i, j, k)*(fx(i, j) - fx(i - 1, j) + fy(i, j) - fy(i, j - 1))
                end do
            end do
        end do
        !$omp end parallel
    end subroutine

    pure real(real64) function limited(flux, slope)
        real(real64), value :: flux, slope
        limited = merge(0.0_real64, flux, flux*slope > 0)
    end function

    real(real64) function now()
        integer(int64) :: ticks, rate
        call system_clock(ticks, rate)
        now = real(ticks, real64)/real(rate, real64)
    end function

end program
