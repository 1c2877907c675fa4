# The dome's wiring, for WireViz. hardware/build draws it, and traces it against firmware/pins.h
# and rig.toml by the names NANO, STOP, SUPPLY, FUSE, DRIVERn, LIGHTn, BACKDROP, PULLDOWNn and
# RAILS. To keep lines from crossing, the one Nano and the one pair of rails are drawn again for
# each channel, as NANOn and RAILSn.

options:
  fontname: DejaVu Sans

connectors:
  NANO:
    type: The one Nano
    pins: [D2, D3, D4, D5, D6, D7, D8, D9, D10, D11, D12, 5V, GND]
    show_pincount: false
    hide_disconnected_pins: true
  SUPPLY:
    type: 24 V adapter's jack
    pins: [+24V, 0V]
    show_pincount: false
  FUSE:
    type: 2 A time-lag
    pins: [IN, OUT]
    show_pincount: false
  STOP:
    type: Latching button, two closed contacts
    pins: [B1, B2, A1, A2]
    show_pincount: false
    notes: Pressing it opens A1-A2 and B1-B2.
  RAILS:
    type: The one pair of rails
    pins: [0V, +24V]
    show_pincount: false
  C1:
    type: 220 uF, 50 V
    pins: [MINUS, PLUS]
    show_pincount: false

  DRIVER1: &driver
    type: LDD-700H
    pins: [DIM, -Vin, +Vin, -Vout, +Vout]
    show_pincount: false
  DRIVER2: *driver
  DRIVER3: *driver
  DRIVER4: *driver
  DRIVER5: *driver
  DRIVER6: *driver
  DRIVER7: *driver
  DRIVER8: *driver
  DRIVER9: *driver
  DRIVER10: *driver

  LIGHT1: &light
    type: polar 0, around 0
    pins: [LED-, LED+]
    show_pincount: false
  LIGHT2: {<<: *light, type: "polar 68, around 90"}
  LIGHT3: {<<: *light, type: "polar 74, around 108"}
  LIGHT4: {<<: *light, type: "polar 80, around 52"}
  LIGHT5: {<<: *light, type: "polar 85, around -42"}
  LIGHT6: {<<: *light, type: "polar 85, around -137"}
  LIGHT7: {<<: *light, type: "polar 85, around 146"}
  LIGHT8: {<<: *light, type: "polar 85, around -4"}
  LIGHT9: {<<: *light, type: "polar 51, around 67"}
  BACKDROP: {<<: *light, type: "12 V light panel"}

cables:
  SIGNAL: &wire {colors: [YE], gauge: 22 AWG, show_wirecount: false, show_wirenumbers: false}
  PLUS: {<<: *wire, colors: [RD], gauge: 20 AWG}
  GROUND: {<<: *wire, colors: [BK], gauge: 20 AWG}
  PAIR: {<<: *wire, colors: [BK, RD]}
  PULLUP: {type: 1k resistor, wirecount: 1, show_wirecount: false, show_wirenumbers: false}
  PULLDOWN: {type: 2.2k resistor, wirecount: 1, show_wirecount: false, show_wirenumbers: false}

