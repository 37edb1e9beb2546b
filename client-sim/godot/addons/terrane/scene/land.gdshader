// Ground and far objects: sRGB vertex colours, with ambient light from the probes.
shader_type spatial;
render_mode specular_disabled;

#include "probes.gdshaderinc"

varying vec3 place;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	if (!OUTPUT_IS_SRGB) {
		vec3 curve = pow((COLOR.rgb + 0.055) / 1.055, vec3(2.4));
		COLOR.rgb = mix(curve, COLOR.rgb / 12.92, lessThan(COLOR.rgb, vec3(0.04045)));
	}
}

void fragment() {
	ALBEDO = COLOR.rgb;
	ROUGHNESS = 1.0;
	AO = terrane_sky_visibility(place);
}
