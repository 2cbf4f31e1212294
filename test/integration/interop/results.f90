! Calls on whole arrays and on sections give what Fortran's own arithmetic gives.
program results
    use expected
    use kernels
    implicit none
    real(dp) :: u(-1:21, -1:13, 10), coeff(19, 11, 10), right(19, 11, 10)

    call seed()
    call random_number(u)
    call random_number(coeff)
    right = diffusion(u, coeff)
    call whole_arrays()
    call sections()
    call origins()
    call fewer_axes_and_components()
    call reductions()

contains

    subroutine whole_arrays()
        real(dp), allocatable :: out(:, :, :), same(:, :, :)
        integer :: stat

        allocate (out(19, 11, 10), same(-1:21, -1:13, 10), source=-1d0)
        call diffuse(out=out, in=u, coeff=coeff, stat=stat)
        call check(stat == 0, 'the status')
        call check_close(out, right, 'whole arrays')
        call diffuse(out=same, in=u, coeff=coeff)
        call check_close(same(1:19, 1:11, :), right, 'an output with a halo')
        call check(count(abs(same + 1) > 0) == size(right), 'its halo is kept')
        call diffuse(out=out, in=u, coeff=0.5d0)
        call check_close(out, diffusion(u, 0*coeff + 0.5d0), 'a number')
        call diffuse(out=out(1:0, :, :), in=u(-1:2, :, :), coeff=1d0)
        call diffuse(out=out(:, 5:2, :), in=u(:, :2, :), coeff=1d0)
    end subroutine

    subroutine through_assumed_shape(out, in, weights)
        real(dp), intent(inout) :: out(:, :, :)
        real(dp), intent(in) :: in(:, :, :), weights(:, :, :)
        call diffuse(out=out, in=in, coeff=weights)
    end subroutine

    subroutine sections()
        real(dp), save :: large(40, 30, 22), out(19, 11, 10), turned(15, 23), columns(3, 23, 15, 10)

        large = 0
        call through_assumed_shape(large(2:38:2, 5:15, 1:19:2), u, coeff)
        call check_close(large(2:38:2, 5:15, 1:19:2), right, 'a sliced output')
        call check(count(abs(large) > 0) == size(right), 'the points between are kept')

        large(23:1:-1, 15:1:-1, 10:1:-1) = u
        call through_assumed_shape(out(19:1:-1, :, :), large(23:1:-1, 15:1:-1, 10:1:-1), coeff)
        call check_close(out(19:1:-1, :, :), right, 'reversed arrays')

        turned = transpose(u(:, :, 4))
        call diffuse(out=out(:, :, 1), in=transpose(turned), coeff=coeff(:, :, 4))
        call check_close(out(:, :, 1:1), right(:, :, 4:4), 'a transposed plane')

        columns(2, :, :, :) = u
        call diffuse(out=columns(3, :, :, :), in=columns(2, :, :, :), coeff=coeff)
        call check_close(columns(3, 3:21, 3:13, :), right, 'sections that interleave')
    end subroutine

    subroutine origins()
        real(dp) :: out(-1:21, -1:13, 10), inner(19, 11, 10)

        out = 0
        call diffuse(out=out, in=u, coeff=coeff, origin=[5, 4, 2], coeff_origin=[3, 2, 2], domain=[6, 7, 8])
        call check_close(out(3:8, 2:8, 2:9), right(3:8, 2:8, 2:9), 'an origin and a domain')
        call check(count(abs(out) > 0) == 6*7*8, 'nothing else is written')
        call diffuse(out=inner(2:, :, :), in=u, coeff=coeff(2:, :, :), in_origin=[4, 3])
        call check_close(inner(2:, :, :), right(2:, :, :), 'the origin of one array')
    end subroutine

    subroutine fewer_axes_and_components()
        real(dp) :: out(19, 11, 9), velocity(19, 11, 10, 3), profile(20)
        integer :: mask(19, 11)

        call random_number(velocity)
        call random_number(profile)
        mask = merge(1, 0, coeff(:, :, 1) > 0.3)
        call mix(out=out, u=u(:18, :11, :), velocity=velocity, profile=profile(::2), mask=mask, lambda=2d0)
        call check_close(out, mixture(u(:18, :11, :), velocity, profile(::2), mask, 2d0), 'fewer axes and components')
    end subroutine

    subroutine reductions()
        real(dp) :: total, least
        integer :: most

        call measure(u=u, total=total, least=least, most=most)
        call check(abs(total - sum(u**2)) < 1d-9 .and. abs(least - minval(u)) <= 0 .and. most == count(u > 0.5), 'reductions')
        call measure(u=[0.25, 2.0, 1.0], total=total, least=least, most=most)
        call check(abs(total - 5.0625) + abs(least - 0.25) <= 0 .and. most == 2, 'single precision')
    end subroutine

end program