connections:
  # The diagram is drawn from the bottom up, so the last channel comes first.
  - [NANO.NANO10: D11, SIGNAL.: 1, DRIVER10: DIM]
  - [RAILS.RAILS10: 0V, PULLDOWN.PULLDOWN10: 1, DRIVER10: DIM]
  - [RAILS10: [0V, +24V], PAIR.: [1, 2], DRIVER10: [-Vin, +Vin]]
  - [DRIVER10: [-Vout, +Vout], PAIR.: [1, 2], BACKDROP: [LED-, LED+]]

  - [NANO.NANO9: D10, SIGNAL.: 1, DRIVER9: DIM]
  - [RAILS.RAILS9: 0V, PULLDOWN.PULLDOWN9: 1, DRIVER9: DIM]
  - [RAILS9: [0V, +24V], PAIR.: [1, 2], DRIVER9: [-Vin, +Vin]]
  - [DRIVER9: [-Vout, +Vout], PAIR.: [1, 2], LIGHT9: [LED-, LED+]]

  - [NANO.NANO8: D9, SIGNAL.: 1, DRIVER8: DIM]
  - [RAILS.RAILS8: 0V, PULLDOWN.PULLDOWN8: 1, DRIVER8: DIM]
  - [RAILS8: [0V, +24V], PAIR.: [1, 2], DRIVER8: [-Vin, +Vin]]
  - [DRIVER8: [-Vout, +Vout], PAIR.: [1, 2], LIGHT8: [LED-, LED+]]

  - [NANO.NANO7: D8, SIGNAL.: 1, DRIVER7: DIM]
  - [RAILS.RAILS7: 0V, PULLDOWN.PULLDOWN7: 1, DRIVER7: DIM]
  - [RAILS7: [0V, +24V], PAIR.: [1, 2], DRIVER7: [-Vin, +Vin]]
  - [DRIVER7: [-Vout, +Vout], PAIR.: [1, 2], LIGHT7: [LED-, LED+]]

  - [NANO.NANO6: D7, SIGNAL.: 1, DRIVER6: DIM]
  - [RAILS.RAILS6: 0V, PULLDOWN.PULLDOWN6: 1, DRIVER6: DIM]
  - [RAILS6: [0V, +24V], PAIR.: [1, 2], DRIVER6: [-Vin, +Vin]]
  - [DRIVER6: [-Vout, +Vout], PAIR.: [1, 2], LIGHT6: [LED-, LED+]]

  - [NANO.NANO5: D6, SIGNAL.: 1, DRIVER5: DIM]
  - [RAILS.RAILS5: 0V, PULLDOWN.PULLDOWN5: 1, DRIVER5: DIM]
  - [RAILS5: [0V, +24V], PAIR.: [1, 2], DRIVER5: [-Vin, +Vin]]
  - [DRIVER5: [-Vout, +Vout], PAIR.: [1, 2], LIGHT5: [LED-, LED+]]

  - [NANO.NANO4: D5, SIGNAL.: 1, DRIVER4: DIM]
  - [RAILS.RAILS4: 0V, PULLDOWN.PULLDOWN4: 1, DRIVER4: DIM]
  - [RAILS4: [0V, +24V], PAIR.: [1, 2], DRIVER4: [-Vin, +Vin]]
  - [DRIVER4: [-Vout, +Vout], PAIR.: [1, 2], LIGHT4: [LED-, LED+]]

  - [NANO.NANO3: D4, SIGNAL.: 1, DRIVER3: DIM]
  - [RAILS.RAILS3: 0V, PULLDOWN.PULLDOWN3: 1, DRIVER3: DIM]
  - [RAILS3: [0V, +24V], PAIR.: [1, 2], DRIVER3: [-Vin, +Vin]]
  - [DRIVER3: [-Vout, +Vout], PAIR.: [1, 2], LIGHT3: [LED-, LED+]]

  - [NANO.NANO2: D3, SIGNAL.: 1, DRIVER2: DIM]
  - [RAILS.RAILS2: 0V, PULLDOWN.PULLDOWN2: 1, DRIVER2: DIM]
  - [RAILS2: [0V, +24V], PAIR.: [1, 2], DRIVER2: [-Vin, +Vin]]
  - [DRIVER2: [-Vout, +Vout], PAIR.: [1, 2], LIGHT2: [LED-, LED+]]

  - [NANO.NANO1: D2, SIGNAL.: 1, DRIVER1: DIM]
  - [RAILS.RAILS1: 0V, PULLDOWN.PULLDOWN1: 1, DRIVER1: DIM]
  - [RAILS1: [0V, +24V], PAIR.: [1, 2], DRIVER1: [-Vin, +Vin]]
  - [DRIVER1: [-Vout, +Vout], PAIR.: [1, 2], LIGHT1: [LED-, LED+]]

  # LED power passes the fuse and the stop button's contact B.
  - [SUPPLY: +24V, PLUS.: 1, FUSE: IN]
  - [FUSE: OUT, PLUS.: 1, STOP: B1]
  - [STOP: B2, PLUS.: 1, RAILS.RAILS0: +24V]
  - [SUPPLY: 0V, GROUND.: 1, RAILS0: 0V]
  - [NANO.NANO0: GND, GROUND.: 1, RAILS0: 0V]
  - [RAILS0: [0V, +24V], PAIR.: [1, 2], C1: [MINUS, PLUS]]

  # Contact A tells the firmware. The resistor passes enough current to keep the contact clean.
  - [NANO0: D12, SIGNAL.: 1, STOP: A1]
  - [NANO0: 5V, PULLUP: 1, STOP: A1]
  - [NANO0: GND, GROUND.: 1, STOP: A2]
