/* The stand-in camera's picture, in each encoding. */
#ifndef SCENE_H
#define SCENE_H

#include <stdbool.h>

struct mode {
    unsigned code, width, height, frames, seconds;
};

/* A gray ramp from a tenth of `brightness` at the left to all of it. Gives the bytes used. */
unsigned draw(unsigned char *out, struct mode mode, double brightness, bool full_range);

#endif
