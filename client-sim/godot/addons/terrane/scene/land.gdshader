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

// Gives the eye something to judge speed by. It repeats every 128 m, so that a rebase does not show.
float grain(vec2 at, float per_m) {
	vec2 corner = floor(at * per_m), part = smoothstep(0.0, 1.0, fract(at * per_m));
	vec4 ends = mod(corner.xyxy + vec4(0, 0, 1, 1), 128.0 * per_m);
	vec4 values = fract(sin(ends.xzxz * 1.73 + ends.yyww * 9.17) * 437.585);
	return mix(mix(values.x, values.y, part.x), mix(values.z, values.w, part.x), part.y) - 0.5;
}

void fragment() {
	float nearness = 1.0 / (1.0 + length(VERTEX) / 40.0);
	ALBEDO = COLOR.rgb * (1.0 + 0.1 * nearness * (grain(place.xz, 0.5) + grain(place.xz, 3.0)));
	ROUGHNESS = 1.0;
	AO = terrane_sky_visibility(place);
}
