// Hands a mesh's matrices to PETSc 3.18 or later, built for real numbers. Only this header needs PETSc.
#pragma once

#include <petscmat.h>

#include "stencil/mesh/matrix.hpp"

namespace stencil::mesh {
namespace detail {

inline void check_petsc(PetscErrorCode status, const char* what) {
    if (status == 0) return;
    const char* text = nullptr;
    static_cast<void>(PetscErrorMessage(status, &text, nullptr));
    fail("PETSc could not %s: %s.", what, text != nullptr ? text : "it gave no reason");
}

/// The number that PETSc has for each node. One rank's own nodes follow another's, in their order.
inline sequence<PetscInt> petsc_numbers(const layout& set, int block, MPI_Comm communicator) {
    transport alone;
    transport& link = set.shared ? *set.base->ranks->link : alone;
    together(link, signature("petsc").add(set.token, block), [&] {
        PetscBool started = PETSC_FALSE;
        check_petsc(PetscInitialized(&started), "say whether it has started");
        if (started == PETSC_FALSE) fail("PETSc has not started. Call PetscInitialize first.");
        int rank = 0, ranks = 0;
        MPI_Comm_rank(communicator, &rank);
        MPI_Comm_size(communicator, &ranks);
        if (rank != link.rank || ranks != link.ranks)
            fail("PETSc's matrix is on %d ranks, and '%s' on %d, or they are in another order. Use the communicator of its partition, or PETSC_COMM_SELF if it has none.", ranks, set.name(), link.ranks);
    });
    const std::vector<index_t> sizes = from_all_ranks(link, set.own_nodes);
    if (std::reduce(sizes.begin(), sizes.end()) * block > std::numeric_limits<PetscInt>::max())
        fail("'%s' has too many nodes for PETSc's integers. Use a PETSc with 64-bit indices.", set.name());
    sequence<PetscInt> numbers(set.nodes);
    std::iota(numbers.begin(), numbers.begin() + set.own_nodes, static_cast<PetscInt>(std::reduce(sizes.begin(), sizes.begin() + link.rank)));
    if (set.shared) update_ghosts(link, *set.shared, numbers);
    return numbers;
}

/// Calls `action(row, columns, positions)` for each row of numbers, with PETSc's indices.
template <class T>
void for_each_petsc_row(const matrix<T>& source, MPI_Comm communicator, auto action) {
    constexpr int height = matrix<T>::block_rows, width = matrix<T>::block_columns;
    const pattern& kept = *inside::of(source.pattern());
    const sequence<PetscInt> rows = petsc_numbers(*kept.rows, height, communicator), columns = petsc_numbers(*kept.columns, width, communicator);
    sequence<PetscInt> indices;
    sequence<index_t> positions;
    for (index_t row = 0; row < rows.size(); ++row)
        for (int i = 0; i < height; ++i) {
            indices.clear();
            positions.clear();
            for (index_t entry = kept.starts.items[row]; entry < kept.starts.items[row + 1]; ++entry)
                for (int j = 0; j < width; ++j) {
                    indices.push_back(columns[kept.indices.items[entry]] * width + j);
                    positions.push_back((entry * height + i) * width + j);
                }
            action(rows[row] * height + i, indices, positions);
        }
}

}  // namespace detail

// All the ranks of the communicator call these two. They throw `error` if those are not the ranks of the matrix's
// sets, or if PETSc fails.

namespace petsc {

/// A new matrix of zeros with the sizes and the pattern of `shape`, which the caller destroys. It takes PETSc's options.
template <class T>
Mat create(MPI_Comm communicator, const matrix<T>& shape) {
    std::vector<PetscInt> rows, columns;
    detail::for_each_petsc_row(shape, communicator, [&](PetscInt row, const auto& indices, const auto& /*positions*/) {
        columns.insert(columns.end(), indices.begin(), indices.end());
        rows.resize(columns.size(), row);
    });
    const detail::pattern& kept = *detail::inside::of(shape.pattern());
    constexpr PetscInt height = matrix<T>::block_rows, width = matrix<T>::block_columns;
    Mat made = nullptr;
    detail::check_petsc(MatCreate(communicator, &made), "create a matrix");
    try {
        detail::check_petsc(MatSetSizes(made, static_cast<PetscInt>(kept.rows->own_nodes) * height, static_cast<PetscInt>(kept.columns->own_nodes) * width, PETSC_DETERMINE, PETSC_DETERMINE), "size a matrix");
        detail::check_petsc(MatSetBlockSizes(made, height, width), "set the size of a block");
        detail::check_petsc(MatSetFromOptions(made), "apply its options to a matrix");
        detail::check_petsc(MatSetPreallocationCOO(made, std::ssize(rows), rows.data(), columns.data()), "allocate a matrix");
        detail::check_petsc(MatZeroEntries(made), "clear a matrix");
    } catch (const error&) {
        static_cast<void>(MatDestroy(&made));
        throw;
    }
    return made;
}

/// Adds the entries of `source` to `target`, and assembles that. The rows of ghosts go to their owners.
template <class T>
void add_to(Mat target, const matrix<T>& source) {
    if (target == nullptr) detail::fail("PETSc's matrix is null. Make it with mesh::petsc::create.");
    MPI_Comm communicator = PetscObjectComm(reinterpret_cast<PetscObject>(target));
    const detail::pattern& kept = *detail::inside::of(source.pattern());
    PetscInt rows = 0, columns = 0;
    std::optional<matrix<T>> on_host;
    detail::on_all_ranks(*kept.rows->base, "add_to", [&] {
        detail::check_petsc(MatGetLocalSize(target, &rows, &columns), "give the size of a matrix");
        const index_t own_rows = kept.rows->own_nodes * matrix<T>::block_rows, own_columns = kept.columns->own_nodes * matrix<T>::block_columns;
        if (rows != own_rows || columns != own_columns)
            detail::fail("PETSc's matrix has %td x %td on this rank, and the mesh's %td x %td. Make it with mesh::petsc::create.", index_t{rows}, index_t{columns}, own_rows, own_columns);
        if (source.place() != data_place::host()) on_host = source.copied_to(data_place::host());
    });
    const auto* const numbers = (on_host ? *on_host : source).values().data();
    std::vector<PetscScalar> values;
    detail::outcome result;
    detail::for_each_petsc_row(source, communicator, [&](PetscInt row, const auto& indices, const auto& positions) {
        result.attempt([&] {
            values.clear();
            for (const index_t position : positions) values.push_back(numbers[position]);
            detail::check_petsc(MatSetValues(target, 1, &row, static_cast<PetscInt>(indices.size()), indices.data(), values.data(), ADD_VALUES), "add a row");
        });
    });
    detail::transport alone;
    detail::agree(kept.rows->shared ? *kept.rows->base->ranks->link : alone, result, detail::signature("assembly"));
    detail::check_petsc(MatAssemblyBegin(target, MAT_FINAL_ASSEMBLY), "assemble a matrix");
    detail::check_petsc(MatAssemblyEnd(target, MAT_FINAL_ASSEMBLY), "assemble a matrix");
}

}  // namespace petsc
}  // namespace stencil::mesh
