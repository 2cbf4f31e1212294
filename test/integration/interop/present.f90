! Arrays that the program has made present on an OpenACC device are used there.
program present
    use expected
    use on_device
    use openacc
    implicit none
    real(dp) :: u(23, 15, 4), coeff(19, 11, 4), out(19, 11, 4), right(19, 11, 4), uniform(19, 11, 4), total, least
    character(300) :: message
    logical :: own_memory
    integer :: stat, most

    call seed()
    call random_number(u)
    call random_number(coeff)
    right = diffusion(u, coeff)
    uniform = diffusion(u, 0*coeff + 0.5d0)
    out = 0
    own_memory = acc_get_device_type() /= acc_device_host
    if (own_memory) then
        call diffuse(out=out, in=u, coeff=coeff, stat=stat, errmsg=message)
        call check_refused(stat, message, "'in' is on the host, and not present")
    end if

    !$acc data copyin(u, coeff) create(out)
    if (own_memory) u = 0
    call diffuse(out=out, in=u, coeff=coeff)
    if (own_memory) call check(all(abs(out) <= 0), 'the host''s copy is left alone')
    !$acc update self(out)
    call check_close(out, right, 'whole arrays')

    call diffuse(out=out(:, :, 4:2:-2), in=u(:, :, 4:2:-2), coeff=0.5d0)
    right(:, :, 2::2) = uniform(:, :, 2::2)
    call measure(u=out, total=total, least=least, most=most)
    call check(abs(total - sum(right**2)) < 1d-8 .and. most == count(right > 0.5), 'reductions')
    !$acc update self(out)
    call check_close(out, right, 'sections and a number')
    !$acc end data
end program
