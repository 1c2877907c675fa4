#include "scene.h"

#include <linux/videodev2.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

enum { WIDEST = 4096 };

static unsigned compress(unsigned char *out, struct mode mode, unsigned char *row)
{
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    unsigned long length = 1 << 22;
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &out, &length);
    jpeg.image_width = mode.width, jpeg.image_height = mode.height;
    jpeg.input_components = 3, jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    /* As webcams send it: 4:2:2, with no Huffman tables. */
    jpeg.comp_info[0].v_samp_factor = 1;
    jpeg_set_quality(&jpeg, 90, TRUE);
    for (int table = 0; table < 2; table++)
        jpeg.dc_huff_tbl_ptrs[table]->sent_table = jpeg.ac_huff_tbl_ptrs[table]->sent_table = TRUE;
    jpeg_start_compress(&jpeg, FALSE);
    while (jpeg.next_scanline < mode.height)
        jpeg_write_scanlines(&jpeg, &row, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return length;
}

unsigned draw(unsigned char *out, struct mode mode, double brightness, bool full_range)
{
    unsigned char row[3 * WIDEST], *end = row;
    for (unsigned x = 0; x < mode.width; x++) {
        double level = pow(fmin(brightness * (0.1 + 0.9 * x / mode.width), 1), 1 / 2.2);
        int code = lround(255 * level), luma = full_range ? code : lround(16 + 219 * level);
        int ten_bits = lround(1023 * level);
        switch (mode.code) {
        case V4L2_PIX_FMT_YUYV: *end++ = luma, *end++ = 128; break;
        case V4L2_PIX_FMT_UYVY: *end++ = 128, *end++ = luma; break;
        case V4L2_PIX_FMT_YUV420:
        case V4L2_PIX_FMT_NV12: *end++ = luma; break;
        case V4L2_PIX_FMT_GREY: *end++ = code; break;
        case V4L2_PIX_FMT_Y16: *end++ = ten_bits, *end++ = ten_bits >> 8; break;
        default: *end++ = code, *end++ = code, *end++ = code;
        }
    }
    if (mode.code == V4L2_PIX_FMT_MJPEG) {
        /* Compressing each frame would slow the tests that run beside this one. */
        static unsigned char jpeg[1 << 22], drawn[sizeof row];
        static unsigned length, height;
        if (height != mode.height || memcmp(drawn, row, end - row))
            length = compress(jpeg, mode, row);
        memcpy(drawn, row, end - row), height = mode.height;
        memcpy(out, jpeg, length);
        return length;
    }
    unsigned stride = end - row, length = stride * mode.height;
    for (unsigned y = 0; y < mode.height; y++)
        memcpy(out + y * stride, row, stride);
    if (mode.code != V4L2_PIX_FMT_NV12 && mode.code != V4L2_PIX_FMT_YUV420)
        return length;
    memset(out + length, 128, length / 2);
    return length * 3 / 2;
}
