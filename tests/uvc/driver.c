/* A stand-in for the kernel's UVC driver, preloaded into a test program as /dev/video0.
 *
 * UVC_CAMERA describes the camera, an item a line (play.py writes it):
 *     mode FOURCC WIDTH HEIGHT FRAMES SECONDS    the last is the one that it was left in
 *     control ID LEAST MOST STEP DEFAULT VALUE
 *     quirk NAME
 * UVC_DEV names a folder to list in place of /dev. The first byte of its file `lit` is how many of
 * the dome's lights are on. The scene is a gray ramp, with a gamma of 2.2. */

#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "scene.h"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define NODE "/dev/video0"
enum { BUFFERS = 4, BUFFER_BYTES = 12 << 20, MOST_FILES = 1024 };

static struct mode modes[256], mode;
static struct control {
    unsigned id;
    int least, most, step, usual, value;
} controls[32];
static unsigned mode_count, control_count;
static char quirks[512];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_ours[MOST_FILES], streaming;
/* As in uvcvideo, the handle that sets a mode or asks for buffers shuts the others out. */
static int owner = -1, memory_file, streams;
static unsigned char *memory;
static struct v4l2_buffer buffers[BUFFERS];
static unsigned buffer_count, sequence;
static double next_frame, exposure_written;

static bool has(const char *quirk)
{
    return strstr(quirks, quirk);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void plug_in(void)
{
    char *rest = strdup(getenv("UVC_CAMERA")), *line, word[64];
    while ((line = strsep(&rest, "\n"))) {
        struct control *c = &controls[control_count];
        if (sscanf(line, "mode %4s %u %u %u %u", word, &mode.width, &mode.height, &mode.frames,
                   &mode.seconds) == 5) {
            mode.code = v4l2_fourcc(word[0], word[1], word[2], word[3] == '_' ? ' ' : word[3]);
            modes[mode_count++] = mode;
        } else if (sscanf(line, "control %u %d %d %d %d %d", &c->id, &c->least, &c->most, &c->step,
                          &c->usual, &c->value) == 6) {
            control_count++;
        } else if (sscanf(line, "quirk %63s", word) == 1) {
            strcat(strcat(quirks, word), " ");
        }
    }
    mode_count--;
    memory_file = memfd_create("uvc", 0);
    if (ftruncate(memory_file, BUFFERS * BUFFER_BYTES))
        abort();
    memory = mmap(NULL, BUFFERS * BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, memory_file, 0);
}

static struct control *control(unsigned id)
{
    for (unsigned i = 0; i < control_count; i++)
        if (controls[i].id == id)
            return &controls[i];
    return NULL;
}

static bool has_exposure_mode(unsigned entry)
{
    if (has("shutter-priority"))
        return entry == V4L2_EXPOSURE_AUTO || entry == V4L2_EXPOSURE_SHUTTER_PRIORITY;
    return entry == V4L2_EXPOSURE_APERTURE_PRIORITY ||
           (entry == V4L2_EXPOSURE_MANUAL && !has("only-automatic"));
}

static bool is_automatic(void)
{
    struct control *menu = control(V4L2_CID_EXPOSURE_AUTO);
    return !control(V4L2_CID_EXPOSURE_ABSOLUTE) || (menu && menu->value % 3 == 0);
}

static int kept_exposure(void)
{
    static const int stops[] = {2047, 1250, 624, 312, 156, 77, 38, 19, 9, 3, 0};
    int written = control(V4L2_CID_EXPOSURE_ABSOLUTE)->value, stop = 0;
    while (stops[stop] > written)
        stop++;
    return has("stops") ? stops[stop] : has("offset") ? written / 5 * 5 + 5 : written;
}

static int read_control(const struct control *c)
{
    if (c->id == V4L2_CID_EXPOSURE_ABSOLUTE && !(has("late") && now() < exposure_written + 0.95))
        return kept_exposure();
    return c->id == V4L2_CID_GAIN && has("misread-gain") ? 109 : c->value;
}

static int write_control(struct control *c, int value)
{
    if (c->id == V4L2_CID_EXPOSURE_AUTO && !has_exposure_mode(value))
        return EINVAL;
    if (c->id == V4L2_CID_EXPOSURE_ABSOLUTE && is_automatic())
        return EACCES;
    if (c->id == V4L2_CID_EXPOSURE_ABSOLUTE)
        exposure_written = now();
    value = value < c->least ? c->least : value > c->most ? c->most : value;
    c->value = c->least + (value - c->least + c->step / 2) / c->step * c->step;
    return 0;
}

/* In full scales, at the ramp's bright end. */
static double brightness(void)
{
    if (has("blank") && now() < exposure_written + 0.15)
        return 0;
    if (is_automatic())
        return 0.5;
    char path[4096], lit = 1;
    snprintf(path, sizeof path, "%s/lit", getenv("UVC_DEV"));
    FILE *file = fopen(path, "r");
    if (file) {
        lit = fgetc(file);
        fclose(file);
    }
    int exposure = has("ceiling") && kept_exposure() > 75 ? 75 : kept_exposure();
    return (0.02 + lit) * exposure / 800;
}

/* Fills a queued buffer if a frame is due, and gives the oldest that is filled. */
static struct v4l2_buffer *filled(void)
{
    struct v4l2_buffer *oldest = NULL;
    bool is_stalled = has("stalls-once") && streams == 2;
    for (unsigned i = 0; i < buffer_count; i++) {
        struct v4l2_buffer *buffer = &buffers[i];
        if (streaming && !is_stalled && buffer->flags == V4L2_BUF_FLAG_QUEUED && now() >= next_frame) {
            double time = now();
            next_frame = time + (double)mode.seconds / mode.frames;
            buffer->bytesused = draw(memory + buffer->m.offset, mode, brightness(), has("full-range"));
            buffer->timestamp = (struct timeval){time, fmod(time, 1) * 1e6};
            buffer->flags = V4L2_BUF_FLAG_DONE;
            if (has("damage") && sequence % 3 == 2)
                buffer->flags |= V4L2_BUF_FLAG_ERROR;
            buffer->sequence = sequence++;
        }
        if (buffer->flags & V4L2_BUF_FLAG_DONE && (!oldest || buffer->sequence < oldest->sequence))
            oldest = buffer;
    }
    return oldest;
}

/* The nth mode that has the first `given` fields of `like`, and differs in the rest of `fields`. */
static struct mode *nth_mode(struct mode like, size_t given, size_t fields, unsigned nth)
{
    for (unsigned i = 0; i < mode_count; i++) {
        bool is_new = !memcmp(&modes[i], &like, given * sizeof(unsigned));
        for (unsigned earlier = 0; earlier < i; earlier++)
            is_new &= memcmp(&modes[i], &modes[earlier], fields * sizeof(unsigned)) != 0;
        if (is_new && nth-- == 0)
            return &modes[i];
    }
    return NULL;
}

/* Requests that any handle may make. Gives an errno, or -1 for another request. */
static int describe(unsigned request, void *argument)
{
    struct mode *found;
    struct control *c;
    switch (request) {
    case VIDIOC_QUERYCAP: {
        unsigned kind = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        *(struct v4l2_capability *)argument = (struct v4l2_capability){
            .driver = "uvcvideo", .card = "Stand-in", .capabilities = kind, .device_caps = kind};
        return 0;
    }
    case VIDIOC_ENUM_FMT: {
        struct v4l2_fmtdesc *format = argument;
        found = nth_mode(mode, 0, 1, format->index);
        return found ? (format->pixelformat = found->code, 0) : EINVAL;
    }
    case VIDIOC_ENUM_FRAMESIZES: {
        struct v4l2_frmsizeenum *size = argument;
        if (!(found = nth_mode((struct mode){.code = size->pixel_format}, 1, 3, size->index)))
            return EINVAL;
        if (has("ranges")) {
            size->type = V4L2_FRMSIZE_TYPE_STEPWISE;
            size->stepwise = (struct v4l2_frmsize_stepwise){32, 1280, 2, 32, 720, 2};
            return size->index ? EINVAL : 0;
        }
        size->type = V4L2_FRMSIZE_TYPE_DISCRETE;
        size->discrete = (struct v4l2_frmsize_discrete){found->width, found->height};
        return 0;
    }
    case VIDIOC_ENUM_FRAMEINTERVALS: {
        struct v4l2_frmivalenum *rate = argument;
        struct mode like = {rate->pixel_format, rate->width, rate->height, 0, 0};
        if (has("no-rates"))
            return ENOTTY;
        if (!(found = nth_mode(like, 3, 5, rate->index)))
            return EINVAL;
        if (has("ranges")) {
            rate->type = V4L2_FRMIVAL_TYPE_CONTINUOUS;
            rate->stepwise = (struct v4l2_frmival_stepwise){{1, 90}, {1, 5}, {1, 1}};
            return rate->index ? EINVAL : 0;
        }
        rate->type = V4L2_FRMIVAL_TYPE_DISCRETE;
        rate->discrete = (struct v4l2_fract){found->seconds, found->frames};
        return 0;
    }
    case VIDIOC_G_FMT:
        ((struct v4l2_format *)argument)->fmt.pix = (struct v4l2_pix_format){
            .width = mode.width, .height = mode.height, .pixelformat = mode.code,
            .field = V4L2_FIELD_NONE, .sizeimage = BUFFER_BYTES, .colorspace = V4L2_COLORSPACE_SRGB};
        return 0;
    case VIDIOC_G_PARM:
        ((struct v4l2_streamparm *)argument)->parm.capture.timeperframe =
            (struct v4l2_fract){mode.seconds, mode.frames};
        return 0;
    case VIDIOC_QUERYCTRL: {
        struct v4l2_queryctrl *query = argument;
        if (!(c = control(query->id)))
            return EINVAL;
        *query = (struct v4l2_queryctrl){.id = c->id, .type = V4L2_CTRL_TYPE_INTEGER, .minimum = c->least,
                                         .maximum = c->most, .step = c->step, .default_value = c->usual};
        return 0;
    }
    case VIDIOC_QUERY_EXT_CTRL: {
        struct v4l2_query_ext_ctrl *query = argument;
        query->type = V4L2_CTRL_TYPE_INTEGER;
        return control(query->id) ? 0 : EINVAL;
    }
    case VIDIOC_QUERYMENU: {
        struct v4l2_querymenu *entry = argument;
        return control(entry->id) && has_exposure_mode(entry->index) ? 0 : EINVAL;
    }
    case VIDIOC_G_EXT_CTRLS:
    case VIDIOC_S_EXT_CTRLS: {
        struct v4l2_ext_control *one = ((struct v4l2_ext_controls *)argument)->controls;
        if (!(c = control(one->id)))
            return EINVAL;
        return request == VIDIOC_S_EXT_CTRLS ? write_control(c, one->value) : (one->value = read_control(c), 0);
    }
    }
    return -1;
}

/* Requests that only the owner may make. Gives an errno. */
static int command(int file, unsigned request, void *argument)
{
    struct v4l2_buffer *buffer = argument, *done;
    struct mode *found;
    if (owner >= 0 && owner != file && (request != VIDIOC_QUERYBUF || has("private-buffers")))
        return EBUSY;
    switch (request) {
    case VIDIOC_S_FMT: {
        struct v4l2_pix_format *format = &((struct v4l2_format *)argument)->fmt.pix;
        found = nth_mode((struct mode){format->pixelformat, format->width, format->height, 0, 0}, 3, 5, 0);
        owner = file;
        return buffer_count ? EBUSY : (mode = found ? *found : modes[0], 0);
    }
    case VIDIOC_S_PARM: {
        if (has("no-rates"))
            return ENOTTY;
        struct v4l2_fract wanted = ((struct v4l2_streamparm *)argument)->parm.capture.timeperframe;
        for (unsigned nth = 0; (found = nth_mode(mode, 3, 5, nth)); nth++)
            if (found->frames * wanted.numerator == found->seconds * wanted.denominator)
                mode = *found;
        owner = file;
        return 0;
    }
    case VIDIOC_REQBUFS: {
        struct v4l2_requestbuffers *wanted = argument;
        buffer_count = wanted->count = wanted->count ? BUFFERS : 0;
        for (unsigned i = 0; i < BUFFERS; i++)
            buffers[i] = (struct v4l2_buffer){.index = i, .length = BUFFER_BYTES, .m.offset = i * BUFFER_BYTES};
        owner = buffer_count ? file : -1;
        return 0;
    }
    case VIDIOC_QUERYBUF:
        return buffer->index < buffer_count ? (*buffer = buffers[buffer->index], 0) : EINVAL;
    case VIDIOC_QBUF:
        buffers[buffer->index].flags = V4L2_BUF_FLAG_QUEUED;
        return 0;
    case VIDIOC_DQBUF:
        if (!(done = filled()))
            return EAGAIN;
        *buffer = *done;
        buffer->flags &= V4L2_BUF_FLAG_ERROR;
        done->flags = 0;
        return 0;
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
        streaming = request == VIDIOC_STREAMON;
        streams += streaming;
        next_frame = now() + 0.02;
        return 0;
    }
    return ENOTTY;
}

static bool ours(long file)
{
    return file >= 0 && file < MOST_FILES && is_ours[file];
}

/* The v4l crate makes its ioctls through syscall(). */
long syscall(long number, ...)
{
    static long (*real)(long, ...);
    va_list list;
    long a[6];
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    if (!real)
        real = REAL(syscall);
    if (number != SYS_ioctl || !ours((int)a[0]))
        return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    pthread_mutex_lock(&lock);
    int error = describe(a[1], (void *)a[2]);
    if (error < 0)
        error = command(a[0], a[1], (void *)a[2]);
    pthread_mutex_unlock(&lock);
    return error ? (errno = error, -1) : 0;
}

int open(const char *path, int flags, ...)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    va_list list;
    va_start(list, flags);
    int permissions = va_arg(list, int);
    va_end(list);
    if (strcmp(path, NODE))
        return REAL(open)(path, flags, permissions);
    pthread_once(&once, plug_in);
    int file = dup(memory_file);
    is_ours[file] = true;
    return file;
}

