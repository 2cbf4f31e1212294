#include "fat_binary.hpp"

#include <elf.h>

#include <cstdint>
#include <cstring>

#include "../cuda_simulator/machine.hpp"

namespace executor {
namespace {

// NVIDIA does not publish these layouts. They are those of CUDA 12 and 13.

struct wrapper_header {
    std::uint32_t magic, version;
    const char* binary;
};

struct binary_header {
    std::uint32_t magic;
    std::uint16_t version, header_bytes;
    std::uint64_t bytes;
};

struct image_header {
    enum : std::uint16_t { ptx = 1, cubin = 2 } kind;
    std::uint16_t version;
    std::uint32_t header_bytes;
    std::uint64_t bytes;
    std::uint32_t compressed_bytes, options, isa_version, architecture;
};

/// In a cubin's section .nv.info. With this format, `bytes` more follow.
struct attribute_header {
    static constexpr std::uint8_t sized_format = 4, frame_size = 0x11, register_count = 0x2F;
    std::uint8_t format, kind;
    std::uint16_t bytes;
};

template <class T>
T read(const char* first) {
    T value;
    std::memcpy(&value, first, sizeof value);
    return value;
}

decltype(fat_binary::kernels) kernels_in(const char* cubin) {
    const auto elf = read<Elf64_Ehdr>(cubin);
    const auto section = [&](std::size_t n) { return read<Elf64_Shdr>(cubin + elf.e_shoff + n * elf.e_shentsize); };
    const auto string_in = [&](std::size_t table, std::size_t at) { return cubin + section(table).sh_offset + at; };

    constexpr std::string_view tables = ".nv.constant2.";
    decltype(fat_binary::kernels) all;
    for (std::size_t n = 0; n < elf.e_shnum; ++n) {
        const Elf64_Shdr info = section(n);
        const std::string name = string_in(elf.e_shstrndx, info.sh_name);
        if (name.starts_with(tables)) all[name.substr(tables.size())].tables = {cubin + info.sh_offset, info.sh_size};
        if (name != ".nv.info") continue;
        const Elf64_Shdr symbols = section(info.sh_link);
        for (const char* at = cubin + info.sh_offset; at < cubin + info.sh_offset + info.sh_size;) {
            const auto header = read<attribute_header>(at);
            at += sizeof header;
            if (header.format != attribute_header::sized_format) continue;
            if (header.kind == attribute_header::register_count || header.kind == attribute_header::frame_size) {
                const auto symbol =
                    read<Elf64_Sym>(cubin + symbols.sh_offset + read<Elf64_Word>(at) * sizeof(Elf64_Sym));
                fat_binary::resources& own = all[string_in(symbols.sh_link, symbol.st_name)];
                (header.kind == attribute_header::frame_size ? own.stack_bytes : own.registers) =
                    read<int>(at + sizeof(Elf64_Word));
            }
            at += header.bytes;
        }
    }
    return all;
}

}  // namespace

fat_binary::fat_binary(const void* wrapper) {
    const char* const binary = static_cast<const wrapper_header*>(wrapper)->binary;
    const auto header = read<binary_header>(binary);
    if (header.magic != 0xBA55ED50) simulator::misuse("the executor does not know this format of fat binary");

    std::uint32_t latest_ptx = 0, latest_cubin = 0;
    for (const char* at = binary + header.header_bytes; at < binary + header.header_bytes + header.bytes;) {
        const auto image = read<image_header>(at);
        const char* const contents = at + image.header_bytes;
        at = contents + image.bytes;
        if (image.compressed_bytes != 0)
            simulator::misuse("the executor cannot read a compressed kernel. Give nvcc -Xfatbin=-compress=false");
        if (image.kind == image_header::ptx && image.architecture > latest_ptx) {
            latest_ptx = image.architecture;
            ptx = {contents, strnlen(contents, image.bytes)};
        } else if (image.kind == image_header::cubin && image.architecture > latest_cubin) {
            latest_cubin = image.architecture;
            cubin = {contents, image.bytes};
            kernels = kernels_in(contents);
        }
    }
    if (latest_ptx == 0 || latest_cubin == 0)
        simulator::misuse("the executor needs both PTX and machine code, as nvcc makes with -arch=sm_90");
}

}  // namespace executor
