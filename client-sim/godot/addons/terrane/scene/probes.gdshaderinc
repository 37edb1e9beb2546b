// The client sets these on its land and water materials.
uniform sampler2D terrane_probes : hint_default_white, filter_linear, repeat_enable;
uniform vec2 terrane_probe_origin;

// The share of the sky that a place in the scene sees, from 0 to 1.
float terrane_sky_visibility(vec3 place) {
	vec2 width_m = 64.0 * vec2(textureSize(terrane_probes, 0));
	return textureLod(terrane_probes, terrane_probe_origin + place.xz / width_m, 0.0).r;
}
