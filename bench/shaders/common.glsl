// Every shader here has this interface, so one pipeline layout serves them all.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { ELEMENT a[]; };
layout(binding = 1) readonly buffer B { ELEMENT b[]; };
layout(binding = 2) buffer C { ELEMENT c[]; };
layout(push_constant) uniform Parameters { uint count; float scale; };
