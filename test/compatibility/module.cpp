// A module for Python.
#include <stencil/python.hpp>

#include "exported.hpp"

using namespace kept;

NB_MODULE(released, m) {
    st::python::def(m, "scale", plainly, scaling, sum = st::as::sum<>, least = st::as::min<>, greatest = st::as::max<>);
    st::python::def_iterate(m, "grow", plainly, scaling, sum = st::as::sum<>, least = st::as::min<>,
                            greatest = st::as::max<>, st::rotate(out, in), st::arg<"shots">{} = st::as::sources(out),
                            st::arg<"traces">{} = st::as::receivers(out));
    st::python::def(m, "descend", plainly, scaling, sum = st::as::sum<>, least = st::as::min<>,
                    greatest = st::as::max<>, st::python::gradient_by(in));
}
