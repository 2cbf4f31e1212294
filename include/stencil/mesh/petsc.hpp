// Hands a mesh's matrices to PETSc 3.18 or later, built for real numbers. Only this header needs PETSc.
#pragma once

#include <petscmat.h>

#include <memory>
#include <numeric>
#include <optional>

#include "stencil/mesh/exchange.hpp"
#include "stencil/mesh/matrix.hpp"

namespace stencil::mesh {
namespace detail {

inline void check_petsc(PetscErrorCode status, const char* what) {
    if (status == 0) return;
    const char* text = nullptr;
    static_cast<void>(PetscErrorMessage(status, &text, nullptr));
    fail("PETSc could not %s: %s.", what, text != nullptr ? text : "it gave no reason");
}

inline transport& link_of(const layout& set) {
    static transport alone;
    return set.shared ? *set.base->ranks->link : alone;
}

inline void check_communicator(const layout& set, MPI_Comm communicator) {
    transport& link = link_of(set);
    together(link, signature("petsc").add(set.token), [&] {
        PetscBool started = PETSC_FALSE;
        check_petsc(PetscInitialized(&started), "say whether it has started");
        if (started == PETSC_FALSE) fail("PETSc has not started. Call PetscInitialize first.");
        int rank = 0, ranks = 0;
        MPI_Comm_rank(communicator, &rank);
        MPI_Comm_size(communicator, &ranks);
        if (rank != link.rank || ranks != link.ranks)
            fail(
                "PETSc's matrix is on %d ranks, and '%s' on %d, or they are in another order. Use the communicator of "
                "its partition, or PETSC_COMM_SELF if it has none.",
                ranks, set.name(), link.ranks);
    });
}

/// The number that PETSc has for each node. One rank's own nodes follow another's, in their order.
inline sequence<PetscInt> petsc_numbers(const layout& set, int block) {
    transport& link = link_of(set);
    const std::vector<index_t> sizes = from_all_ranks(link, set.own_nodes);
    if (std::reduce(sizes.begin(), sizes.end()) * block > std::numeric_limits<PetscInt>::max())
        fail("'%s' has too many nodes for PETSc's integers. Use a PETSc with 64-bit indices.", set.name());
    sequence<PetscInt> numbers(set.nodes);
    std::iota(numbers.begin(), numbers.begin() + set.own_nodes,
              static_cast<PetscInt>(std::reduce(sizes.begin(), sizes.begin() + link.rank)));
    if (set.shared) update_ghosts(link, *set.shared, numbers.data(), sizeof(PetscInt));
    return numbers;
}

/// Calls `action(row, columns, positions)` for each row of numbers, with PETSc's indices.
template <class T>
void for_each_petsc_row(const matrix<T>& source, auto action) {
    constexpr int height = matrix<T>::block_rows, width = matrix<T>::block_columns;
    const pattern& kept = *inside::of(source.sparsity());
    const sequence<PetscInt> rows = petsc_numbers(*kept.rows, height), columns = petsc_numbers(*kept.columns, width);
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

/// Adds the entries of a matrix, or zeros if it is not on the host, and assembles the target.
template <class T>
void add_rows(Mat target, const matrix<T>& source) {
    const layout& rows = *inside::of(source.sparsity())->rows;
    const auto* const numbers = source.values().data();
    std::vector<PetscScalar> values;
    deferred_error result;
    for_each_petsc_row(source, [&](PetscInt row, const auto& indices, const auto& positions) {
        result.attempt([&] {
            values.clear();
            for (const index_t position : positions)
                values.push_back(source.place() == data_place::host() ? numbers[position] : 0);
            check_petsc(MatSetValues(target, 1, &row, static_cast<PetscInt>(indices.size()), indices.data(),
                                     values.data(), ADD_VALUES),
                        "add a row");
        });
    });
    agree(link_of(rows), result, signature("assembly"));
    check_petsc(MatAssemblyBegin(target, MAT_FINAL_ASSEMBLY), "assemble a matrix");
    check_petsc(MatAssemblyEnd(target, MAT_FINAL_ASSEMBLY), "assemble a matrix");
}

/// This rank's own rows and columns of numbers.
template <class T>
std::pair<index_t, index_t> own_size(const matrix<T>& source) {
    const pattern& kept = *inside::of(source.sparsity());
    return {kept.rows->own_nodes * matrix<T>::block_rows, kept.columns->own_nodes * matrix<T>::block_columns};
}

struct petsc_destroyer {
    void operator()(Mat old) const { static_cast<void>(MatDestroy(&old)); }
};

template <class T>
auto petsc_matrix_for(MPI_Comm communicator, const matrix<T>& shape) {
    const auto [rows, columns] = own_size(shape);
    Mat made = nullptr;
    check_petsc(MatCreate(communicator, &made), "create a matrix");
    std::unique_ptr<std::remove_pointer_t<Mat>, petsc_destroyer> owner(made);
    check_petsc(MatSetSizes(made, static_cast<PetscInt>(rows), static_cast<PetscInt>(columns), PETSC_DETERMINE,
                            PETSC_DETERMINE),
                "size a matrix");
    // PETSc counts only square blocks as it allocates.
    if (matrix<T>::block_rows == matrix<T>::block_columns)
        check_petsc(MatSetBlockSize(made, matrix<T>::block_rows), "set the size of a block");
    return owner;
}

}  // namespace detail

// All the ranks of the communicator call these two. They throw `error` if those are not the ranks of the matrix's
// sets, or if PETSc fails.

namespace petsc {

/// A new matrix of zeros with the sizes and the pattern of `shape`, which the caller destroys. It takes PETSc's
/// options.
template <class T>
Mat create(MPI_Comm communicator, const matrix<T>& shape) {
    using namespace detail;
    check_communicator(*inside::of(shape.sparsity())->rows, communicator);
    const auto counter = petsc_matrix_for(communicator, shape);
    check_petsc(MatSetType(counter.get(), MATPREALLOCATOR), "count the entries of a matrix");
    check_petsc(MatSetUp(counter.get()), "count the entries of a matrix");
    add_rows(counter.get(), shape);
    auto made = petsc_matrix_for(communicator, shape);
    check_petsc(MatSetFromOptions(made.get()), "apply its options to a matrix");
    check_petsc(MatPreallocatorPreallocate(counter.get(), PETSC_TRUE, made.get()), "allocate a matrix");
    return made.release();
}

/// Adds the entries of `source` to `target`, and assembles that. The rows of ghosts go to their owners.
template <class T>
void add_to(Mat target, const matrix<T>& source) {
    using namespace detail;
    if (target == nullptr) fail("PETSc's matrix is null. Make it with mesh::petsc::create.");
    const layout& set = *inside::of(source.sparsity())->rows;
    check_communicator(set, PetscObjectComm(reinterpret_cast<PetscObject>(target)));
    std::optional<matrix<T>> on_host;
    on_all_ranks(*set.base, "add_to", [&] {
        PetscInt rows = 0, columns = 0;
        check_petsc(MatGetLocalSize(target, &rows, &columns), "give the size of a matrix");
        if (const auto [own_rows, own_columns] = own_size(source); rows != own_rows || columns != own_columns)
            fail(
                "PETSc's matrix has %td x %td on this rank, and the mesh's %td x %td. Make it with "
                "mesh::petsc::create.",
                index_t{rows}, index_t{columns}, own_rows, own_columns);
        if (source.place() != data_place::host()) on_host = source.copied_to(data_place::host());
    });
    add_rows(target, on_host ? *on_host : source);
}

}  // namespace petsc
}  // namespace stencil::mesh
