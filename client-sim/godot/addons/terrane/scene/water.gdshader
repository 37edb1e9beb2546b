// The ripples repeat every 128 m, as tiles and rebases do, so that neither shows.
shader_type spatial;
render_mode cull_disabled, depth_draw_always;

uniform vec3 colour : source_color = vec3(0.13, 0.36, 0.5);

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

vec2 ripple(vec2 waves_per_tile, float speed) {
	return normalize(waves_per_tile) * cos(dot(place, waves_per_tile) * TAU / 128.0 + TIME * speed);
}

void fragment() {
	vec2 slope = ripple(vec2(23, 9), 1.3) + ripple(vec2(-14, 37), 1.7);
	slope += ripple(vec2(61, -44), 2.3) + ripple(vec2(7, 83), 2.9);
	slope *= 0.03 / (1.0 + length(VERTEX) / 40.0);
	NORMAL = normalize((VIEW_MATRIX * vec4(slope.x, 1.0, slope.y, 0.0)).xyz);
	ALBEDO = colour;
	ROUGHNESS = 0.15;
	ALPHA = mix(1.0, 0.7, abs(dot(NORMAL, VIEW)));
}
