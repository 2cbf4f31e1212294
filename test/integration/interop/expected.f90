! The exported computations in Fortran's own array syntax, and the checks of the tests.
module expected
    implicit none
    integer, parameter :: dp = kind(1d0)

contains

    function diffusion(u, coeff) result(new)
        real(dp), intent(in) :: u(-1:, -1:, :), coeff(:, :, :)
        real(dp), allocatable :: new(:, :, :), lap(:, :, :), fx(:, :, :), fy(:, :, :)
        integer :: m, n

        m = size(coeff, 1)
        n = size(coeff, 2)
        allocate (lap(0:m + 1, 0:n + 1, size(u, 3)))
        lap(:, :, :) = 4*u(0:m + 1, 0:n + 1, :) - u(1:, 0:n + 1, :) - u(:m, 0:n + 1, :) - u(0:m + 1, 1:, :) - u(0:m + 1, :n, :)
        fx = limited(lap(1:, 1:n, :) - lap(:m, 1:n, :), u(1:m + 1, 1:n, :) - u(0:m, 1:n, :))
        fy = limited(lap(1:m, 1:, :) - lap(1:m, :n, :), u(1:m, 1:n + 1, :) - u(1:m, 0:n, :))
        new = u(1:m, 1:n, :) - coeff*(fx(2:, :, :) - fx(:m, :, :) + fy(:, 2:, :) - fy(:, :n, :))
    end function

    elemental real(dp) function limited(flux, slope)
        real(dp), intent(in) :: flux, slope
        limited = merge(0d0, flux, flux*slope > 0)
    end function

    function mixture(u, velocity, profile, mask, weight) result(new)
        real(dp), intent(in) :: u(:, -1:, 0:), velocity(:, :, 0:, :), profile(:), weight
        integer, intent(in) :: mask(:, :)
        real(dp) :: new(size(mask, 1), size(mask, 2), size(profile) - 1), drift
        integer :: i, j, k

        do concurrent(i=1:size(new, 1), j=1:size(new, 2), k=1:size(new, 3))
            drift = dot_product(velocity(i, j, k - 1, :), [u(i + 1, j, k - 1), u(i, j - 2, k - 1), u(i, j, k)])
            new(i, j, k) = merge(weight*drift + profile(k + 1), real(i - 1 + 100*(k - 1) + 10000*size(new, 3), dp), mask(i, j) > 0)
        end do
    end function

    subroutine seed()
        integer :: count, n
        call random_seed(size=count)
        call random_seed(put=[(n, n=1, count)])
    end subroutine

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (.not. holds) error stop 'Failed: '//what
    end subroutine

    subroutine check_close(got, right, what)
        real(dp), intent(in) :: got(:, :, :), right(:, :, :)
        character(*), intent(in) :: what
        call check(all(shape(got) == shape(right)), what)
        call check(all(abs(got - right) < 1d-11), what)
    end subroutine

    subroutine check_refused(stat, message, words)
        integer, intent(in) :: stat
        character(*), intent(in) :: message, words
        call check(stat /= 0 .and. index(message, words) > 0, words//' / '//trim(message))
    end subroutine

end module
