/* Runs saxpy.mlir without spirl or LLVM at run time. docs/cpu.md has the commands that build it. */
#include <stdio.h>
#include <stdlib.h>

#include "spirl.h"

SPIRL_ENTRY_POINT(saxpy);

int main(void) {
    float a = 2, x[] = {1, 2, 3, 4, 5, 6}, y[] = {10, 10, 10, 10, 10, 10};
    struct spirl_buffer buffers[] = {{0, 0, &a, sizeof a}, {0, 1, x, sizeof x}, {0, 2, y, sizeof y}};
    struct spirl_dispatch dispatch = {.buffers = buffers, .buffer_count = 3, .groups = {1, 1, 1}};

    void *scratch = malloc(spirl_saxpy_scratch_bytes);
    if (!scratch) return 1;
    spirl_saxpy(&dispatch, 0, 1, scratch);
    free(scratch);

    for (int i = 0; i < 6; i++) printf("%g%c", y[i], i < 5 ? ' ' : '\n');
    return 0;
}
