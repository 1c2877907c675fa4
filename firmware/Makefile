# make          builds build/ninelight.hex (Debian: gcc-avr avr-libc)
# make test     tests the protocol and the safety rules on this computer
# make image    copies it to ninelight.hex here, which `ninelight firmware flash` carries
# make flash    writes it to the board (Debian: avrdude); a Nano's old bootloader needs BAUD=57600

PORT ?= /dev/ttyUSB0
BAUD ?= 115200
BUILD ?= build

MCU := atmega328p
PORTABLE := line.c dome.c
HEADERS := $(wildcard *.h)
STRICT := -std=gnu11 -Wall -Wextra -Wshadow -Werror

.PHONY: all image test flash clean

all: $(BUILD)/ninelight.hex

$(BUILD)/ninelight.elf: $(MCU).c $(PORTABLE) $(HEADERS) | $(BUILD)
	avr-gcc $(STRICT) -mmcu=$(MCU) -DF_CPU=16000000UL -Os -o $@ $(filter %.c,$^)

$(BUILD)/ninelight.hex: $(BUILD)/ninelight.elf
	avr-objcopy -O ihex -j .text -j .data $< $@
	avr-size $<

image: $(BUILD)/ninelight.hex
	tr -d '\r' <$< >ninelight.hex

$(BUILD)/test: test.c $(PORTABLE) $(HEADERS) | $(BUILD)
	$(CC) $(STRICT) -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
		-o $@ $(filter %.c,$^)

test: $(BUILD)/test
	$<

flash: $(BUILD)/ninelight.hex
	avrdude -p $(MCU) -c arduino -P $(PORT) -b $(BAUD) -U flash:w:$<:i

clean:
	rm -rf $(BUILD)

$(BUILD):
	mkdir -p $@
