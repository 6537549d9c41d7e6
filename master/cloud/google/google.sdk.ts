// The package's own entry would bring the alpha and beta APIs too, which triples its size.
export { compute_v1 } from "@googleapis/compute/build/v1.js";
export { GoogleAuth } from "googleapis-common";
