// The whole dome. Every position comes from layout.scad, which hardware/build writes from rig.toml.
include <mount.scad>

part = "assembly"; // [assembly, frame, lamp, mount, shelf]
// Whose lamp or mount to show.
channel = 1;

function lamp_on(channel) = [for (lamp = lamps) if (lamp[CHANNEL] == channel) lamp][0];

// The dome's axes have y up, and OpenSCAD's have z up.
module upright() rotate([90, 0, 0]) children();

module boxes(list) for (box = list) translate(box[0]) cube(box[1] - box[0]);

module rounded(list) for (solid = list) hull()
    for (point = solid[1]) translate(point) sphere(max(solid[0], 0.5), $fn = solid[0] > 0 ? 24 : 4);

// `apart` draws the pieces that far from their places.
module lamp(lamp, apart = 0) {
    color("DarkOrange") mount(lamp);
    color("White") translate([0, 0, -apart]) cylinder(d = diffuser_diameter, h = diffuser_thickness);
    translate([0, 0, cup_depth + apart]) {
        color("Gold") translate([0, 0, -1.6]) cylinder(d = 20, h = 1.6, $fn = 6);
        color("SlateGray") cylinder(r = sink_radius, h = sink_length);
    }
}

// Faces the picture's viewpoint, behind the sitter's right shoulder.
module number(lamp) {
    at = lamp[DIFFUSER];
    color("Black") translate([at.x, -at.z, at.y]) rotate([72, 0, 200])
        translate([-75, 45, 200]) linear_extrude(1)
            text(str(lamp[CHANNEL]), size = 45, halign = "center", valign = "center");
}

module assembly() {
    upright() {
        color("Silver") boxes(bars);
        color("Tan") boxes([deck]);
        color("DimGray") boxes(desk);
        color("RoyalBlue") boxes([camera]);
        color("DarkOrange") translate(camera_post_top) rotate([-90, 0, 0]) shelf();
        for (lamp = lamps) at_lamp(lamp) lamp(lamp);
        color("LightSteelBlue") rounded(sitter);
        color("SlateGray") rounded(seat);
    }
    for (lamp = lamps) number(lamp);
    // Last, so that all else shows through it.
    upright() color("Gold", 0.15) boxes(backdrop);
}

if (part == "assembly") assembly();
else if (part == "frame") upright() boxes(bars);
else if (part == "mount") mount(lamp_on(channel));
else if (part == "shelf") rotate([180, 0, 0]) shelf();
else if (part == "lamp") {
    lamp(lamp_on(channel), apart = 40);
    color("Silver") at_sleeve(lamp_on(channel)) cube([bar, bar, 140], center = true);
} else assert(false, str("no part is called ", part));
