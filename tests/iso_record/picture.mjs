// Prints the JPEG that the passport reader tsemrtd finds in an ISO/IEC 39794-5 record.
import { readFileSync } from "node:fs";
import { DG2 } from "@li0ard/tsemrtd";

const wrap = (tag, ...parts) => {
  const content = Buffer.concat(parts);
  const length = content.length.toString(16).padStart(6, "0");
  return Buffer.concat([Buffer.from(`${tag}83${length}`, "hex"), content]);
};
// The reader takes a whole data group 2: one template, whose header names the format.
const count = Buffer.from("020101", "hex");
const header = Buffer.from("a108870201018802002a", "hex");
const block = wrap("7f2e", wrap("a1", readFileSync(process.argv[2])));
const [face] = DG2.load(wrap("75", wrap("7f61", count, wrap("7f60", header, block))));
if (face.imageType !== 2) throw new Error(`format ${face.imageType} is not JPEG`);
process.stdout.write(Buffer.from(face.imageData));
