# Which tests each configuration takes. A light run is one of a pair, with and without the sanitizers, that between
# them run every unit test on the CPU, and nearly all on the simulated GPU. The slower compilers get a sample.

option(STENCIL_LIGHT "Leave out tests that the other light run, or another configuration, has" OFF)

# All back ends share these.
set(shared_tests boundary cases composition declared dimensions functor large levels math plan reduction regions run
                 sweep types weather)
set(host_tests blocking data exceptions inference iterate observer overlap_search seismic streaming threads hierarchy
               ${shared_tests})
# These are for the CUDA back end alone.
set(device_tests copy launch places)

set(simulated_tests hierarchy ${shared_tests})
set(simulator_tests simulator ${device_tests})
set(tests_in_parts declared dimensions functor levels plan reduction regions sweep weather)
set(tests_for_devices ${shared_tests})
set(mesh_tests columns flat known)
set(mesh_tests_for_devices ${mesh_tests})
set(mesh_host_test ON)
set(vector_tests functor math streaming types)
set(race_tests blocking exceptions threads distributed/grid distributed/sequence mesh/known)
set(reported_architectures 80 90)
set(reported_types float double)

if(NOT STENCIL_SANITIZE)
    # These cannot run with the sanitizers, or would take minutes to compile.
    list(APPEND host_tests exhaustion many_stages memory)
endif()

if(STENCIL_LIGHT AND STENCIL_SANITIZE)
    set(tests_in_parts declared dimensions levels)
    list(REMOVE_ITEM simulated_tests plan)
elseif(STENCIL_LIGHT)
    list(REMOVE_ITEM host_tests blocking boundary composition data declared dimensions exceptions inference iterate levels
                     observer overlap_search plan run seismic threads types)
    set(simulated_tests cases hierarchy)
    set(simulator_tests "")
    set(tests_in_parts functor reduction regions sweep weather)
    set(tests_for_devices cases reduction weather)
    set(device_tests launch places)
    set(mesh_tests_for_devices known)
    set(mesh_host_test OFF)
    set(vector_tests functor math streaming)
    set(reported_architectures 90)
    set(reported_types double)
endif()
