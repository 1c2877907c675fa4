/* SPDX-License-Identifier: GPL-3.0-or-later
 *
 * Runs the compiled firmware in simavr. It links simavr, so it is GPL, and stays a test program
 * of its own: nothing else in the project links it.
 *
 * It prints events, one a line, each with the emulated time in microseconds:
 *     TIME pins MASK    the outputs that are now high; bit N is Arduino pin N
 *     TIME heard BYTE   a byte reached the board
 *     TIME said BYTE    a byte left it
 *     TIME ran 0        a `run` has ended
 *
 * `emulator FIRMWARE.elf pty` first prints the name of a terminal that is the board's serial
 * port, then runs in step with the wall clock until its input is closed.
 *
 * `emulator FIRMWARE.elf script` runs as fast as it can, on orders from its input:
 *     byte N            queue a byte for the board
 *     run N             let N milliseconds pass
 *     button N          press (1) or release (0) the stop button
 *     reset 0           pulse the reset pin
 *     hang 0            stop the timer's interrupt, as a runaway program might
 *     freeze 0          stop all interrupts
 *
 * A third argument names a bootloader's .hex file, which then runs after each reset. FIRMWARE.elf
 * may be the word `blank`. On a pty, each new host finds the board just reset, as DTR leaves an
 * Arduino, and bytes sent at the wrong baud rate are garbled.
 */

#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <time.h>
#include <unistd.h>

#include <simavr/avr_extint.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_hex.h>

#define CYCLES_PER_US 16
#define BLINKING_US 400000

enum { PINB = 0x23, DDRB = 0x24, PORTB = 0x25, DDRD = 0x2A, PORTD = 0x2B, TIMSK0 = 0x6E };
enum { MCUSR = 0x54, WDTCSR = 0x60, UCSR0A = 0xC0, UBRR0L = 0xC4 };
enum { D12_IN_PORT_B = 1 << 4, EXTRF = 1 << 1, U2X0 = 1 << 1, WDIE = 1 << 6, WDIF = 1 << 7 };

static avr_t *avr;
static uint64_t cycles, cycles_due;
static unsigned pins;
static bool button_down, uart_full, frozen;
static uint8_t queue[1 << 16];
static uint16_t queue_in, queue_out;
static int port = -1;

static void report(const char *event, unsigned value)
{
    printf("%llu %s %u\n", (unsigned long long)(cycles / CYCLES_PER_US), event, value);
}

static void on_said(avr_irq_t *irq, uint32_t value, void *unused)
{
    (void)irq, (void)unused;
    uint8_t byte = value;
    /* As on a real line, what nobody reads is lost. */
    if (port < 0 || write(port, &byte, 1) == 1)
        report("said", byte);
}

static void on_flow(avr_irq_t *irq, uint32_t value, void *is_full)
{
    (void)irq;
    if (value)
        uart_full = is_full;
}

static void skip_sleep(avr_t *sleeper, avr_cycle_count_t how_long)
{
    (void)sleeper, (void)how_long;
}

static avr_irq_t *uart(int line)
{
    return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), line);
}

static void load(const char *path)
{
    static elf_firmware_t firmware;
    /* The loader chatters on standard output, which is for events. */
    int events = dup(STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    if (strcmp(path, "blank") && elf_read_firmware(path, &firmware))
        errx(1, "cannot read %s", path);
    avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    firmware.frequency = CYCLES_PER_US * 1000000;
    avr_load_firmware(avr, &firmware);
    fflush(stdout);
    dup2(events, STDOUT_FILENO);

    avr->sleep = skip_sleep;
    uint32_t no_echo_or_naps = 0;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_echo_or_naps);
    avr_irq_register_notify(uart(UART_IRQ_OUTPUT), on_said, NULL);
    avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), on_flow, &uart_full);
    avr_irq_register_notify(uart(UART_IRQ_OUT_XON), on_flow, NULL);
}

static void reset(void)
{
    avr_reset(avr);
    avr->data[MCUSR] = EXTRF;
}

static void load_bootloader(const char *path)
{
    ihex_chunk_p chunks;
    int count = read_ihex_chunks(path, &chunks);
    if (count < 1)
        errx(1, "cannot read %s", path);
    for (int i = 0; i < count; i++)
        memcpy(avr->flash + chunks[i].baseaddr, chunks[i].data, chunks[i].size);
    avr->reset_pc = chunks[0].baseaddr;
    reset();
}

