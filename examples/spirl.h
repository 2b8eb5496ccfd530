/* The ABI of the functions that `spirl compile --emit llvm` writes. See docs/cpu.md. */
#ifndef SPIRL_H
#define SPIRL_H

#include <stdint.h>

struct spirl_buffer {
    uint32_t set, binding;
    void *data;
    uint64_t size; /* in bytes */
};

struct spirl_dispatch {
    const struct spirl_buffer *buffers;
    uint64_t buffer_count;
    const void *push;
    uint64_t push_size;
    uint32_t groups[3];
};

/* Declares the function that runs `count` workgroups of an entry point, and the scratch memory that a call needs. */
#define SPIRL_ENTRY_POINT(name)                                                                         \
    void spirl_##name(const struct spirl_dispatch *dispatch, uint64_t first, uint64_t count, void *scratch); \
    extern const uint64_t spirl_##name##_scratch_bytes

#endif
