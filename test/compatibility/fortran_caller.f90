! Calls that export.
program fortran_caller
    use released, only: scale
    implicit none
    real(kind(1d0)) :: a(3) = [0, 1, 2], b(2), total, low, high
    character(80) :: message
    integer :: stat

    call scale(out=b, in=a, by=3d0, sum=total, least=low, greatest=high, origin=[1], in_origin=[2], domain=[2], &
               stat=stat, errmsg=message)
    if (stat /= 0 .or. any(nint([total, low, high]) /= [9, 3, 6])) error stop
end program