static void step(void)
{
    uint8_t *io = avr->data;
    if (queue_out != queue_in && !uart_full) {
        report("heard", queue[queue_out]);
        avr_raise_irq(uart(UART_IRQ_INPUT), queue[queue_out++]);
    }
    /* The open button reads high only if the firmware has turned its pull-up on. */
    io[PINB] = button_down ? io[PORTB] & ~io[DDRB] & D12_IN_PORT_B : 0;

    /* The chip resets if the watchdog's interrupt is not served by its next timeout. simavr would
     * wait for ever, unless the interrupt is withdrawn. */
    if (frozen && io[WDTCSR] & WDIF)
        io[WDTCSR] &= ~WDIE, frozen = false;

    avr_cycle_count_t before = avr->cycle;
    int state = avr_run(avr);
    if (state == cpu_Done || state == cpu_Crashed)
        errx(1, "the firmware crashed");
    cycles += avr->cycle - before;

    unsigned high = (io[PORTB] & io[DDRB]) << 8 | (io[PORTD] & io[DDRD]);
    if (high != pins)
        report("pins", pins = high);
}

static void run(uint64_t microseconds)
{
    /* D2 and D3 are interrupt pins too, which simavr would poll on every cycle that they are low. */
    avr_extint_set_strict_lvl_trig(avr, 0, 0);
    avr_extint_set_strict_lvl_trig(avr, 1, 0);
    for (cycles_due += microseconds * CYCLES_PER_US; cycles < cycles_due;)
        step();
}

static void follow_script(void)
{
    char order[16];
    unsigned value;
    while (scanf("%15s %u", order, &value) == 2) {
        if (!strcmp(order, "byte")) {
            queue[queue_in++] = value;
        } else if (!strcmp(order, "run")) {
            run(value * 1000ULL);
            report("ran", 0);
            fflush(stdout);
        } else if (!strcmp(order, "button")) {
            button_down = value;
        } else if (!strcmp(order, "reset")) {
            reset();
        } else if (!strcmp(order, "hang")) {
            avr->data[TIMSK0] = 0;
        } else if (!strcmp(order, "freeze")) {
            /* It spins where it is, with interrupts off: cli, then rjmp to itself. */
            const uint8_t spin[] = {0xF8, 0x94, 0xFF, 0xCF};
            avr->pc = avr->flashend / 2 + 1;
            memcpy(avr->flash + avr->pc, spin, sizeof spin);
            avr->state = cpu_Running;
            frozen = true;
        } else {
            errx(2, "unknown order: %s", order);
        }
    }
}

static uint64_t wall_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000ULL + now.tv_nsec / 1000;
}

/* Hosts and bootloaders here speak at 115,200 or 57,600 baud. */
static bool rates_agree(int terminal)
{
    struct termios settings;
    tcgetattr(terminal, &settings);
    unsigned cycles_a_bit = (avr->data[UBRR0L] + 1) * (avr->data[UCSR0A] & U2X0 ? 8 : 16);
    return (cfgetospeed(&settings) == B57600) == (cycles_a_bit > 200);
}

static void serve_pty(void)
{
    /* The far end stays open here too, so that hosts may come and go without a hang-up. */
    int far_end;
    struct termios raw = {0};
    cfmakeraw(&raw);
    if (openpty(&port, &far_end, NULL, &raw, NULL))
        err(1, "cannot open a pty");
    fcntl(port, F_SETFL, O_NONBLOCK);
    puts(ttyname(far_end));

    /* A pty has no DTR. So the reset comes when the last host leaves, and the bootloader is held,
     * once it has blinked, until the next one speaks. */
    int closings = inotify_init1(IN_NONBLOCK);
    if (avr->reset_pc && inotify_add_watch(closings, ttyname(far_end), IN_CLOSE) < 0)
        err(1, "cannot watch the pty");
    bool is_held = false, is_due_reset = avr->reset_pc;

    struct pollfd inputs[] = {{STDIN_FILENO, POLLIN, 0}, {port, POLLIN, 0}};
    for (uint64_t last = wall_microseconds(); !inputs[0].revents; poll(inputs, 2, 1)) {
        for (char event[4096]; read(closings, event, sizeof event) > 0;)
            is_due_reset = !is_held;
        if (is_due_reset) {
            queue_out = queue_in;
            reset();
            run(BLINKING_US);
            is_held = true, is_due_reset = false;
        }
        /* Starved of the processor, the board pauses: it must not blame the host for the gap. */
        uint64_t now = wall_microseconds();
        run(is_held ? 0 : now - last < 50000 ? now - last : 50000);
        last = now;
        for (uint8_t byte; read(port, &byte, 1) == 1; is_held = false)
            queue[queue_in++] = rates_agree(far_end) ? byte : 0xFF;
        fflush(stdout);
    }
}

int main(int count, char **arguments)
{
    if (count != 3 && count != 4)
        errx(2, "usage: emulator FIRMWARE.elf pty|script [BOOTLOADER.hex]");
    load(arguments[1]);
    if (count == 4)
        load_bootloader(arguments[3]);
    else
        run(2000); /* until the firmware listens */
    if (!strcmp(arguments[2], "pty"))
        serve_pty();
    else
        follow_script();
}
