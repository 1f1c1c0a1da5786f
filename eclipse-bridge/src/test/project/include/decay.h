// Loses a tenth, if 0 < x.
float decay(float x) { return x > 0 ? x * 0.9f : x; }
