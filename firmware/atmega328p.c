/* The registers of an ATmega328P at 16 MHz (Arduino Nano or Uno), and the main loop. */

#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <avr/wdt.h>

#include "dome.h"
#include "pins.h"

#define BAUD 115200UL

/* Arduino pins 0 to 7 are port D, and 8 to 13 are port B: one 16-bit word holds them all. */
#define PIN_BIT(pin) (1U << (pin))

static const uint16_t channel_pins[CHANNELS] = {
    PIN_BIT(CHANNEL_1_PIN), PIN_BIT(CHANNEL_2_PIN), PIN_BIT(CHANNEL_3_PIN), PIN_BIT(CHANNEL_4_PIN),
    PIN_BIT(CHANNEL_5_PIN), PIN_BIT(CHANNEL_6_PIN), PIN_BIT(CHANNEL_7_PIN), PIN_BIT(CHANNEL_8_PIN),
    PIN_BIT(CHANNEL_9_PIN), PIN_BIT(CHANNEL_10_PIN),
};

/* Each counter is one byte and has one writer, so nothing needs interrupts held off. */
static volatile uint8_t ticks_due;
static volatile uint8_t bytes_in, bytes_out;
static volatile char received[256];

ISR(TIMER0_COMPA_vect)
{
    ticks_due++;
}

/* The watchdog's first timeout starts the program again without a reset, because a Nano's old
 * bootloader leaves the watchdog running and would be reset by it for ever. If a hang keeps even
 * this from running, the second timeout does reset the chip, which lets the pins go. */
ISR(WDT_vect)
{
    PORTB = PORTD = 0;
    PRR = 0;
    __asm__ volatile("jmp 0");
}

/* A byte that finds no room is lost, and its line fails the checksum. */
ISR(USART_RX_vect)
{
    char byte = UDR0;
    if ((uint8_t)(bytes_in + 1) != bytes_out)
        received[bytes_in++] = byte;
}

static uint16_t pins_of(uint16_t lights)
{
    uint16_t pins = 0;
    for (uint8_t channel = 0; lights; channel++, lights >>= 1)
        if (lights & 1)
            pins |= channel_pins[channel];
    return pins;
}

/* Old lights go off before new ones come on, so the cap holds even between the two ports. */
static void show(uint16_t lights)
{
    uint16_t high = pins_of(lights) | PIN_BIT(STOP_PIN); /* high on an input is its pull-up */
    PORTB &= high >> 8;
    PORTD = high;
    PORTB = high >> 8;
}

static bool is_button_down(void)
{
    return ((uint16_t)PINB << 8 | PIND) & PIN_BIT(STOP_PIN);
}

/* Waits for the wire: under 4 ms, well inside the watchdog's time. */
static void send(const struct line *line)
{
    char text[LONGEST_LINE];
    uint8_t length = line_write(line, text);
    for (uint8_t i = 0; i < length; i++) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = text[i];
    }
}

static void set_up(void)
{
    MCUSR = 0;
    wdt_enable(WDTO_15MS);
    WDTCSR |= _BV(WDIE);

    show(0);
    uint16_t outputs = pins_of((1U << CHANNELS) - 1);
    DDRD = outputs;
    DDRB = outputs >> 8;

    UCSR0A = _BV(U2X0);
    UBRR0 = (F_CPU / 8 + BAUD / 2) / BAUD - 1;
    UCSR0C = _BV(UCSZ01) | _BV(UCSZ00);
    UCSR0B = _BV(RXCIE0) | _BV(RXEN0) | _BV(TXEN0);

    TCCR0A = _BV(WGM01);
    TCCR0B = _BV(CS01) | _BV(CS00);
    OCR0A = F_CPU / 64 / 1000 - 1;
    TIMSK0 = _BV(OCIE0A);

    set_sleep_mode(SLEEP_MODE_IDLE);
    sei();
}

int main(void)
{
    struct dome dome;
    struct line_reader reader = {.begun = false};
    struct line command, answer;
    uint8_t ticks_done = 0;

    dome_start(&dome);
    set_up();
    for (;;) {
        /* Time comes first, so that no flood of bytes can hold off the cutoff. */
        if (ticks_done != ticks_due) {
            ticks_done++;
            dome_tick(&dome, is_button_down());
            show(dome.lit);
            /* Fed only here: if the timer or this loop stops, the watchdog puts the lights out. */
            wdt_reset();
        } else if (bytes_out != bytes_in) {
            char byte = received[bytes_out];
            bytes_out++;
            if (line_read(&reader, byte, &command) && dome_answer(&dome, &command, &answer)) {
                show(dome.lit);
                send(&answer);
            }
        } else {
            sleep_mode();
        }
    }
}