int close(int file)
{
    if (ours(file)) {
        pthread_mutex_lock(&lock);
        if (owner == file)
            owner = -1, streaming = false, buffer_count = 0;
        is_ours[file] = false;
        pthread_mutex_unlock(&lock);
    }
    return REAL(close)(file);
}

/* glibc declares that poll only writes to its array. */
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
int poll(struct pollfd *files, nfds_t count, int timeout)
{
    if (count != 1 || !ours(files->fd))
        return REAL(poll)(files, count, timeout);
    for (double end = now() + timeout / 1e3;;) {
        pthread_mutex_lock(&lock);
        files->revents = filled() ? POLLIN : 0;
        double wait = fmin(fmax(next_frame - now(), streams == 2 && has("stalls-once") ? 1 : 0.001),
                           timeout < 0 ? 1 : fmax(end - now(), 0));
        pthread_mutex_unlock(&lock);
        if (files->revents || wait == 0)
            return files->revents != 0;
        /* Fails with EINTR on a signal, as the kernel's does. */
        if (usleep(wait * 1e6))
            return -1;
    }
}

char *realpath(const char *path, char *resolved)
{
    return strcmp(path, NODE) || resolved ? REAL(realpath)(path, resolved) : strdup(path);
}

DIR *opendir(const char *path)
{
    return REAL(opendir)(strcmp(path, "/dev") ? path : getenv("UVC_DEV"));
}
